import { z } from "zod";
import { fragmentSchema, unusableSchema } from "./fragments/fragment.ts";

export const NAME_LIMIT = 80;

/** The most that one field takes from the editor. */
export const TEXT_LIMIT = 100_000;

/** Who a character is, as their author wrote it. Macros are still unexpanded. */
export const cardSchema = z.object({
  name: z.string().min(1),
  /** What else the character answers to, and what `{{char}}` becomes in their card. */
  nickname: z.string().default(""),
  description: z.string().default(""),
  personality: z.string().default(""),
  scenario: z.string().default(""),
  /** What the rest of the cast knows of them. */
  profile: z.string().default(""),
  greeting: z.string().default(""),
  alternateGreetings: z.array(z.string()).default([]),
  examples: z.string().default(""),
  systemPrompt: z.string().default(""),
  postHistory: z.string().default(""),
  /** For people only: never sent to a model. */
  creatorNotes: z.string().default(""),
  avatarUrl: z.string().default(""),
  fragments: z.array(fragmentSchema).default([]),
  unusableFragments: z.array(unusableSchema).default([]),
  /** Its own lorebook as it came, so that exporting it loses nothing. */
  characterBook: z.unknown().optional(),
  extensions: z.record(z.string(), z.unknown()).default({}),
  /** Keys of an imported card that Troupe does not read, kept so that nothing is lost. */
  unread: z.record(z.string(), z.unknown()).default({}),
});

export type Card = z.infer<typeof cardSchema>;
