import { listOf } from "../../lib/text.ts";
import type { Fragment } from "../../story/fragments/fragment.ts";
import { FIELD_NAMES, type FieldKey } from "../../story/fragments/rules.ts";
import { noJudge } from "../judge-advice.ts";
import type { Context } from "../kit/call.ts";

const SWITCHES = { agent: "the Agent", direction: "Direction", feedback: "feedback" };

interface Need {
  switches: (keyof typeof SWITCHES)[];
  /** What happens while one of them is off. */
  otherwise: string;
}

const agent = (otherwise: string): Need => ({ switches: ["agent"], otherwise });
const director = (otherwise: string): Need => ({ switches: ["agent", "direction"], otherwise });

function needOf(fragment: Fragment): Need | undefined {
  switch (fragment.type) {
    case "mood":
      return director("no mood is chosen");
    case "string":
    case "array":
      return director("no Director field is filled in");
    case "feedback":
      return { switches: ["agent", "feedback"], otherwise: "no notes are written" };
    case "post_processing":
      return agent("no post-processing runs");
    case "state":
      if (fragment.update === "manual") return undefined;
      return fragment.update === "after_reply"
        ? agent("no state is updated after the reply")
        : director("no state is updated before the Writer");
    case "decision":
      if (fragment.inject !== "director") return undefined;
      return director("a decision for the Director alone is skipped");
  }
}

/** Why a fragment that is on cannot act, and the cure. */
export function adviceFor(fragment: Fragment, context: Context): string | undefined {
  return fragment.enabled
    ? (switchAdvice(fragment, context) ?? judgeAdvice([fragment], context))
    : undefined;
}

/** Each piece of advice for a list of fragments, once. */
export function adviceForAll(fragments: readonly Fragment[], context: Context): string[] {
  const on = fragments.filter(({ enabled }) => enabled);
  const switches = new Set(on.flatMap((fragment) => switchAdvice(fragment, context) ?? []));
  const judge = judgeAdvice(
    on.filter((fragment) => !switchAdvice(fragment, context)),
    context,
  );
  return judge ? [...switches, judge] : [...switches];
}

/** What an author has yet to write before a fragment does anything useful. */
export function nextStep(fragment: Fragment): string | undefined {
  const press = (field: FieldKey, why: string) => `Next: press **${FIELD_NAMES[field]}**, ${why}.`;
  if (fragment.type === "decision") {
    const acts =
      fragment.visibility === "table" || fragment.outcomes.some((it) => it.guidance.trim());
    return acts
      ? undefined
      : press(
          "outcomes",
          "and say what the story does after each. Until then the answer changes nothing",
        );
  }
  if (!fragment.description.trim()) return press("description", `and say ${ASKED[fragment.type]}`);
  const silent = fragment.type === "mood" && !fragment.promptText.trim();
  return silent ? press("promptText", "and say how to write in this mood") : undefined;
}

const ASKED = {
  mood: "when the Director should choose it",
  string: "what the Director should write",
  array: "what the Director should list",
  state: "what to keep track of",
  post_processing: "how to edit each reply",
  feedback: "what the note should tell the players",
};

function judgeAdvice(fragments: readonly Fragment[], context: Context) {
  const { modelProvider, server, scene } = context;
  const effects = [
    fragments.some(({ type }) => type === "decision") && "decisions are skipped",
    fragments.some((it) => it.type === "post_processing" && it.gate.trim()) &&
      "gated edits run on every reply",
  ].flatMap((effect) => effect || []);
  if (effects.length === 0 || modelProvider.judgeSource(server, scene)) return undefined;
  return noJudge(context, listOf(effects));
}

function switchAdvice(fragment: Fragment, { server }: Context): string | undefined {
  const need = needOf(fragment);
  const off = need?.switches.filter((name) => !server.settings[name]) ?? [];
  if (!need || off.length === 0) return undefined;
  const cure = `/server set ${off.map((name) => `${name}:true`).join(" ")}`;
  return `With ${listOf(off.map((name) => SWITCHES[name]))} off, ${need.otherwise}. A manager can change that with \`${cure}\`.`;
}
