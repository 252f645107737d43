import type { Fragment } from "../../story/fragments/fragment.ts";
import { listOf } from "../../story/text.ts";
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

/** Why a fragment that is on cannot act, and the cure. It names none, so repeats can be dropped. */
export function adviceFor(fragment: Fragment, context: Context): string | undefined {
  return fragment.enabled
    ? (switchAdvice(fragment, context) ?? judgeAdvice(fragment, context))
    : undefined;
}

export const HOW_TO_GET_A_JUDGE =
  "Ask the host to run `troupe setup`, or to set `JUDGE_KIND=chat`, which lets the chat model stand in. A manager can also add one with `/server endpoint`.";

function judgeAdvice(fragment: Fragment, { house, server }: Context): string | undefined {
  if (house.hasJudge(server)) return undefined;
  if (fragment.type === "decision")
    return `There is no Judge, so decisions are skipped. ${HOW_TO_GET_A_JUDGE}`;
  const gated = fragment.type === "post_processing" && fragment.gate.trim();
  return gated
    ? `There is no Judge, so gated edits run on every reply. ${HOW_TO_GET_A_JUDGE}`
    : undefined;
}

function switchAdvice(fragment: Fragment, { server }: Context): string | undefined {
  const need = needOf(fragment);
  const off = need?.switches.filter((name) => !server.settings[name]) ?? [];
  if (!need || off.length === 0) return undefined;
  const cure = `/server set ${off.map((name) => `${name}:true`).join(" ")}`;
  return `With ${listOf(off.map((name) => SWITCHES[name]))} off, ${need.otherwise}. A manager can change that with \`${cure}\`.`;
}
