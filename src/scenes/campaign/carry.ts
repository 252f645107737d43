import { once } from "node:events";
import { serverOf } from "../../servers/library/servers.ts";
import { unlessUnreadable } from "../../storage/records.ts";
import type { Store } from "../../storage/store.ts";
import { type Campaign, campaignOf } from "../../story/campaign.ts";
import { isRound, type Round } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import { carriedInto } from "../../story/state/carry.ts";
import type { CarriedSlot } from "../../story/state/carry-record.ts";
import { partyListOf } from "../party.ts";
import type { ChannelSync } from "../ports.ts";
import type { WorkSlots } from "../slots.ts";
import { startsDue } from "../starting-values.ts";
import { withStateLabels } from "../state.ts";
import { CarryScene } from "./carry-scene.ts";
import {
  copiesIn,
  type Destination,
  destinationsIn,
  sourcesComeFrom,
  sourcesOf,
} from "./carry-sources.ts";
import { linkedScenes } from "./linked.ts";

interface Services {
  store: Store;
  channelSync: ChannelSync;
  slots: WorkSlots;
}

/** Runs a server's carrying one at a time. Two scenes that merged at once could each drop their own for the other's. */
export const inCarryQueue = <T>(store: Store, serverId: string, work: () => Promise<T>) =>
  store.serverQueue.run(`carry/${serverId}`, work);

/** The head, if it is a round that no take follows and that state has not been carried to. */
async function roundAwaitingCarry(store: Store, scene: Scene): Promise<Round | undefined> {
  const tree = store.tree(scene.id);
  const head = await tree.get(scene.head);
  if (!isRound(head) || head.carryRecord) return undefined;
  return (await tree.childrenOf(scene, head)).length === 0 ? head : undefined;
}

async function readScenes(store: Store, ids: readonly string[]): Promise<CarryScene[]> {
  const read = async (id: string) => CarryScene.of(store, await store.scenes.require(id));
  const scenes = await Promise.all(ids.map((id) => read(id).catch(unlessUnreadable)));
  return scenes.flatMap((it) => it ?? []);
}

/** Replies are not waited for: that would hold one scene up for another, or two for each other. */
async function awaitUpdates(slots: WorkSlots, sceneIds: readonly string[], signal: AbortSignal) {
  const updating = sceneIds
    .map((id) => slots.get(id))
    .filter((slot) => slot?.work === "finishing" || slot?.work === "state");
  if (updating.length === 0 || signal.aborted) return;
  const done = new AbortController();
  const stopped = once(signal, "abort", { signal: done.signal });
  await Promise.race([Promise.all(updating.map((slot) => slot?.released)), stopped]);
  done.abort();
}

async function carryInto(
  { store, channelSync }: Services,
  campaign: Campaign,
  to: Destination,
  linked: CarryScene[],
) {
  const { here, slot, character } = to;
  const [first] = await here.unansweredRounds();
  const starts = await startsDue(store, here.scene, [slot], await here.state());
  const own = {
    from: here,
    slotId: slot.id,
    round: await here.latestRound(character, first?.id),
    starts,
  };
  const sources = await sourcesOf(to, linked);
  const copies = await copiesIn(channelSync.audiences, campaign, [...sources, own]);
  const isFirst = !to.carried || starts.length > 0;
  const { known, changes, unplaced } = carriedInto(slot, here.scene, copies, isFirst);
  // A scene whose exchange is still running has more to give, so the next round reads it again.
  const read = sources.filter(({ from: { scene } }) => !scene.underway || scene.underway.failure);
  const rounds = Object.fromEntries(read.map(({ from, round }) => [from.scene.id, round.id]));
  const carried: CarriedSlot = { fragment: slot.id, rounds, known };
  return { changes: [...starts, ...changes], unplaced, carried };
}

/** Merges the slots `slotIds`, and saves the changes on the round, unless the story has left it. */
async function carryToRound(
  services: Services,
  campaign: Campaign,
  { id: sceneId, head }: Scene,
  slotIds: readonly string[],
  linkedIds: readonly string[],
) {
  const { store } = services;
  const here = await readDestination(store, await store.scenes.require(sceneId));
  const linked = await readScenes(store, linkedIds);
  const due = (await destinationsIn(here)).filter(({ slot }) => slotIds.includes(slot.id));
  const results = await Promise.all(due.map((to) => carryInto(services, campaign, to, linked)));
  const slots = (await here.record())?.slots ?? [];
  const others = slots.filter(({ fragment }) => !due.some(({ slot }) => slot.id === fragment));
  const carryRecord = { slots: [...others, ...results.map(({ carried }) => carried)] };
  const changes = results.flatMap((it) => it.changes);

  const saved = await store.changeScene(sceneId, async (scene, { tree }) => {
    const round = await roundAwaitingCarry(store, scene);
    if (round?.id !== head) return scene;
    await tree.put({
      ...round,
      changes: [...round.changes, ...changes],
      carryRecord,
      carriedAt: head,
    });
    return withStateLabels(scene, changes);
  });
  return saved.head === head ? results.flatMap(({ unplaced }) => unplaced) : [];
}

/** The stored list lacks a proxy whose copy came after the round had closed. */
const readDestination = async (store: Store, scene: Scene) =>
  new CarryScene(store, scene, await partyListOf(store.tree(scene.id), scene));

/**
 * Gives the round at a scene's head the state that its players and the story bring from other scenes.
 * It is safe to repeat. Resolves with the entries that found their list full.
 */
export async function carryState(services: Services, scene: Scene, signal: AbortSignal) {
  const { store, slots } = services;
  const campaign = campaignOf(await serverOf(store, scene.serverId), scene.id);
  if (!campaign || !(await roundAwaitingCarry(store, scene))) return [];
  const here = await readDestination(store, scene);
  const destinations = await destinationsIn(here);
  const linkedIds =
    destinations.length > 0 ? (await linkedScenes(services, scene)).map(({ id }) => id) : [];
  const linked = await readScenes(store, linkedIds);

  const slotIds: string[] = [];
  const sourceIds: string[] = [];
  for (const to of destinations) {
    const sources = await sourcesComeFrom(to, linked);
    if (sources.length > 0 || !to.carried) slotIds.push(to.slot.id);
    sourceIds.push(...sources.map(({ from }) => from.scene.id));
  }
  if (slotIds.length === 0) return [];
  await awaitUpdates(slots, sourceIds, signal);
  if (signal.aborted) return [];
  return inCarryQueue(store, scene.serverId, () =>
    carryToRound(services, campaign, scene, slotIds, linkedIds),
  );
}
