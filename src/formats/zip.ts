import { Unzip, UnzipInflate } from "fflate";
import { quoted, Refusal } from "../lib/refusal.ts";
import { pacer } from "../lib/slices.ts";
import { counted } from "../lib/text.ts";

const ENTRY_LIMIT = 20_000;

/** Deflate packs about 1,000 to 1 at best, so one slice unpacks to 2 MiB at most. */
const SLICE = 2048;

interface ZipEntry {
  name: string;
  bytes: Buffer;
}

/**
 * Unpacks the first entry that is wanted, and no other. An archive can lie about sizes, so it is
 * read in slices, and refused as soon as more than `limit` bytes come out.
 */
export async function unzipEntry(
  archive: Uint8Array,
  wanted: (name: string) => boolean,
  limit: number,
): Promise<ZipEntry | undefined> {
  const parts: Uint8Array[] = [];
  let [entries, size] = [0, 0];
  let name: string | undefined;
  let found: ZipEntry | undefined;

  const reader = new Unzip((file) => {
    if (++entries > ENTRY_LIMIT) {
      throw new Refusal(
        `That archive holds more than ${counted(ENTRY_LIMIT, "file")}. Export the card as PNG or JSON instead.`,
      );
    }
    if (name !== undefined || !wanted(file.name)) return;
    name = file.name;
    file.ondata = (error, part, last) => {
      if (error) throw error;
      size += part.length;
      if (size > limit) {
        throw new Refusal(
          `${quoted(file.name)} unpacks to more than ${limit / 2 ** 20} MiB. Export the card as PNG or JSON instead.`,
        );
      }
      parts.push(part);
      if (!last) return;
      if (size !== (file.originalSize ?? size)) throw new Error("The entry has the wrong size");
      found = { name: file.name, bytes: Buffer.concat(parts) };
    };
    file.start();
  });
  reader.register(UnzipInflate);

  const pace = pacer();
  try {
    for (let at = 0; at < archive.length && !found; at += SLICE) {
      reader.push(archive.subarray(at, at + SLICE), at + SLICE >= archive.length);
      await pace();
    }
    if (name !== undefined && !found) throw new Error("The entry has no end");
  } catch (cause) {
    if (found) return found;
    if (cause instanceof Refusal) throw cause;
    throw new Refusal("That archive is damaged, cut short or locked. Download it again.", {
      cause,
    });
  }
  return found;
}
