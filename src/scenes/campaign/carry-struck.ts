import { unlessUnreadable } from "../../storage/records.ts";
import type { Store } from "../../storage/store.ts";
import type { Scene } from "../../story/scene.ts";
import { carryKeyOf } from "../../story/state/carry.ts";
import { authorOfChange, type StateChange } from "../../story/state/state.ts";
import { inCarryQueue } from "./carry.ts";
import { otherScenes } from "./linked.ts";

/** Takes the changes to these entries out of every branch of a scene. None is older than `since`. */
async function dropEntries(store: Store, scene: Scene, keys: readonly string[], since: number) {
  const isKept = ({ entry }: StateChange) => !keys.includes(entry);
  for await (const { id, at, changes, kind } of store.tree(scene.id).everything(scene)) {
    if (!changes.every(isKept)) {
      await store.changeScene(scene.id, async (now, { tree }) => {
        const message = await tree.get(id);
        await tree.amend(now, { ...message, changes: message.changes.filter(isKept) });
        return now;
      });
    }
    // A round may have closed before the entry was made, and waited for it.
    if (at < since && kind === "reply") return;
  }
}

/**
 * Takes back the copies, in a campaign's other scenes, of the state that the X-card has taken back in
 * `scene`. `since` is the time of the first reply that it struck.
 */
export async function dropCarriedCopies(
  store: Store,
  scene: Scene,
  dropped: readonly StateChange[],
  since: number,
): Promise<void> {
  const keys = dropped.map((it) =>
    carryKeyOf(
      { scene, slotId: it.fragment },
      { id: it.entry, text: it.text, by: authorOfChange(it) },
    ),
  );
  if (keys.length === 0) return;
  await inCarryQueue(store, scene.serverId, async () => {
    for (const other of await otherScenes(store, scene)) {
      await dropEntries(store, other, keys, since).catch(unlessUnreadable);
    }
  });
}
