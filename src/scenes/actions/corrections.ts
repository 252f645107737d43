import { Refusal } from "../../lib/refusal.ts";
import { newId } from "../../servers/library/servers.ts";
import type { Store, Transaction } from "../../storage/store.ts";
import { isRound, ROOT } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import { withCarriedSlots } from "../../story/state/carry-record.ts";
import { type Correction, changeForCorrection } from "../../story/state/corrections.ts";
import { fragmentIdOf } from "../../story/state/slots.ts";
import { applyChanges, type StateChange } from "../../story/state/state.ts";
import type { Exchanges } from "../exchange/exchanges.ts";
import { fragmentStatesOf, startsDueAtHead, stateSlotsIn, withStateLabels } from "../state.ts";
import { assertOpen } from "../status.ts";

type Services = { store: Store; exchanges: Exchanges };

/** Takes state changes out of a failed exchange's direction, or its Retry would make them after all. */
async function dropDirectedChanges(
  tx: Transaction,
  scene: Scene,
  unwanted: (it: StateChange) => boolean,
) {
  const failed =
    scene.underway && (await tx.exchanges.require([scene.id, scene.underway.exchange]));
  if (!failed?.direction) return;
  const changes = failed.direction.changes.filter((change) => !unwanted(change));
  const direction = { ...failed.direction, changes };
  await tx.exchanges.set([scene.id, failed.id], { ...failed, direction });
}

/** Attaches a correction to the latest message. Throws `SceneBusy` while an exchange runs. */
export function correctState({ store, exchanges }: Services, sceneId: string, wanted: Correction) {
  return store.changeScene(sceneId, async (scene, tx) => {
    const { tree } = tx;
    exchanges.assertIdle(sceneId);
    assertOpen(scene);
    const slots = (await stateSlotsIn(store, scene)).filter(({ id }) => id === wanted.fragment);
    const [fragment] = slots;
    if (!fragment) {
      throw new Refusal(
        "That fragment is gone, so its state is read-only. `/state purge` deletes it.",
      );
    }
    const head = await tree.get(scene.head);
    const stored = await tree.stateAt(scene.head);
    const starts = await startsDueAtHead(store, scene, slots, stored);
    const stamp = { newEntry: newId(), exchange: (await tree.lastReply(head.id))?.exchange ?? 0 };
    const change = changeForCorrection(applyChanges(stored, starts), fragment, wanted, stamp);
    await tree.amend(scene, { ...head, changes: [...head.changes, ...starts, change] });
    await dropDirectedChanges(tx, scene, (it) => it.fragment === fragment.id && it.op === "set");
    return withStateLabels(scene, [change]);
  });
}

const HELD_LIMIT = 10;

/** Keeps a correction that met `SceneBusy`, for a button to try again. Returns the key to fetch it by. */
export async function holdCorrection(
  store: Store,
  sceneId: string,
  wanted: Correction,
  ticket = newId(),
) {
  await store.changeScene(sceneId, (scene) => ({
    ...scene,
    heldCorrections: [...scene.heldCorrections, { ...wanted, ticket }].slice(-HELD_LIMIT),
  }));
  return ticket;
}

/** Takes a held correction, if it is for one of the slots that whoever asks may correct. */
export async function takeHeldCorrection(
  store: Store,
  sceneId: string,
  ticket: string,
  mayCorrect: (slotId: string) => boolean,
): Promise<Correction> {
  let taken: Correction | undefined;
  await store.changeScene(sceneId, (scene) => {
    const held = scene.heldCorrections.find(
      (it) => it.ticket === ticket && mayCorrect(it.fragment),
    );
    taken = held;
    return { ...scene, heldCorrections: scene.heldCorrections.filter((it) => it !== held) };
  });
  if (!taken)
    throw new Refusal(
      "That change has been tried already, or can no longer be made. See `/state show`.",
    );
  return taken;
}

/** Removes a fragment's state from every branch. `savedState` goes last, so a purge can be rerun. */
export function purgeState({ store, exchanges }: Services, sceneId: string, fragmentId: string) {
  return exchanges.occupy(sceneId, async (start) => {
    // A fragment that was kept for each player is purged for all of them.
    const gone = (await fragmentStatesOf(store, start))
      .filter(({ id, fragment }) => !fragment && fragmentIdOf(id) === fragmentIdOf(fragmentId))
      .map(({ id }) => id);
    const others = <T extends { fragment: string }>(all: readonly T[]) =>
      all.filter(({ fragment }) => !gone.includes(fragment));

    // One message to a change, so that players' new messages do not wait behind a long purge.
    for (let id = ROOT; id <= start.lastMessage; id++) {
      await store.changeScene(sceneId, async (scene, { tree }) => {
        const message = await tree.find(id);
        const record = message && isRound(message) ? message.carryRecord : undefined;
        const held = [message?.changes, message?.snapshot, record?.slots].flatMap<{
          fragment: string;
        }>((it) => it ?? []);
        if (message && others(held).length < held.length) {
          const snapshot = message.snapshot && others(message.snapshot);
          const carried = record && { carryRecord: withCarriedSlots(record, others) };
          await tree.put({ ...message, ...carried, changes: others(message.changes), snapshot });
        }
        return scene;
      });
    }
    return store.changeScene(sceneId, async (scene, tx) => {
      await dropDirectedChanges(tx, scene, ({ fragment }) => gone.includes(fragment));
      return { ...scene, savedState: scene.savedState.filter(({ id }) => !gone.includes(id)) };
    });
  });
}
