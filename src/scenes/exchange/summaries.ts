import { Refusal } from "../../lib/refusal.ts";
import { roomForHistory } from "../../pipeline/history-room.ts";
import { tokensOf } from "../../pipeline/prompt/budget.ts";
import type { Snapshot } from "../../pipeline/snapshot.ts";
import { roomToSummarise, summarise } from "../../pipeline/summary.ts";
import type { Tree } from "../../storage/tree.ts";
import type { Step } from "../../story/exchange.ts";
import { type Message, ROOT } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import { byExchange } from "../../story/summaries.ts";
import { assertOpen } from "../lifecycle.ts";
import type { Playhouse } from "../playhouse.ts";
import { type Equipped, equip } from "../ports.ts";
import { summaryOn, takeSnapshot } from "./snapshot.ts";

/** Shares of the room for history: how full it may get, and how much stays word for word. */
const FULL = 0.8;
const KEPT = 0.3;

/** When summaries have failed for long, this many contexts' worth is still caught up on. */
const BACKLOG_CONTEXTS = 8;

/** The most exchanges that pass between two tries at a summary that keeps failing. */
const LONGEST_REST = 7;

interface Outcome {
  /** How many messages the summary has taken in. */
  covered: number;
  steps: Step[];
}

async function uncovered(tree: Tree, head: number, context: number): Promise<Message[]> {
  const { summaryAt = ROOT } = await tree.get(head);
  let tokens = 0;
  const branch = await tree.tail(head, (message) => {
    tokens += tokensOf([message]);
    return message.id <= summaryAt || tokens > BACKLOG_CONTEXTS * context;
  });
  return branch.filter(({ id }) => id > summaryAt);
}

/** How many of the exchanges, from the first, fit in `tokens`. At least one. */
function fitting(exchanges: readonly Message[][], tokens: number): number {
  let sum = 0;
  const over = exchanges.findIndex((exchange) => {
    sum += tokensOf(exchange);
    return sum > tokens;
  });
  return over === -1 ? exchanges.length : Math.max(1, over);
}

/** Summarises as much as one call holds at a time. What is saved stays, should a later call fail. */
async function cover(backstage: Equipped, start: Snapshot, old: Message[][], signal: AbortSignal) {
  const { store, models, clock } = backstage;
  const outcome: Outcome = { covered: 0, steps: [] };
  let snapshot = start;
  while (old.length > 0) {
    const room = roomToSummarise(snapshot, models);
    const history = old.splice(0, fitting(old, room)).flat();
    const { text, steps } = await summarise({ ...snapshot, history }, { models, clock, signal });
    outcome.steps.push(...steps);
    for (const step of steps) backstage.meter.step(step);
    const last = history.at(-1);
    if (!text || !last) break;
    await store.changeScene(start.scene.id, async (scene, tree) => {
      await tree.amend(scene, { ...(await tree.get(last.id)), summary: text });
      return { ...scene, summaryRest: undefined };
    });
    outcome.covered += history.filter(({ kind }) => kind !== "silence").length;
    snapshot = { ...snapshot, summary: text };
  }
  return outcome;
}

async function survey(backstage: Equipped, scene: Scene) {
  const { context } = backstage.models;
  const snapshot = await takeSnapshot(backstage, scene, scene.head);
  const exchanges = byExchange(
    await uncovered(backstage.store.tree(scene.id), scene.head, context),
  );
  const room = roomForHistory(snapshot, backstage.models);
  const first = snapshot.history[0]?.id ?? ROOT;
  /** How many exchanges are neither summarised nor whole in the prompt. */
  const trimmed = exchanges.filter((exchange) => exchange.some(({ id }) => id < first)).length;
  const kept = fitting(exchanges.slice(trimmed).toReversed(), room * KEPT);
  return { snapshot, exchanges, room, trimmed, kept: Math.max(1, kept) };
}

/** A failed summary costs a full prompt, so each failure in a row doubles the wait for the next. */
function resting(scene: Scene): Scene {
  const failures = scene.summaryRest?.failures ?? 0;
  const exchanges = Math.min(2 ** failures - 1, LONGEST_REST);
  return { ...scene, summaryRest: { failures: failures + 1, exchanges } };
}

/** Summarises old messages before the context fills, and adds the calls to the exchange's record. */
export async function compressIfDue(
  backstage: Equipped,
  scene: Scene,
  exchange: number,
  signal: AbortSignal,
) {
  const { store, models } = backstage;
  const rest = scene.summaryRest;
  if (rest?.exchanges) {
    const summaryRest = { ...rest, exchanges: rest.exchanges - 1 };
    await store.changeScene(scene.id, (now) => ({ ...now, summaryRest }));
    return;
  }
  const { snapshot, exchanges, room, trimmed, kept } = await survey(backstage, scene);
  const old = exchanges.slice(0, -kept);
  // Where sheets leave little room, small summaries would cost a call and the cache every time.
  const full =
    tokensOf(exchanges.flat()) >= room * FULL && tokensOf(old.flat()) >= models.context / 8;
  if (!full && trimmed === 0) return;

  const { steps } = await cover(backstage, snapshot, old, signal);
  if (steps.at(-1)?.problem && !signal.aborted) await store.changeScene(scene.id, resting);
  const record = await store.exchanges.require([scene.id, exchange]);
  await store.exchanges.set([scene.id, exchange], {
    ...record,
    steps: [...record.steps, ...steps],
  });
}

/** Summarises all but the last two exchanges, now. */
export function compress(house: Playhouse, sceneId: string, askerId: string): Promise<Outcome> {
  return house.exchanges.occupy(sceneId, async (scene, signal) => {
    assertOpen(scene);
    const equipped = await equip(house, scene, [askerId]);
    await equipped.models.learn(signal);
    const { snapshot, exchanges, kept } = await survey(equipped, scene);
    const old = exchanges.slice(0, -Math.min(kept, 2));
    if (old.length === 0) {
      throw new Refusal(
        "There is nothing to compress yet: the last two exchanges always stay as they are. Play on first.",
      );
    }
    await house.limits.admitRequest(scene.serverId, askerId);
    return cover(equipped, snapshot, old, signal);
  });
}

/** `at` is the message whose summary the owner was shown. */
export function editSummary(
  { exchanges }: Playhouse,
  sceneId: string,
  at: number,
  summary: string,
) {
  return exchanges.between(sceneId, async (scene, tree) => {
    assertOpen(scene);
    if (!summary) {
      throw new Refusal(
        "Summary: it cannot be empty, since it is all the cast remembers of that time.",
      );
    }
    if ((await summaryOn(tree, scene.head))?.id !== at) {
      throw new Refusal("The summary has changed since you opened it. Run `/scene summary` again.");
    }
    await tree.put({ ...(await tree.get(at)), summary });
    return scene;
  });
}
