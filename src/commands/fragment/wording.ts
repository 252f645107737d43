import { bold } from "../../bot/markdown.ts";
import { clip, oneLine } from "../../lib/text.ts";
import type { Decision, Fragment, StateFragment } from "../../story/fragments/fragment.ts";

/** Each value of a setting, as authors see it: its name, and what it does. */
export type Words<V extends string> = Record<V, readonly [name: string, hint: string]>;

export const TYPES: Words<Fragment["type"]> = {
  mood: ["Mood", "A manner of writing that the Director switches on and off"],
  string: ["Director text", "One text that the Director writes for the Writer"],
  array: ["Director list", "A list that the Director writes for the Writer"],
  state: ["State", "Keeps something true from one exchange to the next"],
  decision: ["Decision", "A question that the Judge answers before the Director runs"],
  post_processing: ["Post-processing", "An instruction by which the Editor edits each reply"],
  feedback: ["Feedback", "A note written after the reply, outside the story"],
};

export const REQUIRED: Words<"true" | "false"> = {
  true: ["Yes", "The model is told to fill it in every time"],
  false: ["No", "The model may leave it out"],
};

export const MODES: Words<StateFragment["mode"]> = {
  value: ["One value", "A single text, which each update replaces"],
  entries: ["Multiple entries", "Up to 12 entries, which updates add and retire"],
};

export const UPDATES: Words<StateFragment["update"]> = {
  after_reply: ["After the reply", "From what the reply showed. It reaches the next reply"],
  before_writer: ["Before the Writer", "From what the Director intends. It reaches this reply"],
  manual: ["Manual only", "Only the scene's owner changes it"],
};

export const STATE_READERS: Words<StateFragment["inject"]> = {
  off: ["Off", "It is kept, but neither the Director nor the Writer reads it"],
  director: ["Director", "Only the Director reads it"],
  writer: ["Writer", "Only the Writer reads it"],
  both: ["Director and Writer", "Both read it"],
};

export const DECISION_READERS: Words<Decision["inject"]> = {
  director: ["Director", "The Writer sees only the direction written around the outcome"],
  writer: ["Writer", "The Director plans without knowing the outcome"],
  both: ["Both", "The Director and the Writer get the outcome's guidance"],
};

export const QUESTION_TYPES: Words<Decision["question"]> = {
  noul: ["Yes/no", "How likely a statement is to be true"],
  choice: ["Choice", "One of 2 to 255 named options"],
  score: ["Score", "A level on a scale of 2 to 10"],
};

export const valuesOf = <V extends string>(words: Words<V>) => Object.keys(words) as V[];

export const typeName = ({ type }: Fragment): string => TYPES[type][0];

/** An imported label may be of any length. */
export const shortLabel = ({ label }: Fragment, limit = 100): string => clip(oneLine(label), limit);

export const boldLabel = (fragment: Fragment): string => bold(shortLabel(fragment));

export const onOrOff = (on: boolean): string => (on ? "on" : "off");

export const SCOPES: Words<Decision["scope"]> = {
  scene: ["The scene", "One for the whole table"],
  player: ["Each player", "Every player has their own"],
};

export const VISIBILITIES: Words<Decision["visibility"]> = {
  owner: ["The owner", "Only in the Inspector"],
  table: ["The table", "Shown in the channel. A decision's guidance never is"],
};
