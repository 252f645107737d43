import { quoted, Refusal } from "../../lib/refusal.ts";
import type { StateFragment } from "../fragments/fragment.ts";
import {
  problemWithChange,
  type State,
  type StateChange,
  stateEntriesOf,
  stateValueOf,
} from "./state.ts";

/** What the owner or a player asks for. `entry` matters only to edit and retire. */
export type Correction = Pick<StateChange, "fragment" | "op" | "entry" | "text" | "byPlayer">;

function assertOffered(fragment: StateFragment, op: StateChange["op"]): void {
  const name = quoted(fragment.label);
  if (!fragment.enabled) {
    throw new Refusal(
      `${name} is switched off, so its state is read-only. See \`/scene fragments\`.`,
    );
  }
  if (fragment.mode === "value" && op === "add") {
    throw new Refusal(`${name} holds one value. Use \`/state set\`.`);
  }
  if (fragment.mode === "entries" && (op === "set" || op === "clear")) {
    throw new Refusal(`${name} holds entries. Use \`/state add\`, \`edit\` or \`retire\`.`);
  }
}

/** The change that a correction makes, or a refusal that says why it makes none. */
export function changeForCorrection(
  state: State,
  fragment: StateFragment,
  wanted: Correction,
  stamp: { newEntry: string; exchange: number },
): StateChange {
  assertOffered(fragment, wanted.op);
  const name = quoted(fragment.label);
  const entries = stateEntriesOf(state, fragment.id);
  const target = entries.find(({ id }) => id === wanted.entry);
  // An edit of a lone value counts as setting it, so that it survives a regeneration.
  const lone = fragment.mode === "value" && entries.length === 1 && target;
  const op = wanted.op === "edit" && lone ? "set" : wanted.op;
  if (op === "clear" && entries.length === 0) {
    throw new Refusal(`${name} has no value to clear. \`/state set\` gives it one.`);
  }
  const removed = op === "clear" ? stateValueOf(state, fragment.id) : (target?.text ?? "");
  const change: StateChange = {
    fragment: fragment.id,
    label: fragment.label,
    op,
    entry: op === "set" || op === "add" ? stamp.newEntry : wanted.entry,
    text: op === "clear" || op === "retire" ? removed : wanted.text.trim(),
    when: "correction",
    ...(wanted.byPlayer && { byPlayer: true }),
    exchange: stamp.exchange,
  };
  const problem = problemWithChange(state, change);
  if (problem) throw new Refusal(`${name} was not changed. ${problem.text}`);
  return change;
}
