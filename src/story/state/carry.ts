import { digest } from "../../lib/digest.ts";
import { foldName } from "../lookup.ts";
import { parseNumber } from "../numbers.ts";
import type { Scene } from "../scene.ts";
import type { StateSlot } from "./slots.ts";
import { partitionChanges, type StateChange, type StateEntry } from "./state.ts";

// Carried state is merged, and not copied from the last scene, since that one may be behind: a more
// private scene could not reach it, or it had the fragment off. A slot gets every entry that some
// scene holds, less those that some scene has known and no longer holds.

/** One scene's copy of a slot. */
export interface SlotCopy {
  scene: Pick<Scene, "id" | "seed">;
  slotId: string;
  entries: readonly StateEntry[];
  /** The keys of other scenes' entries, and of starting entries, that it has known. */
  known: readonly string[];
  /** It holds something, or once did. */
  started: boolean;
}

type Place = Pick<SlotCopy, "scene" | "slotId">;

const originOf = (seed: string, slotId: string) => digest([seed, foldName(slotId)]).slice(0, 8);

/**
 * What names an entry in every scene: where it was made, and then which it is. A carried entry has
 * that as its id, and so has a starting entry, which is the same one in every scene. A scene goes by
 * its seed, which a checkpoint keeps, so that a checkpoint can take its original's place.
 */
export function carryKeyOf({ scene, slotId }: Place, entry: Omit<StateEntry, "exchange">): string {
  if (entry.by === "carried" || entry.by === "setup") return entry.id;
  return originOf(scene.seed, slotId) + digest([entry.id, entry.text]).slice(0, 12);
}

export const carryKeysOf = (copy: SlotCopy): string[] =>
  copy.entries.map((entry) => carryKeyOf(copy, entry));

/** Returns a test of whether a scene has had an entry, and has since retired, changed or undone it. */
function lostBy(copy: SlotCopy): (key: string) => boolean {
  const held = carryKeysOf(copy);
  const own = originOf(copy.scene.seed, copy.slotId);
  return (key) => !held.includes(key) && (copy.known.includes(key) || key.startsWith(own));
}

/** A slot's starting entries that give way, because the scenes that have started it lack them. */
function displacedStarts(here: SlotCopy, copies: readonly SlotCopy[]): StateEntry[] {
  const started = copies.filter((it) => it !== here && it.started);
  const isHeld = ({ id, text }: StateEntry) =>
    started.some((copy) => copy.entries.some((it) => it.id === id && it.text === text));
  return started.length > 0 ? here.entries.filter((it) => it.by === "setup" && !isHeld(it)) : [];
}

/** The entries that a slot is to hold, each with its key as its id. */
function merged(
  mode: StateSlot["mode"],
  here: SlotCopy,
  copies: readonly SlotCopy[],
  displaced: readonly StateEntry[],
) {
  const keyed = (copy: SlotCopy) =>
    copy.entries
      .filter((entry) => !displaced.includes(entry))
      .map((entry) => ({ id: carryKeyOf(copy, entry), text: entry.text }));
  const losses = copies.map(lostBy);
  const left = copies.map((it) => keyed(it).filter(({ id }) => !losses.some((lost) => lost(id))));
  if (mode === "entries") return left.flat();
  // After an undo, two scenes can each have lost the other's value. Only an empty one clears it.
  const isCleared = copies.some(
    (it) => it.entries.length === 0 && carryKeysOf(here).some(lostBy(it)),
  );
  return left.find((entries) => entries.length > 0) ?? (isCleared ? [] : keyed(here));
}

/**
 * The changes that bring a slot up to date, the entries that it has no room for, and what it then
 * knows. `copies` has that of `scene` among them, and starts with the scene that was played in last.
 * `isFirst` means that no state has been carried to the slot since it got any starting value.
 */
export function carriedInto(
  slot: StateSlot,
  scene: Scene,
  copies: readonly SlotCopy[],
  isFirst: boolean,
) {
  const here = copies.find((it) => it.scene.id === scene.id);
  if (!here) throw new Error("The scene's own copy of the slot is missing");
  const change = (op: StateChange["op"], { id, text }: Pick<StateEntry, "id" | "text">) => {
    const stamp = { when: "carried", exchange: scene.lastExchange } as const;
    return { fragment: slot.id, label: slot.label, op, entry: id, text, ...stamp };
  };
  const displaced = isFirst ? displacedStarts(here, copies) : [];
  const wanted = new Map(merged(slot.mode, here, copies, displaced).map((it) => [it.id, it]));
  const gone = here.entries.filter(
    (it) => displaced.includes(it) || !wanted.has(carryKeyOf(here, it)),
  );
  const held = here.entries.filter((it) => !gone.includes(it)).map((it) => carryKeyOf(here, it));
  const from = slot.mode === "number" ? parseNumber(here.entries[0]?.text ?? "") : undefined;
  const arriving = [...wanted.values()].filter(({ id }) => !held.includes(id));
  const changes =
    slot.mode !== "entries" && wanted.size === 1 && arriving.length === 1
      ? arriving.map((it) => ({ ...change("set", it), from }))
      : [...gone.map((it) => change("retire", it)), ...arriving.map((it) => change("add", it))];

  const state = [{ fragment: slot.id, label: slot.label, entries: [...here.entries] }];
  const { kept, refused } = partitionChanges(state, changes);
  // An entry that found the list full stays unknown, so that it is kept elsewhere and can come later.
  const unplaced = refused.filter(({ problem }) => problem.code === "full");
  const known = [
    ...new Set([...copies.filter((it) => it !== here).flatMap(carryKeysOf), ...wanted.keys()]),
  ];
  return {
    changes: kept,
    unplaced,
    known: known.filter((key) => !unplaced.some(({ change }) => change.entry === key)),
  };
}
