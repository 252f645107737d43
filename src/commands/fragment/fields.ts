import type { Decision, Fragment, Outcome } from "../../story/fragments/fragment.ts";
import { withQuestion, withResolution, withType } from "../../story/fragments/reshape.ts";
import {
  COOLDOWN_LIMIT,
  GATE_REPLIES_LIMIT,
  QUESTIONS,
  RESOLUTIONS,
} from "../../story/fragments/rules.ts";
import type { Field } from "./field.ts";
import { choice, line, number, type TypedField, text } from "./field.ts";
import {
  DECISION_READERS,
  MODES,
  QUESTION_TYPES,
  REQUIRED,
  SCOPES,
  STATE_READERS,
  TYPES,
  UPDATES,
  VISIBILITIES,
  valuesOf,
} from "./wording.ts";

type Fields<F> = (fragment: F) => (Field | false)[];

const required = (f: Extract<Fragment, { required: boolean }>) =>
  choice("required", `${f.required}`, REQUIRED, (to) => ({ ...f, required: to === "true" }));

const atTheTable = (f: Extract<Fragment, { scope: string }>) => [
  choice("scope", f.scope, SCOPES, (scope) => ({ ...f, scope })),
  choice("visibility", f.visibility, VISIBILITIES, (visibility) => ({ ...f, visibility })),
];

const cooldown = (f: Fragment) =>
  number(f, "cooldown", `How many exchanges it rests for after acting: 0 to ${COOLDOWN_LIMIT}.`, 0);

/** What the editor offers for each type, beside the fields that all have. */
const BY_TYPE: { [T in Fragment["type"]]: Fields<Fragment & { type: T }> } = {
  mood: (f) => [
    text(f, "description", "Tells the Director when to choose this mood."),
    text(f, "promptText", "Sent to the Writer while the mood is on."),
    text(f, "negativePrompt", "Sent to the Writer once, when the Director drops the mood."),
    cooldown(f),
  ],
  string: (f) => [
    text(f, "description", "Tells the Director what to write here."),
    required(f),
    cooldown(f),
  ],
  array: (f) => [
    text(f, "description", "Tells the Director what to list here."),
    required(f),
    cooldown(f),
  ],
  feedback: (f) => [
    text(f, "description", "Tells the Agent what note to write after the reply."),
    required(f),
    cooldown(f),
  ],
  state: (f) => [
    text(f, "description", "Tells the Agent what to record. Be specific, so that it stays short."),
    choice("mode", f.mode, MODES, (mode) => ({ ...f, mode })),
    choice("update", f.update, UPDATES, (update) => ({ ...f, update })),
    choice("inject", f.inject, STATE_READERS, (inject) => ({ ...f, inject })),
    f.mode === "value" && f.update === "before_writer" && required(f),
    ...atTheTable(f),
    f.update !== "manual" && cooldown(f),
  ],
  post_processing: (f) => [
    text(f, "description", "The instruction that the Editor follows. Macros are not expanded."),
    text(f, "gate", "A yes/no question for the Judge about the draft. If empty, it always runs."),
    f.gate !== "" &&
      number(
        f,
        "gateReplies",
        `Earlier replies shown to the Judge: 0 to ${GATE_REPLIES_LIMIT}.`,
        0,
      ),
    cooldown(f),
  ],
  decision: (f) => [
    text(f, "description", "A note for authors."),
    text(
      f,
      "situation",
      "What the Judge sees: {{last_message}}, {{recent_history::10}}, {{cast}}…",
    ),
    text(f, "instructions", "What the Judge is asked. It may use {{user}}, {{char}} and {{cast}}."),
    choice("question", f.question, QUESTION_TYPES, (to) => withQuestion(f, to)),
    choice(
      "resolution",
      f.resolution,
      RESOLUTIONS,
      (to) => withResolution(f, to),
      QUESTIONS[f.question].resolutions,
    ),
    f.resolution === "threshold" &&
      number(f, "threshold", "Yes when it is at least this likely: 0 to 1.", null),
    f.question !== "noul" &&
      number(f, "minConfidence", "Less confident answers are skipped: 0 to 1, or empty.", null),
    choice("inject", f.inject, DECISION_READERS, (inject) => ({ ...f, inject })),
    ...atTheTable(f),
    cooldown(f),
  ],
};

/** The fields that apply to the fragment as it stands. */
export function fieldsOf(f: Fragment): Field[] {
  const interactive = valuesOf(TYPES).filter((type) => type !== "mood");
  const fields = [
    line(f, "label", "Its name in lists and in the Inspector."),
    line(f, "id", "Its key in files and tools. Scenes' switches and state stay with the old ID."),
    f.type !== "mood" && line(f, "injectionLabel", "Its heading in prompts. If empty, the label."),
    ...(BY_TYPE[f.type] as Fields<Fragment>)(f),
    f.type !== "mood" && choice("type", f.type, TYPES, (to) => withType(f, to), interactive),
  ];
  return fields.filter((field) => field !== false);
}

export const typedFieldsOf = (f: Fragment) => fieldsOf(f).filter((one) => one.kind !== "choice");
export const choiceFieldsOf = (f: Fragment) => fieldsOf(f).filter((one) => one.kind === "choice");

export const outcomeFields = ({ question }: Decision, outcome: Outcome): TypedField<Outcome>[] => [
  ...(question === "choice" ? [line(outcome, "name", "The Judge answers with this name.")] : []),
  text(outcome, "meaning", "Describes this outcome, so that the Judge can tell it from the rest."),
  text(outcome, "guidance", "Guidance when this is the outcome. If empty, it adds nothing."),
];

export function outcomeName({ question }: Decision, { name }: Outcome): string {
  if (question === "noul") return name === "true" ? "Yes" : "No";
  return question === "score" ? `Level ${name}` : name;
}
