import { z } from "zod";

export const STATE_TEXT_LIMIT = 800;
export const STATE_ENTRY_LIMIT = 12;

const entrySchema = z.object({
  id: z.string(),
  text: z.string(),
  by: z.enum(["agent", "owner", "player", "setup", "carried"]),
  /** The exchange that set it, or that it was set after. 0 before the first. */
  exchange: z.number(),
});

/** One fragment's saved state. A value is a list of one, so a change of mode rewrites nothing. */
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
  /**
   * A set-up makes `opening` changes, the Agent `before` and `after`, and the owner `correction` and
   * `carried_over`, which is one from another take. `carried` ones come from another scene.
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

export const stateEntriesOf = (state: State, fragment: string): StateEntry[] =>
  state.find((saved) => saved.fragment === fragment)?.entries ?? [];

/** A fragment's state as one value. Entries left from when it was a list are joined. */
export const stateValueOf = (state: State, fragment: string): string =>
  stateEntriesOf(state, fragment)
    .map(({ text }) => text)
    .join("; ");

interface ChangeProblem {
  code: "unknown_entry" | "empty" | "too_long" | "duplicate" | "full";
  text: string;
}

export function problemWithChange(
  state: State,
  { fragment, op, entry, text }: StateChange,
): ChangeProblem | undefined {
  const entries = stateEntriesOf(state, fragment);
  const length = [...text].length;
  if ((op === "edit" || op === "retire") && !entries.some(({ id }) => id === entry)) {
    return { code: "unknown_entry", text: "There is no such entry." };
  }
  if (op === "clear" || op === "retire") return undefined;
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

/** Applies changes in order. One that no longer fits, after a correction further up, is skipped. */
export function applyChanges(state: State, changes: readonly StateChange[]): State {
  return changes.reduce((now, change) => {
    if (problemWithChange(now, change)) return now;
    const { fragment, label } = change;
    const entries = changed(stateEntriesOf(now, fragment), change);
    const others = now.filter((saved) => saved.fragment !== fragment);
    return entries.length > 0 ? [...others, { fragment, label, entries }] : others;
  }, state);
}

/** Tries changes in order, and sorts them into those that apply and those that do not. */
export function partitionChanges(state: State, changes: readonly StateChange[]) {
  const kept: StateChange[] = [];
  const refused: { change: StateChange; problem: ChangeProblem }[] = [];
  for (const change of changes) {
    const problem = problemWithChange(applyChanges(state, kept), change);
    if (problem) refused.push({ change, problem });
    else kept.push(change);
  }
  return { kept, refused };
}
