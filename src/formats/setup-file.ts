import { quoted, Refusal } from "../lib/refusal.ts";
import { inSlices } from "../lib/slices.ts";
import type { Card, Portrait } from "../story/card.ts";
import { KEY_LIMIT } from "../story/lore/book.ts";
import type { SetupContent } from "../story/setup.ts";
import { fromDataUrl, withBestPicture } from "./card-file.ts";
import { type Fields, fieldsOf } from "./fields.ts";
import { readAnyJsonFile } from "./json.ts";
import { faultIn, setupFrom } from "./setup-file/read.ts";
import { SETUP_KIND } from "./setup-kind.ts";
import { binaryKindOf, isGzip } from "./signature.ts";
import { refuseDataExport, textOpeningOf } from "./unreadable-exports.ts";

export interface SetupReading {
  content: SetupContent;
  /** Those that its cards name as their `portrait`. */
  pictures: Portrait[];
  /** Notes for the importer on what was corrected or left out. Safe as Markdown. */
  remarks: string[];
}

/** More than a file of the largest size holds, as Troupe writes it. */
const JSON_LIMITS = { values: 1_000_000, items: 2 * KEY_LIMIT };

/** How a scene's file or a chat begins. They have an object on each line, and so are not JSON. */
const STORY = /^\W{0,9}(?:kind":\s*"troupe-scene|user_name"|chat_metadata")/;

/** Other kinds of JSON file, each with the keys that tell it and the command that takes it. */
const OTHER_KINDS = [
  ["a lorebook", ["entries"], "/lore import"],
  ["a character card", ["first_mes", "personality", "char_name", "persona"], "/character import"],
  ["a list of fragments", ["mood", "interactive"], "/fragment import"],
] as const;

const wrongKind = (what: string, command: string) =>
  new Refusal(`That file is ${what}, not a set-up. Use \`${command}\` for it.`);

function jsonIn(bytes: Uint8Array): Fields {
  refuseDataExport(bytes);
  if (STORY.test(textOpeningOf(bytes))) throw wrongKind("a scene or a chat", "/scene import");
  const binary = binaryKindOf(bytes);
  if (binary || isGzip(bytes)) {
    const what = binary && binary !== "zip" ? `a picture (${binary})` : "an archive";
    throw new Refusal(
      `That file is ${what}, and a set-up is plain JSON. If it is a character card, use \`/character import\`.`,
    );
  }
  const json = fieldsOf(readAnyJsonFile(bytes, JSON_LIMITS));
  if (json.kind === SETUP_KIND) return json;
  const has = (key: string) => key in json || key in fieldsOf(json.data);
  const [what, , command] = OTHER_KINDS.find(([, keys]) => keys.some(has)) ?? [];
  if (what && command) throw wrongKind(what, command);
  throw new Refusal(
    `That file is not a set-up: it lacks \`"kind": "${SETUP_KIND}"\`. Upload one from \`/setup export\`.`,
  );
}

async function withPicture(card: Card, written: string, remarks: string[]) {
  const picture = fromDataUrl(written);
  const own = written && !picture ? ["`picture` is left out: it must be a base64 data URL."] : [];
  const read = await withBestPicture(card, { kind: "JSON", picture }, own).catch((error) => {
    throw faultIn(`the picture of ${quoted(card.name)}`, error);
  });
  remarks.push(...own.map((remark) => `${quoted(card.name)}: ${remark}`));
  return read;
}

/** Reads a set-up's file. No link is fetched, and no id in it is taken over. */
export async function readSetupFile(bytes: Uint8Array): Promise<SetupReading> {
  const { content, remarks } = await inSlices(setupFrom(jsonIn(bytes)));
  const cast: SetupContent["cast"] = [];
  const pictures: Portrait[] = [];
  for (const { id: _, picture: written, ...member } of content.cast) {
    const { card, picture } = await withPicture(member.card, written, remarks);
    cast.push({ ...member, card: { ...card, portrait: picture?.hash ?? "" } });
    if (picture) pictures.push(picture);
  }
  return { content: { ...content, cast }, pictures, remarks };
}
