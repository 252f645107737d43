import { Buffer } from "node:buffer";
import { quoted, Refusal } from "../lib/refusal.ts";
import { pacer } from "../lib/slices.ts";
import type { Card, Portrait } from "../story/card.ts";
import { assetsSchema } from "./card/fields.ts";
import { unwrap, type Wrapping } from "./card/wrapping.ts";
import { type CardReading, cardFrom, readCardJson } from "./card.ts";
import { without } from "./fields.ts";
import { readPortrait, UnreadablePicture } from "./portrait.ts";

export const CARD_FILE_LIMIT = 50 * 2 ** 20;

/** The spec spells it "embeded", and some tools correct it. */
const EMBEDDED = /^embedd?ed:\/\//;
const DATA_URL = /^data:[^,]{0,100};base64,/;

export interface CardFile {
  card: Card;
  picture: Portrait | undefined;
  /** Such as "V2 PNG". */
  format: string;
  /** What was read differently than written, or left out. Safe as Markdown. */
  remarks: string[];
}

/** Reads a card of any make from JSON, PNG or CHARX, going by content. It fetches nothing. */
export async function readCardFile(bytes: Uint8Array): Promise<CardFile> {
  const wrapping = await unwrap(bytes);
  const { card, dialect, remarks } = await firstReadable(wrapping);
  const format = `${dialect} ${wrapping.kind}`;

  for (const source of await picturesOf(card, wrapping, remarks)) {
    try {
      return { card: source.card, picture: await readPortrait(source.bytes), format, remarks };
    } catch (error) {
      if (!(error instanceof UnreadablePicture)) throw error;
      remarks.push(`A picture is left out. ${error.message}`);
    }
  }
  return { card, picture: undefined, format, remarks };
}

async function firstReadable({ kind, copies }: Wrapping): Promise<CardReading> {
  const pace = pacer();
  let refusal: Refusal | undefined;
  for (const copy of copies) {
    try {
      const bytes = await copy();
      await pace();
      const json = readCardJson(bytes);
      await pace();
      const reading = cardFrom(json);
      if (refusal) {
        reading.remarks.unshift(`The older copy of the card is used. ${refusal.message}`);
      }
      return reading;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const inside = kind === "JSON" ? "That file" : `The card inside that ${kind}`;
      refusal ??= new Refusal(error.message.replace(/^That file/, inside), { cause: error });
    }
  }
  throw refusal;
}

/** A picture, and the card as it is once that has been taken out of it. */
interface Source {
  bytes: Uint8Array;
  card: Card;
}

/** Best first: the icon that the card names, the file itself, a picture in `avatar`. */
async function picturesOf(card: Card, wrapping: Wrapping, remarks: string[]): Promise<Source[]> {
  const { unread, unreadBeside } = card;
  const sources: Source[] = [];

  const assets = assetsSchema.safeParse(unread.assets).data ?? [];
  const icons = assets.filter(({ type }) => type === "icon");
  const icon = icons.find(({ name }) => name === "main") ?? icons[0];
  const uri = icon?.uri ?? "";
  const bytes = EMBEDDED.test(uri)
    ? await wrapping.embedded?.(uri.replace(EMBEDDED, ""))
    : fromDataUrl(uri);
  if (bytes) {
    // In an export, the picture is the file itself.
    const left = assets.map((it) => (it === icon ? { ...it, uri: "ccdefault:", ext: "png" } : it));
    sources.push({ bytes, card: { ...card, unread: { ...unread, assets: left } } });
  } else if (uri && !uri.startsWith("ccdefault:") && !wrapping.picture) {
    const why = /^https?:/.test(uri) ? "a link, which Troupe does not fetch" : "not in the file";
    remarks.push(`Its icon, ${quoted(uri.slice(0, 200))}, is ${why}.`);
  }
  if (wrapping.kind !== "JSON" && assets.some((it) => it !== icon && isCarried(it.uri))) {
    remarks.push("Its other pictures and sounds are left out, so keep the original file.");
  }

  if (wrapping.picture) sources.push({ bytes: wrapping.picture, card });

  const avatar = fromDataUrl(unread.avatar ?? unreadBeside.avatar);
  const left = { unread: without(unread, "avatar"), unreadBeside: without(unreadBeside, "avatar") };
  if (avatar) sources.push({ bytes: avatar, card: { ...card, ...left } });
  return sources;
}

/** RisuAI's PNGs number their assets. */
const isCarried = (uri: string) => EMBEDDED.test(uri) || uri.startsWith("__asset:");

function fromDataUrl(value: unknown): Uint8Array | undefined {
  if (typeof value !== "string" || !DATA_URL.test(value)) return undefined;
  return Buffer.from(value.slice(value.indexOf(",") + 1), "base64");
}

/** The JSON of a card in any wrapping. Any other text file comes back as it is. */
export async function cardJsonIn(bytes: Uint8Array): Promise<Uint8Array> {
  return (await (await unwrap(bytes)).copies[0]?.()) ?? bytes;
}
