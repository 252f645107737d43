import { isDeepStrictEqual } from "node:util";
import { unlessUnreadable } from "../../storage/records.ts";
import type { Transaction } from "../../storage/store.ts";
import { pinAfterStrikes } from "../../story/gone/pins.ts";
import type { GoneWords } from "../../story/gone/words.ts";
import { type Pin, pinnedIn } from "../../story/memory/pins.ts";

/** Deletes the pins of posts that have gone, and sets aside typed ones that may be about a struck reply. */
export async function sweepPins(tx: Transaction, sceneId: string, gone: readonly GoneWords[]) {
  const all = await tx.pins.get(sceneId).catch(unlessUnreadable);
  if (!all) return;
  const pins: Pin[] = [];
  for (const pin of all.pins) {
    if (pin.kind === "typed") {
      pins.push(pinAfterStrikes(pin, gone));
      continue;
    }
    const isTouched = gone.some(({ message }) => message === pin.message);
    const message = isTouched && (await tx.tree.get(pin.message).catch(unlessUnreadable));
    if (!message || pinnedIn(message, pin)) pins.push(pin);
  }
  if (!isDeepStrictEqual(pins, all.pins)) await tx.pins.set(sceneId, { ...all, pins });
}
