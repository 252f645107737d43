import { z } from "zod";
import { STATE_ENTRY_LIMIT, STATE_TEXT_LIMIT } from "../fragments/types/state.ts";
import { addUp, heldTo, parseNumber, sumSchema } from "../numbers.ts";

const entrySchema = z.object({
  id: z.string(),
  text: z.string(),
  by: z.enum(["agent", "owner", "player", "setup", "carried"]),
  /** The exchange that set it, or that it was set after, counted along the branch. 0 before the first. */
  exchange: z.number(),
});

/**
 * One fragment's saved state. A value is a list of one, so a change of mode rewrites nothing. It stays
 * when it is emptied, so that the starting value is not given again.
 */
const savedSchema = z.object({
  fragment: z.string(),
  label: z.string(),
  entries: z.array(entrySchema),
});

export const stateSchema = z.array(savedSchema);

export const changeSchema = z.object({
  fragment: z.string(),
  label: z.string(),
  op: z.enum(["set", "clear", "add", "edit", "retire"]),
  /** The entry that it makes, edits or retires. */
  entry: z.string(),
  /** The new text, or what was taken away. */
  text: z.string(),
  /** For a number: what it was before. */
  from: z.number().optional(),
  /** The Agent's change to a number. It is added anew if something before it is taken back. */
  sum: sumSchema.optional(),
  /**
   * `opening` gives a starting value. The Agent makes `before` and `after`, and the owner `correction`
   * and `carried_over`, which is one from another take. `carried` ones come from another scene.
   */
  when: z.enum(["opening", "carried", "carried_over", "before", "after", "correction"]),
  /** The correction was made by the player whose state it is, and not by the owner. */
  byPlayer: z.boolean().optional(),
  exchange: z.number(),
});

export type StateEntry = z.infer<typeof entrySchema>;
export type State = z.infer<typeof stateSchema>;
export type StateChange = z.infer<typeof changeSchema>;

/** A correction. One that the owner let a player make counts as theirs. */
export const isOwnersChange = ({ when }: StateChange): boolean =>
  when === "correction" || when === "carried_over";

export function authorOfChange(change: StateChange): StateEntry["by"] {
  if (change.when === "opening") return "setup";
  if (change.when === "carried") return "carried";
  if (change.byPlayer) return "player";
  return isOwnersChange(change) ? "owner" : "agent";
}

export const startingEntryId = (place: number): string => `opening-${place}`;

export const hasStarted = (state: State, fragment: string): boolean =>
  state.some((saved) => saved.fragment === fragment);

export const stateEntriesOf = (state: State, fragment: string): StateEntry[] =>
  state.find((saved) => saved.fragment === fragment)?.entries ?? [];

/** A fragment's state as one value. Entries left from when it was a list are joined. */
export const stateValueOf = (state: State, fragment: string): string =>
  stateEntriesOf(state, fragment)
    .map(({ text }) => text)
    .join("; ");

interface ChangeProblem {
  code: "unknown_entry" | "empty" | "too_long" | "duplicate" | "full" | "at_bound";
  text: string;
}

export function problemWithChange(
  state: State,
  { fragment, op, entry, text, from, sum }: StateChange,
): ChangeProblem | undefined {
  const entries = stateEntriesOf(state, fragment);
  const length = [...text].length;
  if ((op === "edit" || op === "retire") && !entries.some(({ id }) => id === entry)) {
    return { code: "unknown_entry", text: "There is no such entry." };
  }
  if (op === "clear" && entries.length === 0) {
    return { code: "empty", text: "There is nothing to clear." };
  }
  if (op === "clear" || op === "retire") return undefined;
  if (sum && entries.some(({ id }) => id === entry)) {
    return { code: "duplicate", text: "It repeats the change before it." };
  }
  if (sum && text === String(from)) {
    const bound = sum.amount < 0 ? "minimum" : "maximum";
    return { code: "at_bound", text: `It is held at its ${bound}, ${text}.` };
  }
  if (length === 0) return { code: "empty", text: "Empty text changes nothing." };
  if (length > STATE_TEXT_LIMIT) {
    return {
      code: "too_long",
      text: `It has ${length} characters, and the limit is ${STATE_TEXT_LIMIT}.`,
    };
  }
  const others = op === "edit" ? entries.filter(({ id }) => id !== entry) : entries;
  // An entry keeps its id through an edit, so adding it again is a repeat even if the texts differ.
  if (op !== "set" && others.some((other) => other.text === text || other.id === entry)) {
    return { code: "duplicate", text: "It repeats an active entry." };
  }
  if (op === "add" && entries.length >= STATE_ENTRY_LIMIT) {
    return {
      code: "full",
      text: `The list is full: it holds ${STATE_ENTRY_LIMIT} entries until one is retired.`,
    };
  }
  return undefined;
}

function changed(entries: StateEntry[], change: StateChange): StateEntry[] {
  const { entry: id, text, exchange } = change;
  const made: StateEntry = { id, text, by: authorOfChange(change), exchange };
  switch (change.op) {
    case "set":
      return [made];
    case "clear":
      return [];
    case "add":
      return [...entries, made];
    case "edit":
      return entries.map((entry) => (entry.id === id ? made : entry));
    case "retire":
      return entries.filter((entry) => entry.id !== id);
  }
}

/** A change as it turns out on this state, which may not be the state that it was made on. */
function reworked(state: State, change: StateChange): StateChange {
  const { fragment, op, sum } = change;
  if (op === "clear") return { ...change, text: stateValueOf(state, fragment) };
  if (!sum && change.from === undefined) return change;
  const value = stateValueOf(state, fragment);
  if (!sum) return { ...change, from: parseNumber(value) };
  const from = parseNumber(value) ?? (value ? change.from : undefined) ?? heldTo(sum, 0);
  return { ...change, from, text: String(addUp(from, sum).value) };
}

/** Tries changes in order, and sorts them into those that apply, as they do, and those that do not. */
export function partitionChanges(before: State, changes: readonly StateChange[]) {
  const kept: StateChange[] = [];
  const refused: { change: StateChange; problem: ChangeProblem }[] = [];
  let state = before;
  for (const wanted of changes) {
    const change = reworked(state, wanted);
    const problem = problemWithChange(state, change);
    if (problem) {
      refused.push({ change: wanted, problem });
      continue;
    }
    const { fragment, label } = change;
    const entries = changed(stateEntriesOf(state, fragment), change);
    state = [...state.filter((it) => it.fragment !== fragment), { fragment, label, entries }];
    kept.push(change);
  }
  return { kept, refused, state };
}

/** Applies changes in order. One that no longer fits, after a correction further up, is skipped. */
export const applyChanges = (state: State, changes: readonly StateChange[]): State =>
  partitionChanges(state, changes).state;
