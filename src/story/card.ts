import { z } from "zod";
import { fragmentSchema, unusableSchema } from "./fragments/fragment.ts";

export const NAME_LIMIT = 80;
export const PROFILE_LIMIT = 400;

/** The most characters in one field, from the editor or from a file. */
export const CARD_TEXT_LIMIT = 100_000;

/** The most alternate greetings on a card, and the most group greetings. */
export const GREETING_LIMIT = 200;

const text = z.string().default("");

/** Who a character is, as their author wrote it. Macros are still unexpanded. */
export const cardSchema = z.object({
  name: z.string().min(1),
  /** What else the character answers to, and what `{{char}}` becomes in their card. */
  nickname: text,
  description: text,
  personality: text,
  scenario: text,
  /** What the rest of the cast knows of them. */
  profile: text,
  greeting: text,
  alternateGreetings: z.array(z.string()).default([]),
  /** Offered only where the cast has several members. */
  groupGreetings: z.array(z.string()).default([]),
  examples: text,
  systemPrompt: text,
  postHistory: text,
  /** For people only: never sent to a model. */
  creatorNotes: text,
  avatarUrl: text,
  /** The hash of their stored picture, which is used in preference to `avatarUrl`. */
  portrait: text,
  fragments: z.array(fragmentSchema).default([]),
  unusableFragments: z.array(unusableSchema).default([]),
  /** The card's own lorebook as imported, so that exporting it loses nothing. */
  characterBook: z.unknown().optional(),
  extensions: z.record(z.string(), z.unknown()).default({}),
  /** Keys of an imported card that Troupe does not read, kept so that nothing is lost. */
  unread: z.record(z.string(), z.unknown()).default({}),
  /** Unread keys that stood beside the card's `data`. */
  unreadBeside: z.record(z.string(), z.unknown()).default({}),
});

export type Card = z.infer<typeof cardSchema>;

/** A character's picture, as two PNGs: a bounded copy for export, and a small square avatar. */
export interface Portrait {
  hash: string;
  full: Uint8Array;
  face: Uint8Array;
}

const noteSchema = z.object({ prompt: z.string() });

/** SillyTavern's "character's note": a reminder that is sent near the end of their prompt. */
export const characterNoteOf = ({ extensions }: Card): string =>
  noteSchema.safeParse(extensions.depth_prompt).data?.prompt.replace(/\r\n?/g, "\n").trim() ?? "";

const narratorSchema = z.object({ narrator: z.literal(true) });

/** A narrator voices the world and its passers-by, and is no person in the story. */
export const isNarrator = ({ extensions }: Pick<Card, "extensions">): boolean =>
  narratorSchema.safeParse(extensions.troupe).success;

/** The card made a narrator, or a character again. Its other extensions stay. */
export function asNarrator(card: Card, narrator: boolean): Card {
  const own = z.looseObject({}).safeParse(card.extensions.troupe).data;
  return { ...card, extensions: { ...card.extensions, troupe: { ...own, narrator } } };
}
