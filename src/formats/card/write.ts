import { mapPaced } from "../../lib/slices.ts";
import type { Card } from "../../story/card.ts";
import { type Fields, fieldsOf, isEmpty, onlyKeys, without } from "../fields.ts";
import { embedFragments } from "../fragments.ts";
import { withTextChunks } from "../png.ts";
import { placeholderPicture } from "../portrait.ts";
import { bookWithSpecTypes } from "./book.ts";
import { SPEC_NAMES, V3_KEYS } from "./fields.ts";

/** A PNG with a text under this keyword shows a placeholder, which must not become an avatar. */
export const PLACEHOLDER_KEYWORD = "troupe-stand-in";

function extended(extensions: Fields, key: string, more: Fields): Fields {
  return { ...extensions, [key]: { ...fieldsOf(extensions[key]), ...more } };
}

function dataOf(card: Card) {
  const { profile, nickname, avatarUrl, characterBook } = card;
  const extensions = embedFragments(card.extensions, card.fragments, card.unusableFragments);
  return {
    name: card.name,
    ...(nickname && { nickname }),
    ...Object.fromEntries(SPEC_NAMES.map(([own, inSpec]) => [inSpec, card[own]])),
    tags: [],
    creator: "",
    character_version: "",
    ...card.unread,
    ...(avatarUrl && { avatar: avatarUrl }),
    ...(!isEmpty(characterBook) && { character_book: bookWithSpecTypes(characterBook) }),
    extensions: profile ? extended(extensions, "troupe", { profile }) : extensions,
  };
}

const fileOf = (card: Card, version: 2 | 3, data: Fields) => ({
  spec: `chara_card_v${version}`,
  spec_version: `${version}.0`,
  data,
  ...card.unreadBeside,
});

/** The card's data for apps that know only V2. The newer fields go where Orb keeps them. */
function asV2(data: ReturnType<typeof dataOf>): Fields {
  const v3 = { ...fieldsOf(fieldsOf(data.extensions.orb).v3), ...onlyKeys(data, V3_KEYS) };
  return { ...without(data, ...V3_KEYS), extensions: extended(data.extensions, "orb", { v3 }) };
}

/** A V3 card, without its picture. */
export const cardAsJson = (card: Card): Fields => fileOf(card, 3, dataOf(card));

/** The card's own file. It is indented if that keeps it within `room` bytes. */
export function writeCardJson(card: Card, room: number): Uint8Array {
  const file = cardAsJson(card);
  const indented = Buffer.from(`${JSON.stringify(file, null, 2)}\n`);
  return indented.length <= room ? indented : Buffer.from(JSON.stringify(file));
}

/** A PNG that holds the card twice, as V2 and as V3. `picture` is a PNG. */
export async function writeCardPng(card: Card, picture?: Uint8Array): Promise<Uint8Array> {
  const data = dataOf(card);
  const [chara = "", ccv3 = ""] = await mapPaced(
    [fileOf(card, 2, asV2(data)), fileOf(card, 3, data)],
    (file) => Buffer.from(JSON.stringify(file)).toString("base64"),
  );
  const texts = { chara, ccv3, ...(!picture && { [PLACEHOLDER_KEYWORD]: "1" }) };
  return withTextChunks(picture ?? (await placeholderPicture()), texts);
}
