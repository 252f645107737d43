import { quoted, Refusal } from "../lib/refusal.ts";
import type { Store } from "../storage/store.ts";
import type { Tree } from "../storage/tree.ts";
import type { StateFragment } from "../story/fragments/fragment.ts";
import { ofType } from "../story/fragments/in-scene.ts";
import { sameName } from "../story/lookup.ts";
import { isRound, type Message, ROOT } from "../story/message.ts";
import type { Scene } from "../story/scene.ts";
import { changesOnBranch, isLaterSpeaker, withCarried } from "../story/state/branch.ts";
import { carriedOver } from "../story/state/corrections.ts";
import { isFirstToPlay } from "../story/state/holders.ts";
import { playerOf, playersIn, slotsOf } from "../story/state/slots.ts";
import {
  applyChanges,
  partitionChanges,
  type State,
  type StateChange,
  type StateEntry,
  stateEntriesOf,
} from "../story/state/state.ts";
import { summarisedUpTo } from "./chapters/contents.ts";
import { fragmentsIn } from "./fragments.ts";
import { partyOf } from "./party.ts";
import { startsDue } from "./starting-values.ts";

/** One fragment as the State tab shows it. */
export interface FragmentState {
  id: string;
  label: string;
  /** Undefined once the fragment has been deleted, or has left with its card. */
  fragment: StateFragment | undefined;
  entries: StateEntry[];
  /** It is kept for a player who is not in the party. */
  away?: boolean;
}

export const isShownToTable = ({ fragment, away }: Pick<FragmentState, "fragment" | "away">) =>
  !away && fragment?.enabled === true && fragment.visibility === "table";

/** Every slot of the scene's state fragments: for the party, and any with saved state. */
export async function stateSlotsIn(store: Store, scene: Scene) {
  const fragments = ofType((await fragmentsIn(store, scene)).defined, "state");
  const savedIds = scene.savedState.map(({ id }) => id);
  const isPersonal = fragments.some(({ scope }) => scope === "player");
  const party = isPersonal ? (await partyOf(store, scene)).map(({ name }) => name) : [];
  return fragments
    .flatMap((it) => slotsOf(it, [...playersIn(savedIds, it.id), ...party], savedIds))
    .map(({ player, ...slot }) => ({
      ...slot,
      away: player !== undefined && !party.some((name) => sameName(name, player)),
    }));
}

type Slots = Awaited<ReturnType<typeof stateSlotsIn>>;

/** The starting values that are due at the head, whose state is `state`, to the scene and its party. */
export async function startsDueAtHead(store: Store, scene: Scene, slots: Slots, state: State) {
  const present = slots.filter(({ away }) => !away);
  const starts = await startsDue(store, scene, present, state);
  if (starts.length === 0) return starts;
  const { exchangeCount = 0 } = await store.tree(scene.id).get(scene.head);
  return starts.map((change) => ({ ...change, exchange: exchangeCount }));
}

async function shownStateAt(tree: Tree, leaf: number): Promise<State> {
  const state = await tree.stateAt(leaf);
  const hasEntries = state.some(({ entries }) => entries.length > 0);
  const summarised = hasEntries ? await summarisedUpTo(tree, leaf) : ROOT;
  return summarised === ROOT ? state : withCarried(state, await tree.stateAt(summarised));
}

/** The state fragments that are on, and those that are off or gone but have state on any branch. */
export async function fragmentStatesOf(store: Store, scene: Scene): Promise<FragmentState[]> {
  const stored = await shownStateAt(store.tree(scene.id), scene.head);
  const defined = await stateSlotsIn(store, scene);
  const state = applyChanges(stored, await startsDueAtHead(store, scene, defined, stored));
  const saved = (id: string) => scene.savedState.some((it) => it.id === id);
  return [
    ...defined
      .filter(({ id, enabled }) => enabled || saved(id))
      .map((it) => ({ ...it, fragment: it })),
    ...scene.savedState
      .filter(({ id }) => !defined.some((it) => it.id === id))
      .map((it) => ({ ...it, fragment: undefined, away: false })),
  ].map(({ id, label, fragment, away }) => ({
    id,
    label,
    fragment,
    away,
    entries: stateEntriesOf(state, id),
  }));
}

/** What a player may correct under `own-state`: the table-visible state of their own characters. */
export async function ownStatesOf(store: Store, scene: Scene, memberId: string) {
  const own = (await partyOf(store, scene)).filter(
    ({ id, name }) => id === memberId && isFirstToPlay(scene, id, name),
  );
  const isOwn = (player: string | undefined) =>
    own.some(({ name }) => player && sameName(name, player));
  return (await fragmentStatesOf(store, scene)).filter(
    (it) => isShownToTable(it) && isOwn(playerOf(it.id)),
  );
}

/** The scene, with the changes' fragments in its list of those that have saved state. */
export function withStateLabels(scene: Scene, changes: readonly StateChange[]): Scene {
  const isNew = ({ fragment, label }: StateChange) =>
    !scene.savedState.some((it) => it.id === fragment && it.label === label);
  if (!changes.some(isNew)) return scene;
  const labels = new Map(scene.savedState.map(({ id, label }) => [id, label]));
  for (const { fragment, label } of changes) labels.set(fragment, label);
  return { ...scene, savedState: [...labels].map(([id, label]) => ({ id, label })) };
}

/** A fragment's changes on the active branch, newest first. */
export async function stateHistoryOf(
  store: Store,
  scene: Scene,
  fragmentId: string,
): Promise<StateChange[]> {
  const changes: StateChange[] = [];
  let next: Message | undefined;
  for await (const message of store.tree(scene.id).ancestry(scene.head)) {
    const own = changesOnBranch(message, isLaterSpeaker(next)).filter(
      (it) => it.fragment === fragmentId,
    );
    changes.push(...own.reverse());
    next = message;
  }
  const { kept, state } = partitionChanges([], changes.reverse());
  const slots = (await stateSlotsIn(store, scene)).filter(({ id }) => id === fragmentId);
  return [...kept, ...(await startsDueAtHead(store, scene, slots, state))].reverse();
}

/** Those of a message's changes that apply, as they do now. One further up may have changed since. */
export async function appliedChanges(tree: Tree, message: Message, exchangeGoesOn: boolean) {
  const changes = changesOnBranch(message, exchangeGoesOn);
  if (changes.length === 0) return changes;
  return partitionChanges(await tree.stateBefore(message), changes).kept;
}

/** What was carried from other scenes to the rounds that end with the message `id`. */
export async function carriedToRounds(tree: Tree, id: number): Promise<StateChange[]> {
  if ((await tree.find(id))?.carriedAt === undefined) return [];
  const rounds = (await tree.branchBackTo(id, (it) => !isRound(it))).filter(isRound);
  return rounds.flatMap(({ changes }) => changes.filter(({ when }) => when === "carried"));
}

export function assertPurgeable({ fragment, label }: FragmentState): void {
  if (fragment) {
    throw new Refusal(
      `${quoted(label)} still exists. Only a deleted fragment's state can be purged. Empty it with \`/state clear\` or \`/state retire\`.`,
    );
  }
}

/** The owner's corrections on a silence, or a reply and its exchange's later ones, for a new take. */
export async function correctionsToCarry(tree: Tree, scene: Scene, replacedId: number) {
  const replaced = await tree.get(replacedId);
  const changes = (await tree.restOfExchange(scene, replaced)).flatMap((it) => it.changes);
  return carriedOver(await tree.stateBefore(replaced), changes);
}
