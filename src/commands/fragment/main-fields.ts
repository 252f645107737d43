import { Refusal } from "../../lib/refusal.ts";
import type { Fragment, StateFragment } from "../../story/fragments/fragment.ts";
import {
  type Decision,
  isAboutAttempt,
  OUTCOME_FIELDS,
  QUESTIONS,
  RESOLUTIONS,
  withResolution,
} from "../../story/fragments/types/decision.ts";
import { parseNumber } from "../../story/numbers.ts";
import { type FormSetting, fieldNamed, formSettingsOf, type MenuSetting } from "./fields.ts";

/** One of the few fields that make a fragment work. A new fragment must have those that are `needed`. */
export type MainField = (FormSetting | MenuSetting) & { needed?: boolean };

const textField = (fragment: Fragment, key: string, needed = false) => ({
  ...fieldNamed(formSettingsOf(fragment), key),
  needed,
});

/** The fields of a fragment's main form: five at most, which is all that Discord allows. */
export function mainFieldsOf(fragment: Fragment): MainField[] {
  const label = textField(fragment, "label");
  if (fragment.type === "decision") return [label, ...decisionFields(fragment)];
  if (fragment.type === "state") return [label, ...stateFields(fragment)];
  const texts = formSettingsOf(fragment).filter(({ kind }) => kind === "text");
  const isNeeded = (key: string) => key === "description" || key === "promptText";
  return [label, ...texts.slice(0, 4).map((it) => ({ ...it, needed: isNeeded(it.key) }))];
}

type Choices<V> = [value: V, shown: readonly [name: string, hint: string]][];

const AUDIENCES = [
  { scope: "player", visibility: "owner", words: "for each player" },
  { scope: "player", visibility: "table", words: "for each player, seen by the table" },
  { scope: "scene", visibility: "owner", words: "for the scene" },
  { scope: "scene", visibility: "table", words: "for the scene, seen by the table" },
] as const;

/** One select for a setting, the scope and who sees it, since a form has room for no more. */
function withAudience<V extends string>(
  fragment: Decision | StateFragment,
  label: string,
  current: V,
  choices: Choices<V>,
  set: (value: V) => Decision | StateFragment,
): MenuSetting {
  const all = choices.flatMap(([value, [name, description]]) =>
    AUDIENCES.map(({ words, ...audience }) => {
      const key = [value, audience.scope, audience.visibility].join();
      const option = { value: key, label: `${name}, ${words}`, description };
      return { key, option, picked: () => ({ ...set(value), ...audience }) };
    }),
  );
  return {
    kind: "choice",
    key: "settings",
    label,
    value: [current, fragment.scope, fragment.visibility].join(),
    options: all.map(({ option }) => option),
    set: (key) => fieldNamed(all, key).picked(),
  };
}

const ATTEMPT_HINT =
  "Yes or no, about something that {{user}} tries. Until they try, nothing happens.";

const ATTEMPT_RESOLUTIONS: Choices<Decision["resolution"]> = [
  ["gated", ["By the odds", "The Judge gives the odds of yes and no, and Troupe draws"]],
  ["argmax", ["Most likely", "Whichever the Judge finds likelier, with no luck in it"]],
];

function decisionFields(decision: Decision): MainField[] {
  const { question, resolution, outcomes } = decision;
  const ofAttempt = isAboutAttempt(decision);
  const asked = textField(decision, "instructions", true);
  const choices: Choices<typeof resolution> =
    ofAttempt && resolution !== "weighted"
      ? ATTEMPT_RESOLUTIONS
      : QUESTIONS[question].resolutions.map((it) => [it, RESOLUTIONS[it]]);
  const settled = withAudience(decision, "Settled", resolution, choices, (picked) =>
    withResolution(decision, picked),
  );
  if (!ofAttempt && question !== "noul") return [asked, textField(decision, "situation"), settled];

  const guidance = outcomes.slice(-2).map((outcome, at): MainField => {
    const key = at === 0 ? "yes" : "no";
    const set = (text: string) => ({
      ...decision,
      outcomes: outcomes.map((it) => (it === outcome ? { ...it, guidance: text } : it)),
    });
    const hint = `What the story does when the answer is ${key}. It may use {{user}}.`;
    const { max } = OUTCOME_FIELDS.guidance;
    const value = outcome.guidance;
    return { kind: "text", key, label: `If ${key}`, hint, max, value, set, needed: key === "yes" };
  });
  return [ofAttempt ? { ...asked, hint: ATTEMPT_HINT } : asked, ...guidance, settled];
}

const MODES: Choices<StateFragment["mode"]> = [
  ["value", ["A text", "Such as a mood or a place. Each update replaces it"]],
  ["entries", ["A list", "Such as a pack or clues. Updates add and retire entries"]],
  ["number", ["A number", "Such as hit points. Troupe does the sums"]],
];

type Bounds = Pick<StateFragment, "min" | "max">;

const BOUNDS_FORMS = "“0 to 10”, “at least 0” or “at most 10”";

function boundsAsTyped({ min, max }: Bounds): string {
  if (min === null) return max === null ? "" : `at most ${max}`;
  return max === null ? `at least ${min}` : `${min} to ${max}`;
}

function readBounds(typed: string): Bounds {
  if (!typed) return { min: null, max: null };
  const number = (text = "") => {
    const value = parseNumber(text);
    if (value === undefined) throw new Refusal(`Bounds: write them as ${BOUNDS_FORMS}.`);
    return value;
  };
  const [, side, only] = /^at (least|most)(.*)$/i.exec(typed) ?? [];
  if (side?.toLowerCase() === "least") return { min: number(only), max: null };
  if (side) return { min: null, max: number(only) };
  const [, first, second] = /^(?:from )?(.+?)(?:to|\.{2,}|[-–—])(.+)$/i.exec(typed) ?? [];
  const ends = [number(first), number(second)];
  return { min: Math.min(...ends), max: Math.max(...ends) };
}

function stateFields(state: StateFragment): MainField[] {
  const isNumber = state.mode === "number";
  const bounds: MainField = {
    kind: "line",
    key: "bounds",
    label: "Bounds",
    hint: `Only for a number: ${BOUNDS_FORMS}.`,
    max: 60,
    value: isNumber ? boundsAsTyped(state) : "",
    set(typed) {
      if (isNumber || !typed) return { ...state, ...readBounds(typed) };
      throw new Refusal("Bounds: only a number has them. Have it hold one, or leave them empty.");
    },
  };
  // Bounds from another mode would apply unseen.
  const withMode = (mode: StateFragment["mode"]) =>
    mode === state.mode ? state : { ...state, mode, min: null, max: null };
  return [
    textField(state, "description", true),
    withAudience(state, "It holds", state.mode, MODES, withMode),
    textField(state, "startsAs"),
    bounds,
  ];
}
