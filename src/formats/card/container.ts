import { Refusal } from "../../lib/refusal.ts";
import { findTextChunk, readTextChunk, splitPng } from "../png.ts";
import { PICTURE_FILE_LIMIT } from "../portrait.ts";
import { binaryKindOf } from "../signature.ts";
import { unzipEntry } from "../zip.ts";
import { PLACEHOLDER_KEYWORD } from "./write.ts";

const JSON_LIMIT = 10 * 2 ** 20;

/** The file that holds a card's JSON. */
export interface CardContainer {
  kind: "JSON" | "PNG" | "CHARX";
  /** Each reads one copy of the card's JSON, best first. A PNG may hold two copies. */
  copies: (() => Promise<Uint8Array>)[];
  /** The file itself, if it is a PNG that shows the card's picture. */
  picture?: Uint8Array;
  /** Unpacks another file from the same CHARX archive. */
  embedded?(path: string): Promise<Uint8Array | undefined>;
}

function withinLimit(json: Uint8Array | undefined): Uint8Array {
  if (json && json.length <= JSON_LIMIT) return json;
  throw new Refusal(
    `That card's text is larger than the ${JSON_LIMIT / 2 ** 20} MiB allowed. Shorten it, or import its lorebook apart.`,
  );
}

export async function openCardContainer(bytes: Uint8Array): Promise<CardContainer> {
  const kind = binaryKindOf(bytes);
  if (!kind) return { kind: "JSON", copies: [async () => withinLimit(bytes)] };
  if (kind === "PNG") return openPng(bytes);
  if (kind === "zip") return openCharx(bytes);
  // RisuAI can put a CHARX behind a JPEG, so that the file shows a preview.
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const archive = kind === "JPEG" && file.includes("card.json") ? file.indexOf("PK\x03\x04") : -1;
  if (archive >= 0) return openCharx(file.subarray(archive));
  throw new Refusal(
    `That ${kind} picture has no card data that Troupe reads; it may have been converted by an image host. Get the original PNG, or the card as JSON.`,
  );
}

function openPng(bytes: Uint8Array): CardContainer {
  const { chunks, cutShort } = splitPng(bytes);
  const cards = ["ccv3", "chara"].flatMap((keyword) => findTextChunk(chunks, keyword) ?? []);
  if (cards.length === 0) {
    throw new Refusal(
      cutShort
        ? "That PNG is damaged or cut short before any card data. Download it again."
        : "That PNG has no card data; it may have been re-saved by an image host. Get the original file, or the card as JSON.",
    );
  }
  const copies = cards.map((chunk) => async () => {
    const text = await readTextChunk(chunk, JSON_LIMIT * 1.5);
    // A few tools store plain JSON instead of base64, which never holds a brace.
    const isPlain = !text || text.subarray(0, 16).includes("{");
    return withinLimit(isPlain ? text : Buffer.from(text.toString("latin1"), "base64"));
  });
  const picture = findTextChunk(chunks, PLACEHOLDER_KEYWORD) ? undefined : bytes;
  return { kind: "PNG", copies, picture };
}

async function openCharx(archive: Uint8Array): Promise<CardContainer> {
  const card =
    (await unzipEntry(archive, (name) => name === "card.json", JSON_LIMIT)) ??
    // Zipping an unpacked card again tends to put it in a folder.
    (await unzipEntry(archive, (name) => /^[^/]+\/card\.json$/.test(name), JSON_LIMIT));
  if (!card) {
    throw new Refusal(
      "That zip archive has no `card.json`, so it is not a CHARX card. If it holds cards, unpack it and import them one by one.",
    );
  }
  const folder = card.name.slice(0, -"card.json".length);
  return {
    kind: "CHARX",
    copies: [async () => card.bytes],
    embedded: async (path) =>
      (await unzipEntry(archive, (name) => name === folder + path, PICTURE_FILE_LIMIT))?.bytes,
  };
}
