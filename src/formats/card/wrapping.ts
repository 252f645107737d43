import { Buffer } from "node:buffer";
import { Refusal } from "../../lib/refusal.ts";
import { findText, readText, splitPng } from "../png.ts";
import { PICTURE_FILE_LIMIT } from "../portrait.ts";
import { kindOf } from "../signature.ts";
import { unzipEntry } from "../zip.ts";
import { STAND_IN } from "./write.ts";

const JSON_LIMIT = 10 * 2 ** 20;

/** What a card travels in. */
export interface Wrapping {
  kind: "JSON" | "PNG" | "CHARX";
  /** The ways to the card's JSON, best first. A PNG may hold two copies. */
  copies: (() => Promise<Uint8Array>)[];
  /** The picture that the file itself is. */
  picture?: Uint8Array;
  /** Another file that came with the card. */
  embedded?(path: string): Promise<Uint8Array | undefined>;
}

function withinLimit(json: Uint8Array | undefined): Uint8Array {
  if (json && json.length <= JSON_LIMIT) return json;
  throw new Refusal(
    `That card's text is larger than the ${JSON_LIMIT / 2 ** 20} MiB allowed. Shorten it, or import its lorebook apart.`,
  );
}

export async function unwrap(bytes: Uint8Array): Promise<Wrapping> {
  const kind = kindOf(bytes);
  if (!kind) return { kind: "JSON", copies: [async () => withinLimit(bytes)] };
  if (kind === "PNG") return unwrapPng(bytes);
  if (kind === "zip") return unwrapCharx(bytes);
  // RisuAI can put a CHARX behind a JPEG, so that the file shows a preview.
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const archive = kind === "JPEG" && file.includes("card.json") ? file.indexOf("PK\x03\x04") : -1;
  if (archive >= 0) return unwrapCharx(file.subarray(archive));
  throw new Refusal(
    `That ${kind} picture has no card data that Troupe reads; it may have been converted by an image host. Get the original PNG, or the card as JSON.`,
  );
}

function unwrapPng(bytes: Uint8Array): Wrapping {
  const png = splitPng(bytes);
  const chunks = ["ccv3", "chara"].flatMap((keyword) => findText(png, keyword) ?? []);
  if (chunks.length === 0) {
    throw new Refusal(
      png.cutShort
        ? "That PNG is damaged or cut short before any card data. Download it again."
        : "That PNG has no card data; it may have been re-saved by an image host. Get the original file, or the card as JSON.",
    );
  }
  const copies = chunks.map((chunk) => async () => {
    const text = await readText(chunk, JSON_LIMIT * 1.5);
    // A few tools leave out the base64, in which no brace can occur.
    const isPlain = !text || text.subarray(0, 16).includes("{");
    return withinLimit(isPlain ? text : Buffer.from(text.toString("latin1"), "base64"));
  });
  return { kind: "PNG", copies, picture: findText(png, STAND_IN) ? undefined : bytes };
}

async function unwrapCharx(archive: Uint8Array): Promise<Wrapping> {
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
