import { z } from "zod";

const common = {
  id: z.string(),
  label: z.string(),
  /** What it is for, as told to the model: when to choose a mood, what to record, how to edit. */
  description: z.string().default(""),
  enabled: z.boolean().default(true),
  /** How many completed exchanges it rests for after acting. */
  cooldown: z.number().default(0),
  /** Keys of an imported fragment that Troupe does not act on, kept for export. */
  unread: z.record(z.string(), z.unknown()).default({}),
};

/** Its heading in prompts. Empty means the label. */
const interactive = { ...common, injectionLabel: z.string().default("") };

const required = z.boolean().default(false);

const atTheTable = {
  /** A decision may be judged, and state kept, for each player. */
  scope: z.enum(["scene", "player"]).default("scene"),
  visibility: z.enum(["owner", "table"]).default("owner"),
};

const moodSchema = z.object({
  ...common,
  type: z.literal("mood"),
  promptText: z.string().default(""),
  negativePrompt: z.string().default(""),
});

const fieldSchema = z.object({ ...interactive, type: z.enum(["string", "array"]), required });

const feedbackSchema = z.object({ ...interactive, type: z.literal("feedback"), required });

const stateSchema = z.object({
  ...interactive,
  ...atTheTable,
  type: z.literal("state"),
  mode: z.enum(["value", "entries"]).default("value"),
  update: z.enum(["after_reply", "before_writer", "manual"]).default("after_reply"),
  inject: z.enum(["off", "director", "writer", "both"]).default("both"),
  /** Counts only for one value that is updated before the Writer. */
  required,
});

const postProcessingSchema = z.object({
  ...interactive,
  type: z.literal("post_processing"),
  /** A yes/no question for the Judge. Empty means that it always runs. */
  gate: z.string().default(""),
  /** How many earlier replies the Judge is shown. */
  gateReplies: z.number().default(0),
});

const outcomeSchema = z.object({
  /** "true" then "false" for yes/no, "0", "1"… for a score, and the author's own for a choice. */
  name: z.string(),
  meaning: z.string(),
  guidance: z.string(),
});

export const decisionSchema = z.object({
  ...interactive,
  ...atTheTable,
  type: z.literal("decision"),
  question: z.enum(["noul", "choice", "score"]).default("noul"),
  inject: z.enum(["director", "writer", "both"]).default("both"),
  situation: z.string(),
  instructions: z.string(),
  /** A list, because order breaks ties and an object would put "1" before "2". */
  outcomes: z.array(outcomeSchema),
  resolution: z.enum(["threshold", "roll", "argmax", "weighted", "gated", "nearest"]),
  threshold: z.number().nullable().default(null),
  minConfidence: z.number().nullable().default(null),
});

export const fragmentSchema = z.discriminatedUnion("type", [
  moodSchema,
  fieldSchema,
  feedbackSchema,
  stateSchema,
  postProcessingSchema,
  decisionSchema,
]);

/** An item of a card's fragment lists that cannot act. It is kept as it came. */
export const unusableSchema = z.object({
  list: z.enum(["mood", "interactive"]),
  /** Its label, its id or its place in the list, whichever it has. */
  name: z.string(),
  problem: z.string(),
  source: z.unknown(),
});

/** What a fragment had to say in one exchange, macros resolved. */
export const noteSchema = z.object({ id: z.string(), heading: z.string(), text: z.string() });

export type Fragment = z.infer<typeof fragmentSchema>;
export type Mood = z.infer<typeof moodSchema>;
export type DirectorField = z.infer<typeof fieldSchema>;
export type StateFragment = z.infer<typeof stateSchema>;
export type PostProcessing = z.infer<typeof postProcessingSchema>;
export type Decision = z.infer<typeof decisionSchema>;
export type Outcome = z.infer<typeof outcomeSchema>;
export type Unusable = z.infer<typeof unusableSchema>;

/** Identifies a fragment. Moods and all the rest each have ids of their own. */
export const keyOf = ({ type, id }: Pick<Fragment, "type" | "id">): string =>
  `${type === "mood" ? "mood" : "interactive"}/${id}`;

export const headingOf = (fragment: Fragment): string =>
  (fragment.type !== "mood" && fragment.injectionLabel.trim()) || fragment.label;
