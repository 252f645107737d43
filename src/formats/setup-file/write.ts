import { inSlices, mapPaced } from "../../lib/slices.ts";
import type { SetupContent } from "../../story/setup.ts";
import { cardAsJson } from "../card/write.ts";
import type { Fields } from "../fields.ts";
import { writeLists } from "../fragments.ts";
import { lorebookAsJson } from "../lorebook.ts";
import { scaledPicture } from "../portrait.ts";
import { SETUP_KIND } from "../setup-kind.ts";
import { SETUP_FILE_FORMAT, SETUP_FILE_LIMIT } from "./schema.ts";

/** PNGs, by the hash that a card has as its `portrait`. */
export type Pictures = ReadonlyMap<string, Uint8Array>;

/** The sizes that pictures are scaled down to, in turn, until the file fits. */
const SMALLER_SIDES = [512, 256, 128];

const dataUrl = (png: Uint8Array | undefined) =>
  png && `data:image/png;base64,${Buffer.from(png).toString("base64")}`;

/** Returns a function that gives the file with these pictures, since all else is converted once. */
async function converted(setup: SetupContent): Promise<(pictures: Pictures) => Fields> {
  const cards = await mapPaced(setup.cast, ({ card }) => cardAsJson(card));
  const lorebooks: Fields[] = [];
  for (const book of setup.lorebooks) lorebooks.push(await inSlices(lorebookAsJson(book)));
  return (pictures) => ({
    kind: SETUP_KIND,
    format: SETUP_FILE_FORMAT,
    title: setup.title,
    pitch: setup.pitch || undefined,
    premise: setup.premise,
    briefing: setup.briefing || undefined,
    withoutJudge: setup.withoutJudge || undefined,
    settings: setup.settings,
    cast: setup.cast.map(({ card, muted, npc, sheet }, place) => ({
      card: cards[place],
      muted: muted || undefined,
      npc: npc || undefined,
      sheet: sheet || undefined,
      picture: dataUrl(pictures.get(card.portrait)),
    })),
    fragments: writeLists(setup.fragments, []),
    lorebooks,
  });
}

/** The file without its pictures, and as short as it can be. */
export const setupText = async (setup: SetupContent): Promise<string> =>
  JSON.stringify((await converted(setup))(new Map()));

const fits = (text: string) => Buffer.byteLength(text) <= SETUP_FILE_LIMIT;

/**
 * A set-up's file. If it is over the limit, its pictures are scaled down to `scaledTo` pixels a side.
 * It may be over the limit even then.
 */
export async function writeSetupFile(setup: SetupContent, pictures: Pictures) {
  const fileWith = await converted(setup);
  let file = fileWith(pictures);
  let text = JSON.stringify(file);
  let scaledTo: number | undefined;
  for (const side of SMALLER_SIDES) {
    if (fits(text) || pictures.size === 0) break;
    const scaled = new Map<string, Uint8Array>();
    for (const [hash, png] of pictures) scaled.set(hash, await scaledPicture(png, side));
    file = fileWith(scaled);
    text = JSON.stringify(file);
    scaledTo = side;
  }
  // Indenting can multiply the size of a deeply nested value a hundredfold.
  const isSmall = JSON.stringify(fileWith(new Map())).length <= SETUP_FILE_LIMIT / 10;
  const indented = isSmall ? `${JSON.stringify(file, null, 2)}\n` : text;
  return { text: fits(indented) ? indented : text, scaledTo };
}
