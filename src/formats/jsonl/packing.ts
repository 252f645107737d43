import { Buffer, isUtf8 } from "node:buffer";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { Refusal } from "../../lib/refusal.ts";
import { mapPaced, pacer } from "../../lib/slices.ts";
import { decodeText } from "../text.ts";

const MIB = 2 ** 20;

/** For an upload, and for what it unpacks to. */
export const FILE_LIMIT = 64 * MIB;

/** Any other encoding has to be judged whole, and nothing else runs meanwhile. */
const OTHER_ENCODING_LIMIT = 8 * MIB;

const CR = 0x0d;
const LF = 0x0a;

const OTHER_FILES = [
  [/^\x89PNG/, "is a PNG image. If it is a character card, use `/character import`."],
  [/^PK\p{Cc}{2}/u, "is a zip archive. Unpack it, and upload the chat that it holds."],
] as const;

async function unzipped(bytes: Uint8Array): Promise<Uint8Array> {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    return await promisify(gunzip)(bytes, { maxOutputLength: FILE_LIMIT });
  } catch (cause) {
    throw new Refusal(
      cause instanceof RangeError
        ? `That file unpacks to more than the ${FILE_LIMIT / MIB} MiB allowed. Import a shorter one.`
        : "That gzip file is damaged or cut short. If it came in parts, join them first.",
      { cause },
    );
  }
}

/** Where a piece may end: not inside a character or a CRLF, nor before what could pass for a BOM. */
function cutNear(bytes: Uint8Array, wanted: number): number {
  let at = wanted;
  const continues = (byte = 0) => byte >> 6 === 0b10;
  const isMark = () => bytes[at] === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf;
  while (continues(bytes[at]) || isMark() || (bytes[at - 1] === CR && bytes[at] === LF)) at++;
  return at;
}

/** The text of an upload, gzipped or not. */
export async function unpack(upload: Uint8Array): Promise<string> {
  const bytes = await unzipped(upload);
  const head = Buffer.from(bytes.subarray(0, 4)).toString("latin1");
  const other = OTHER_FILES.find(([signature]) => signature.test(head));
  if (other) throw new Refusal(`That file ${other[1]}`);

  if (bytes.includes(0) || !isUtf8(bytes)) {
    if (bytes.length <= OTHER_ENCODING_LIMIT) return decodeText(bytes);
    throw new Refusal(
      `That file is not valid UTF-8, which one above ${OTHER_ENCODING_LIMIT / MIB} MiB must be. Save it as UTF-8 and try again.`,
    );
  }
  const pace = pacer();
  let text = "";
  for (let start = 0; start < bytes.length; await pace()) {
    const end = cutNear(bytes, start + MIB);
    text += decodeText(bytes.subarray(start, end));
    start = end;
  }
  return text;
}

export interface Packed {
  gzipped: boolean;
  /** Before any gzip. */
  size: number;
  /** One, unless even gzip leaves too much. Joined end to end they are the file. */
  parts: Uint8Array[];
}

/** Lines of text as a file, in uploads of at most `limit` bytes. */
export async function pack(lines: readonly string[], limit: number): Promise<Packed> {
  const plain = Buffer.concat(await mapPaced(lines, (line) => Buffer.from(`${line}\n`)));
  const gzipped = plain.length > limit;
  const data = gzipped ? await promisify(gzip)(plain) : plain;
  const parts = Array.from({ length: Math.ceil(data.length / limit) }, (_, part) =>
    data.subarray(part * limit, (part + 1) * limit),
  );
  return { gzipped, size: plain.length, parts };
}
