import { quoted, Refusal } from "../../lib/refusal.ts";
import { oneLine } from "../../lib/text.ts";
import { macroMisuse } from "./decision-macros.ts";
import type { Decision, Fragment } from "./fragment.ts";

/** The most that the editor takes, in characters. Imported text may be longer and is still valid. */
export const FORM_CAPS = {
  id: 64,
  label: 200,
  injectionLabel: 200,
  description: 10_000,
  promptText: 50_000,
  negativePrompt: 50_000,
  gate: 2000,
  situation: 16_384,
  instructions: 8192,
  name: 64,
  meaning: 8192,
  guidance: 10_000,
} as const;

export const COOLDOWN_LIMIT = 50;
export const GATE_REPLIES_LIMIT = 10;

/** The Agent's tools have these arguments of their own, beside one for each fragment. */
const RESERVED_IDS = ["moods", "speaking_plan", "retire"];

interface QuestionRules {
  resolutions: readonly [Decision["resolution"], ...Decision["resolution"][]];
  /** Every question has at least two. */
  mostOutcomes: number;
}

export const QUESTIONS: Record<Decision["question"], QuestionRules> = {
  noul: { resolutions: ["threshold", "roll"], mostOutcomes: 2 },
  choice: { resolutions: ["argmax", "weighted", "gated"], mostOutcomes: 255 },
  score: { resolutions: ["argmax", "weighted", "nearest"], mostOutcomes: 10 },
};

export const RESOLUTIONS: Record<Decision["resolution"], readonly [name: string, hint: string]> = {
  threshold: ["Threshold", "Yes when its probability meets the threshold"],
  roll: ["Roll", "Yes as often as its probability says"],
  argmax: ["Most likely", "The likeliest outcome. The earlier one wins a tie"],
  weighted: ["Random by odds", "A draw among the outcomes, by their probabilities"],
  gated: [
    "First option gates, else random",
    "The first option if it is the likeliest, or else a draw among the rest",
  ],
  nearest: ["Closest level", "The level nearest to the Judge's score"],
};

/** What authors call each field. */
export const FIELD_NAMES = {
  type: "Type",
  id: "ID",
  label: "Label",
  injectionLabel: "Injection label",
  description: "Description",
  cooldown: "Cooldown",
  required: "Required",
  promptText: "Prompt text",
  negativePrompt: "Negative prompt",
  mode: "Mode",
  update: "Update",
  inject: "Inject",
  scope: "Scope",
  visibility: "Seen by",
  gate: "Run only when",
  gateReplies: "History",
  question: "Question type",
  situation: "Situation",
  instructions: "Question",
  outcomes: "Outcomes",
  name: "Name",
  meaning: "What it means",
  guidance: "What the story does",
  resolution: "Resolution",
  threshold: "Threshold",
  minConfidence: "Min confidence",
} as const;

export type FieldKey = keyof typeof FIELD_NAMES;

export interface Problem {
  field: FieldKey;
  /** Reads on from the field's name, and is safe as Markdown. */
  text: string;
}

const check = (field: FieldKey, text: string | false | undefined): Problem[] =>
  text ? [{ field, text }] : [];

const blank = (text: string) => !oneLine(text) && "must not be blank";

const notCount = (value: number, most: number) =>
  !(Number.isInteger(value) && value >= 0 && value <= most) &&
  `must be a whole number from 0 to ${most}`;

const notShare = (value: number | null) =>
  !(value !== null && value >= 0 && value <= 1) && "must be a number from 0 to 1";

export function idProblem({ type, id }: Pick<Fragment, "type" | "id">): string | undefined {
  if (!/^[a-z0-9][a-z0-9_-]{0,63}$/.test(id)) {
    return "must be 1 to 64 lower-case letters, digits, `-` or `_`, and start with a letter or digit";
  }
  const reserved = type !== "mood" && RESERVED_IDS.includes(id);
  return reserved ? `cannot be \`${id}\`, which is reserved` : undefined;
}

/** Everything that keeps a fragment from being saved. */
export function problemsWith(fragment: Fragment): Problem[] {
  const gateReplies = fragment.type === "post_processing" ? fragment.gateReplies : 0;
  return [
    ...check("id", idProblem(fragment)),
    ...check("label", blank(fragment.label)),
    ...check("cooldown", notCount(fragment.cooldown, COOLDOWN_LIMIT)),
    ...check("gateReplies", notCount(gateReplies, GATE_REPLIES_LIMIT)),
    ...(fragment.type === "decision" ? decisionProblems(fragment) : []),
  ];
}

export function assertValid(fragment: Fragment): void {
  const lines = problemsWith(fragment).map(({ field, text }) => `${FIELD_NAMES[field]}: ${text}.`);
  if (lines.length > 0) throw new Refusal(lines.join("\n"));
}

function decisionProblems(decision: Decision): Problem[] {
  const { question, situation, instructions, resolution, threshold, minConfidence } = decision;
  const { resolutions } = QUESTIONS[question];
  const allowed = resolutions.map((one) => `\`${one}\``).join(", ");
  return [
    ...check("situation", blank(situation) || macroMisuse(situation, "situation")),
    ...check("instructions", blank(instructions) || macroMisuse(instructions, "elsewhere")),
    ...outcomeProblems(decision),
    ...check("resolution", !resolutions.includes(resolution) && `must be one of ${allowed}`),
    ...check(
      "threshold",
      resolution === "threshold"
        ? notShare(threshold)
        : threshold !== null && "belongs to the Threshold resolution alone",
    ),
    ...check(
      "minConfidence",
      minConfidence !== null &&
        (question === "noul" ? "does not apply to a yes/no question" : notShare(minConfidence)),
    ),
  ];
}

function outcomeProblems({ question, outcomes }: Decision): Problem[] {
  const names = outcomes.map(({ name }) => name);
  const { mostOutcomes } = QUESTIONS[question];
  if (question === "noul" && (names.length !== 2 || names.join() !== "true,false")) {
    return check("outcomes", "must be exactly `true` and `false` for a yes/no question");
  }
  if (names.length < 2 || names.length > mostOutcomes) {
    const kind = question === "score" ? "levels" : "options";
    return check("outcomes", `must have 2 to ${mostOutcomes} ${kind}, not ${names.length}`);
  }
  if (question === "score" && names.some((name, level) => name !== String(level))) {
    return check("outcomes", "must be numbered from 0 for a score");
  }
  return outcomes.flatMap(({ name, meaning, guidance }, at) => {
    const misnamed = !oneLine(name) || [...name].length > FORM_CAPS.name;
    return [
      ...check("name", misnamed && `must name each option in 1 to ${FORM_CAPS.name} characters`),
      ...check("name", names.indexOf(name) < at && "must give each option a name of its own"),
      ...check("meaning", blank(meaning) || macroMisuse(meaning, "elsewhere")),
      ...check("guidance", macroMisuse(guidance, "elsewhere")),
    ].map(({ field, text }) => ({ field, text: `${text} (see ${quoted(name)})` }));
  });
}
