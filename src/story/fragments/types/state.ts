import { z } from "zod";
import { NUMBER_LIMIT, problemWithNumber } from "../../numbers.ts";
import {
  choiceField,
  defineFragmentType,
  type FieldCheck,
  interactiveShape,
  REQUIRED_FIELD,
  TABLE_FIELDS,
  tableShape,
  typedField,
} from "./declare.ts";

export const STATE_TEXT_LIMIT = 800;
export const STATE_ENTRY_LIMIT = 12;

const schema = z.object({
  ...interactiveShape,
  ...tableShape,
  type: z.literal("state"),
  mode: z.enum(["value", "entries", "number"]).default("value"),
  min: z.number().nullable().default(null),
  max: z.number().nullable().default(null),
  /** The starting value, if any. Read it with `startingTexts`. */
  startsAs: z.string().default(""),
  update: z.enum(["after_reply", "before_writer", "manual"]).default("after_reply"),
  inject: z.enum(["off", "director", "writer", "narrator", "both"]).default("both"),
  required: z.boolean().default(false),
  /** Read it with `spanOf`. */
  span: z.enum(["scene", "campaign"]).optional(),
});

type Settings = z.infer<typeof schema>;

/** Whether the state is carried between a campaign's scenes. By default, only a player's own is. */
export const spanOf = ({ span, scope }: Settings) =>
  span ?? (scope === "player" ? "campaign" : "scene");

const SPAN_FIELD = choiceField("Span", "span", {
  scene: ["One scene", "Every scene keeps its own"],
  campaign: ["The campaign", "It is carried from one of a campaign's scenes to the next"],
});

const canBeRequired = ({ mode, update }: Settings) =>
  mode !== "entries" && update === "before_writer";

/** The starting value as one text, or for a list as one for each line. Macros are not expanded. */
export const startingTexts = ({ mode, startsAs }: Pick<Settings, "mode" | "startsAs">): string[] =>
  (mode === "entries" ? startsAs.split(/\r\n?|\n/) : [startsAs])
    .map((text) => text.trim())
    .filter(Boolean);

function problemWithStart(state: Settings): string | undefined {
  const texts = startingTexts(state);
  if (state.mode === "number") return texts[0] && problemWithNumber(state, texts[0]);
  if (texts.some((text) => [...text].length > STATE_TEXT_LIMIT)) {
    const where = state.mode === "entries" ? " in each entry" : "";
    return `must have at most ${STATE_TEXT_LIMIT} characters${where}`;
  }
  if (texts.length > STATE_ENTRY_LIMIT) {
    return `must have at most ${STATE_ENTRY_LIMIT} entries, not ${texts.length}`;
  }
  return new Set(texts).size < texts.length ? "must not repeat an entry" : undefined;
}

function checks(state: Settings): FieldCheck[] {
  const { min, max } = state;
  // NaN, which the editor makes of what is no number, fails this comparison too.
  const outOfRange = (bound: number | null) =>
    !(Math.abs(bound ?? 0) <= NUMBER_LIMIT) && "must be a number of up to 12 digits, or empty";
  const crossed = min !== null && max !== null && min > max;
  const bounds: FieldCheck[] = [
    ["min", outOfRange(min) || (crossed && `must not be above the maximum, which is ${max}`)],
    ["max", outOfRange(max)],
  ];
  return bounds.some(([, problem]) => problem) ? bounds : [["startsAs", problemWithStart(state)]];
}

const MODE_FIELD = choiceField("Mode", "state_mode", {
  value: ["One value", "A single text, which each update replaces"],
  entries: ["Multiple entries", "Up to 12 entries, which updates add and retire"],
  number: ["A number", "The Agent says how much it changes, and Troupe does the sum"],
});

/** Drops a starting value that the new mode cannot hold. The editor asks before text is lost. */
function withMode(state: Settings, mode: Settings["mode"]): Settings {
  const changed = { ...state, mode };
  return problemWithStart(changed) ? { ...changed, startsAs: "" } : changed;
}

const boundField = (label: string, fileKey: string, hint: string) => ({
  ...typedField("number", label, fileKey, NUMBER_LIMIT, hint),
  omitted: null,
});

const STARTS_AS_FIELD = typedField(
  "text",
  "Starts as",
  "state_initial",
  10_000,
  "What it holds at first, or a player gets on joining. For a list, one entry on each line.",
);

export const stateType = defineFragmentType(schema, {
  name: "State",
  purpose: "Keeps something true from one exchange to the next",
  descriptionHint: "Tells the Agent what to record. Be specific, so that it stays short.",
  descriptionAsk: "what to keep track of",
  fields: {
    required: REQUIRED_FIELD,
    mode: { ...MODE_FIELD, set: withMode },
    min: boundField("Minimum", "state_min", "It never goes below this. Empty for no limit."),
    max: boundField("Maximum", "state_max", "It never goes above this. Empty for no limit."),
    startsAs: { ...STARTS_AS_FIELD, omitted: "" },
    update: choiceField("Update", "state_update", {
      after_reply: ["After the reply", "From what the reply showed. It reaches the next reply"],
      before_writer: ["Before the Writer", "From what the Director intends. It reaches this reply"],
      manual: ["Manual only", "Only the scene's owner changes it"],
    }),
    inject: choiceField("Inject", "state_inject", {
      off: ["Off", "It is kept, but neither the Director nor the Writer reads it"],
      director: ["Director", "Only the Director reads it"],
      writer: ["Writer", "Only the Writer reads it"],
      narrator: ["Narrator", "Only a narrator's Writer reads it, or every Writer if there is none"],
      both: ["Director and Writer", "Both read it"],
    }),
    ...TABLE_FIELDS,
    span: { ...SPAN_FIELD, implied: spanOf },
  },
  shown: (state) => [
    "mode",
    state.mode === "number" && "min",
    state.mode === "number" && "max",
    "startsAs",
    "update",
    "inject",
    canBeRequired(state) && "required",
    "scope",
    "visibility",
    "span",
    state.update !== "manual" && "cooldown",
  ],
  checks,
  importRemark(state) {
    const hasBounds = state.min !== null || state.max !== null;
    const remarks = [
      state.required &&
        !canBeRequired(state) &&
        "`required` counts only for one value that is updated before the Writer",
      hasBounds && state.mode !== "number" && "`state_min` and `state_max` count only for a number",
    ];
    return remarks.filter(Boolean).join("; ");
  },
  needs({ update }) {
    if (update === "manual") return false;
    return update === "after_reply"
      ? { on: ["agent"], otherwise: "no state is updated after the reply" }
      : { on: ["agent", "direction"], otherwise: "no state is updated before the Writer" };
  },
});
