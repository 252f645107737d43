import { quoted, Refusal } from "../lib/refusal.ts";
import type { Store } from "../storage/store.ts";
import type { StateFragment } from "../story/fragments/fragment.ts";
import { ofType } from "../story/fragments/in-scene.ts";
import { type Message, ROOT } from "../story/message.ts";
import { playersOf } from "../story/players.ts";
import type { Scene } from "../story/scene.ts";
import { changesOn, isLaterSpeaker } from "../story/state/branch.ts";
import { fragmentIdOf, playersIn, slotsOf } from "../story/state/slots.ts";
import { type Change, type Entry, entriesOf } from "../story/state/state.ts";
import { fragmentsIn } from "./fragments.ts";
import { activeLines } from "./players.ts";
import type { Playhouse } from "./playhouse.ts";

/** One fragment as the State tab shows it. */
export interface Standing {
  id: string;
  label: string;
  /** Undefined once the fragment has been deleted, or has left with its card. */
  fragment: StateFragment | undefined;
  entries: Entry[];
}

/** The state that the table may see. */
export const isShared = ({ fragment }: Pick<Standing, "fragment">): boolean =>
  fragment?.enabled === true && fragment.visibility === "table";

/** Every slot of the scene's state fragments: for the active players, and any with saved state. */
export async function slotsAt(store: Store, scene: Scene) {
  const fragments = ofType((await fragmentsIn(store, scene)).defined, "state");
  const savedIds = scene.savedState.map(({ id }) => id);
  const active = playersOf(await activeLines(scene, store.tree(scene.id))).map(({ name }) => name);
  return fragments.flatMap((it) =>
    slotsOf(it, [...playersIn(savedIds, it.id), ...active], savedIds),
  );
}

/** The state fragments that are on, and those that are off or gone but have state on any branch. */
export async function standingsOf(store: Store, scene: Scene): Promise<Standing[]> {
  const state = await store.tree(scene.id).stateAt(scene.head);
  const defined = await slotsAt(store, scene);
  const saved = (id: string) => scene.savedState.some((it) => it.id === id);
  return [
    ...defined
      .filter(({ id, enabled }) => enabled || saved(id))
      .map((it) => ({ ...it, fragment: it })),
    ...scene.savedState
      .filter(({ id }) => !defined.some((it) => it.id === id))
      .map((it) => ({ ...it, fragment: undefined })),
  ].map(({ id, label, fragment }) => ({ id, label, fragment, entries: entriesOf(state, id) }));
}

/** The scene, with the changes' fragments in its list of those that have saved state. */
export function notingLabels(scene: Scene, changes: readonly Change[]): Scene {
  const isNew = ({ fragment, label }: Change) =>
    !scene.savedState.some((it) => it.id === fragment && it.label === label);
  if (!changes.some(isNew)) return scene;
  const labels = new Map(scene.savedState.map(({ id, label }) => [id, label]));
  for (const { fragment, label } of changes) labels.set(fragment, label);
  return { ...scene, savedState: [...labels].map(([id, label]) => ({ id, label })) };
}

/** Takes changes out of a failed exchange's direction, whose Retry would otherwise make them. */
export async function forgetDirected(
  store: Store,
  { id, underway }: Scene,
  unwanted: (change: Change) => boolean,
): Promise<void> {
  const waiting = underway && (await store.exchanges.require([id, underway.exchange]));
  if (!waiting?.direction) return;
  const changes = waiting.direction.changes.filter((change) => !unwanted(change));
  const direction = { ...waiting.direction, changes };
  await store.exchanges.set([id, waiting.id], { ...waiting, direction });
}

/** A fragment's changes on the active branch, newest first. */
export async function historyOf(store: Store, scene: Scene, fragmentId: string): Promise<Change[]> {
  const history: Change[] = [];
  let next: Message | undefined;
  for await (const message of store.tree(scene.id).ancestry(scene.head)) {
    const own = changesOn(message, isLaterSpeaker(next)).filter((it) => it.fragment === fragmentId);
    history.push(...own.reverse());
    next = message;
  }
  return history;
}

export function assertPurgeable({ fragment, label }: Standing): void {
  if (fragment) {
    throw new Refusal(
      `${quoted(label)} still exists. Only a deleted fragment's state can be purged. Empty it with \`/state clear\` or \`/state retire\`.`,
    );
  }
}

/** Removes a fragment's state from every branch. It stays listed until all is gone, to be run again. */
export function purgeState({ store, exchanges }: Playhouse, sceneId: string, fragmentId: string) {
  return exchanges.occupy(sceneId, async (start) => {
    // A fragment that was kept for each player goes for all of them.
    const gone = (await standingsOf(store, start))
      .filter(({ id, fragment }) => !fragment && fragmentIdOf(id) === fragmentIdOf(fragmentId))
      .map(({ id }) => id);
    const others = <T extends { fragment: string }>(all: readonly T[]) =>
      all.filter(({ fragment }) => !gone.includes(fragment));

    for (let id = ROOT; id <= start.lastMessage; id++) {
      await store.changeScene(sceneId, async (scene, tree) => {
        const message = await tree.find(id);
        const held = [...(message?.changes ?? []), ...(message?.snapshot ?? [])];
        if (message && others(held).length < held.length) {
          const snapshot = message.snapshot && others(message.snapshot);
          await tree.put({ ...message, changes: others(message.changes), snapshot });
        }
        return scene;
      });
    }
    await forgetDirected(store, start, ({ fragment }) => gone.includes(fragment));
    return store.changeScene(sceneId, (scene) => ({
      ...scene,
      savedState: scene.savedState.filter(({ id }) => !gone.includes(id)),
    }));
  });
}
