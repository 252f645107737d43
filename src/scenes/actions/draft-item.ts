import { writeItem } from "../../formats/fragments/keys.ts";
import { readFragmentItem } from "../../formats/fragments.ts";
import { oneLine } from "../../lib/text.ts";
import {
  DRAFT_KINDS,
  type DraftAnswer,
  type DraftKey,
  type DraftKind,
} from "../../pipeline/draft-fragment.ts";
import { FRAGMENT_TYPES, type Fragment } from "../../story/fragments/fragment.ts";
import { newFragment } from "../../story/fragments/rules.ts";
import { parseNumber } from "../../story/numbers.ts";

// Turns the Agent's flat answer into an item of a fragment file, and reads it as an import would.

type Item = Record<string, unknown>;

interface Recipe {
  type: Fragment["type"];
  /** The arguments that a file may leave blank, but without which the fragment would do nothing. */
  needs?: DraftKey[];
  keys(answer: DraftAnswer): Item;
}

const audience = ({ whose, seen_by }: DraftAnswer) => ({
  scope: /player/i.test(whose) ? "player" : "scene",
  visibility: /everyone/i.test(seen_by) ? "table" : "owner",
});

const NO_BOUND = /^-?(?:unlimited|no limit|infinit\w+|∞)?$/i;

/** What is no number stays text, so that the reader names it. */
const bound = (text: string) => (NO_BOUND.test(text) ? null : (parseNumber(text) ?? text));

const described = (type: Fragment["type"], more: Recipe["keys"] = () => ({})): Recipe => ({
  type,
  keys: (answer) => ({ description: answer.text, ...more(answer) }),
});

const state = (state_mode: string, more: Recipe["keys"]) =>
  described("state", (answer) => ({ state_mode, ...audience(answer), ...more(answer) }));

const gate = ({ when }: DraftAnswer) => ({ post_processing_gate: when });

const RECIPES: Record<DraftKind, Recipe> = {
  number: {
    ...state("number", ({ start, min, max }) => ({
      state_initial: start,
      state_min: bound(min),
      state_max: bound(max),
    })),
    needs: ["start"],
  },
  list: state("entries", ({ start }) => ({ state_initial: start.split(/\s*;\s*/).join("\n") })),
  text: state("value", ({ start }) => ({ state_initial: start })),
  decision: {
    type: "decision",
    needs: ["if_yes"],
    keys: (answer) => ({
      decision_instructions: answer.text,
      decision_outputs: { no_attempt: "", yes: answer.if_yes, no: answer.if_no },
      ...audience(answer),
    }),
  },
  edit: described("post_processing", gate),
  rewrite: described("rewrite", gate),
  mood: {
    type: "mood",
    needs: ["when"],
    keys: ({ text, when }) => ({ description: when, prompt_text: text }),
  },
  plan: described("string"),
  advice: described("feedback"),
};

/** The reader's problems name a file's keys, and the Agent knows only its own arguments. */
const ARGUMENT_OF: Record<string, string> = {
  state_initial: "start",
  state_min: "min",
  state_max: "max",
  decision_instructions: "text",
  decision_outputs: "if_yes or if_no",
};

/** The fragment, under a stand-in for its id, or what is wrong with the answer, as Markdown. */
export function readDraft(answer: DraftAnswer): Fragment | { problem: string } {
  const kind = DRAFT_KINDS.find((it) => it === answer.kind.toLowerCase());
  if (!kind) return { problem: `\`kind\` must be one of ${DRAFT_KINDS.join(", ")}.` };
  const { type, needs = [], keys } = RECIPES[kind];
  const blank = (["label", "text", ...needs] as const).filter((key) => !answer[key]);
  if (blank.length > 0) {
    return { problem: blank.map((key) => `\`${key}\` must be given, and short.`).join(" ") };
  }
  const item = { ...writeItem(newFragment(type, "draft", oneLine(answer.label))), ...keys(answer) };
  const { fragment, problem = "" } = readFragmentItem(item, FRAGMENT_TYPES[type].list);
  const named = problem.replace(/\b(?:state|decision)_\w+/g, (key) => ARGUMENT_OF[key] ?? key);
  return fragment ?? { problem: named };
}
