import { Refusal } from "../../lib/refusal.ts";
import { newId } from "../../servers/library/servers.ts";
import type { Store } from "../../storage/store.ts";
import type { Tree } from "../../storage/tree.ts";
import { ROOT } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import { isLaterSpeaker } from "../../story/state/branch.ts";
import { type Correction, changeFor } from "../../story/state/corrections.ts";
import { type Change, isOwners, sift } from "../../story/state/state.ts";
import { assertOpen } from "../lifecycle.ts";
import type { Playhouse } from "../playhouse.ts";
import { forgetDirected, notingLabels, slotsAt } from "../state.ts";

/** Attaches the owner's change to the latest message. Throws `Busy` while an exchange runs. */
export function correctState({ store, exchanges }: Playhouse, sceneId: string, wanted: Correction) {
  return exchanges.unlessRunning(sceneId, async (scene, tree) => {
    assertOpen(scene);
    const fragment = (await slotsAt(store, scene)).find(({ id }) => id === wanted.fragment);
    if (!fragment) {
      throw new Refusal(
        "That fragment is gone, so its state is read-only. `/state purge` deletes it.",
      );
    }
    const exchange = (await tree.lastReply(scene.head))?.exchange ?? 0;
    const change = changeFor(await tree.stateAt(scene.head), fragment, wanted, {
      newEntry: newId(),
      exchange,
    });
    const head = await tree.get(scene.head);
    await tree.amend(scene, { ...head, changes: [...head.changes, change] });
    await forgetDirected(store, scene, (it) => it.fragment === fragment.id && it.op === "set");
    return notingLabels(scene, [change]);
  });
}

/** The owner's corrections on a silence, or a reply and its exchange's later ones, for a new take. */
export async function correctionsToCarry(
  tree: Tree,
  scene: Scene,
  replyId: number,
  exchange: number,
) {
  const reply = await tree.get(replyId);
  const parent = reply.parent ?? ROOT;
  const { entering } = await tree.between(parent, scene.head);
  const end = entering.findIndex((message, index) => index > 0 && !isLaterSpeaker(message));
  const corrections = entering
    .slice(0, end === -1 ? undefined : end)
    .flatMap(({ changes }) => changes.filter(isOwners))
    .map((change): Change => ({ ...change, when: "carried_over", exchange }));
  return sift(await tree.stateAt(parent, isLaterSpeaker(reply)), corrections);
}

const HELD_LIMIT = 10;

/** Keeps a correction that cannot be made now. Returns the ticket to fetch it by. */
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

export async function takeHeldCorrection(store: Store, sceneId: string, ticket: string) {
  const taken: Correction[] = [];
  await store.changeScene(sceneId, (scene) => {
    taken.push(...scene.heldCorrections.filter((held) => held.ticket === ticket));
    return {
      ...scene,
      heldCorrections: scene.heldCorrections.filter((held) => held.ticket !== ticket),
    };
  });
  if (!taken[0]) throw new Refusal("That change has been tried already. See `/state show`.");
  return taken[0];
}
