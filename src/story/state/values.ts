import type { StateFragment } from "../fragments/fragment.ts";
import { heldTo, parseNumber } from "../numbers.ts";
import type { StateSlot } from "./slots.ts";
import { type State, stateValueOf } from "./state.ts";

/** The maximum that is shown beside a value. A number may still hold text from another mode. */
const maximumBeside = ({ mode, max }: StateFragment, value: string): number | undefined =>
  mode === "number" && max !== null && parseNumber(value) !== undefined ? max : undefined;

/** A slot's value as prompts show it, or its entries joined. Empty if it has none. Not defused. */
export function valueInPrompts(state: State, slot: StateSlot): string {
  const value = stateValueOf(state, slot.id);
  const max = maximumBeside(slot, value);
  return max === undefined ? value : `${value} (max ${max})`;
}

/** A value, or one entry, as the board shows it. */
export function valueAtTable(fragment: StateFragment | undefined, text: string): string {
  const max = fragment && maximumBeside(fragment, text);
  return max === undefined ? text : `${text} / ${max}`;
}

/** What a change to a number adds to. Text counts as the starting value, and no value as 0. */
export function numberToAddTo(fragment: StateFragment, value: string): number {
  const start = value ? parseNumber(fragment.startsAs) : undefined;
  return parseNumber(value) ?? start ?? heldTo(fragment, 0);
}
