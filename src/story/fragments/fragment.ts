import { z } from "zod";
import { decisionType } from "./types/decision.ts";
import type { FragmentType } from "./types/declare.ts";
import { directorListType, directorTextType } from "./types/director-field.ts";
import { feedbackType } from "./types/feedback.ts";
import { moodType } from "./types/mood.ts";
import { postProcessingType } from "./types/post-processing.ts";
import { rewriteType } from "./types/rewrite.ts";
import { stateType } from "./types/state.ts";

/** Every type of fragment, in the order that authors are offered them. */
const REGISTRY = [
  moodType,
  directorTextType,
  directorListType,
  stateType,
  decisionType,
  postProcessingType,
  rewriteType,
  feedbackType,
];

type Schema = (typeof REGISTRY)[number]["schema"];
const schemas = REGISTRY.map(({ schema }) => schema) as [Schema, ...Schema[]];
export const fragmentSchema = z.discriminatedUnion("type", schemas);

export type Fragment = z.infer<typeof fragmentSchema>;
export type Mood = Extract<Fragment, { type: "mood" }>;
export type DirectorField = Extract<Fragment, { type: "string" | "array" }>;
export type StateFragment = Extract<Fragment, { type: "state" }>;
export type PostProcessing = Extract<Fragment, { type: "post_processing" | "rewrite" }>;

export const TYPE_NAMES = schemas.map(({ shape }) => shape.type.value);

/** The declaration of each type. Pass its functions only fragments of that type. */
export const FRAGMENT_TYPES = Object.fromEntries<unknown>(
  REGISTRY.map((declared) => {
    const type = declared.schema.shape.type.value;
    return [type, { ...declared, list: type === "mood" ? "mood" : "interactive" }];
  }),
) as Record<Fragment["type"], FragmentType<Fragment> & { list: "mood" | "interactive" }>;

/** An invalid item of a card's fragment lists, kept unchanged so that an export loses nothing. */
export const unusableSchema = z.object({
  list: z.enum(["mood", "interactive"]),
  /** The item's label, or else its id, or else its position in the list. */
  name: z.string(),
  problem: z.string(),
  source: z.unknown(),
});

/** The text that a fragment produced in one exchange, with macros expanded. */
export const noteSchema = z.object({ id: z.string(), heading: z.string(), text: z.string() });

export type UnusableFragment = z.infer<typeof unusableSchema>;

/** Identifies a fragment. The id alone does not, since each list has ids of its own. */
export const keyOf = ({ type, id }: Pick<Fragment, "type" | "id">): string =>
  `${FRAGMENT_TYPES[type].list}/${id}`;

export const headingOf = (fragment: Fragment): string =>
  (fragment.type !== "mood" && fragment.injectionLabel.trim()) || fragment.label;
