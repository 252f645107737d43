import type { SceneFile } from "../../formats/scene-file/schema.ts";
import { quoted, Refusal } from "../../lib/refusal.ts";
import { pacer } from "../../lib/slices.ts";
import type { Message } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import { fragmentIdOf, playerOf } from "../../story/state/slots.ts";
import type { State } from "../../story/state/state.ts";

// The limits on an imported scene's state.

/** The most characters in all state snapshots together. A small file could otherwise fill the disk with copies. */
const SNAPSHOTS_LIMIT = 100_000_000;
const CHANGE_LIMIT = 200_000;
const STATE_FRAGMENT_LIMIT = 200;
const STATE_PLAYER_LIMIT = 200;
const SLOT_LIMIT = 1000;

/** What a stored line or entry takes besides its text. */
export const ENTRY_OVERHEAD = 80;

/** An emptied slot is stored too, and counts as one entry. */
const sizeOf = (state: State) =>
  state.reduce(
    (sum, { label, entries }) =>
      entries.reduce(
        (own, { text }) => own + text.length,
        sum + label.length + Math.max(entries.length, 1) * ENTRY_OVERHEAD,
      ),
    0,
  );

const tooMuchState = (what: string) =>
  new Refusal(`Nothing was imported: that scene's state is over the limit of ${what}.`);

/**
 * Entries are edited and retired by id, so a message cannot add two under one. A correction that was
 * carried over is a copy, and is skipped where its entry already stands.
 */
function assertDistinctEntries({ changes }: Pick<Message, "changes">): void {
  const texts = new Map<string, string>();
  for (const { op, when, fragment, label, entry, text } of changes) {
    const key = `${entry} ${fragment}`;
    if (op === "retire") texts.delete(key);
    if (op !== "add" || when === "carried_over") continue;
    if ((texts.get(key) ?? text) !== text) {
      throw new Refusal(`Nothing was imported: ${quoted(label)} has two entries with one id.`);
    }
    texts.set(key, text);
  }
}

function assertFewSlots(ids: readonly string[]): void {
  if (new Set(ids.map(fragmentIdOf)).size > STATE_FRAGMENT_LIMIT) {
    throw tooMuchState(`${STATE_FRAGMENT_LIMIT} fragments`);
  }
  if (new Set(ids.flatMap((id) => playerOf(id) ?? [])).size > STATE_PLAYER_LIMIT) {
    throw tooMuchState(`${STATE_PLAYER_LIMIT} players`);
  }
  if (ids.length > SLOT_LIMIT) throw tooMuchState("1,000 values and lists, counting each player's");
}

/** Checks the changes to state, and returns the fields of the scene's record that follow from them. */
export async function totalsOf({ messages }: SceneFile) {
  const pace = pacer();
  const labels = new Map<string, string>();
  let lastExchange = 0;
  let count = 0;
  for (const { changes = [], ...message } of messages) {
    if ("exchange" in message) lastExchange = Math.max(lastExchange, message.exchange ?? 0);
    for (const { fragment, label, exchange } of changes) {
      labels.set(fragment, label);
      lastExchange = Math.max(lastExchange, exchange);
      if (++count > CHANGE_LIMIT) throw tooMuchState("200,000 changes");
    }
    if (labels.size > SLOT_LIMIT) break;
    assertDistinctEntries({ changes });
    await pace();
  }
  assertFewSlots([...labels.keys()]);
  const savedState = [...labels].map(([id, label]) => ({ id, label }));
  return { lastMessage: messages.length - 1, lastExchange, savedState } satisfies Partial<Scene>;
}

/** Returns a function to call with each copy of the state. It refuses once they are too much. */
export function copyLimiter(): (state: State) => void {
  let size = 0;
  return (state) => {
    size += sizeOf(state);
    if (size > SNAPSHOTS_LIMIT) throw tooMuchState("100 million characters, over all its branches");
  };
}
