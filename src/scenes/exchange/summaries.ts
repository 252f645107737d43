import { STOPPED } from "../../pipeline/context.ts";
import { roomForHistory } from "../../pipeline/history-room.ts";
import { historyTokens } from "../../pipeline/prompt/budget.ts";
import { HISTORY_SHARES, leastToSummarise } from "../../pipeline/prompt/layout.ts";
import type { Models, Snapshot } from "../../pipeline/snapshot.ts";
import { roomToSummarise, summarise, summariserOf } from "../../pipeline/summary.ts";
import type { Tree } from "../../storage/tree.ts";
import type { ModelStep } from "../../story/exchange.ts";
import { type Message, ROOT } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import { groupByExchange } from "../../story/summaries.ts";
import type { StoryReading } from "../forgetting/reading.ts";
import type { Metrics, ModelServices } from "../ports.ts";
import { GAVE_WAY, type WorkSlot } from "./slots.ts";
import { takeSnapshot } from "./snapshot.ts";

// The summary that replaces a scene's old messages in prompts. Callers hold the scene's slot.

/** When summaries have failed for long, this many contexts' worth is still caught up on. */
const BACKLOG_CONTEXTS = 8;

/** The most exchanges that pass between two tries at a summary that keeps failing. */
const LONGEST_WAIT = 7;

const PUT_OFF = { ...STOPPED, text: "It gave way to the table, and is written later." };

async function unsummarised(tree: Tree, head: number, context: number): Promise<Message[]> {
  const summaryAt = (await tree.summarised(head))?.id ?? ROOT;
  let tokens = 0;
  const branch = await tree.branchBackTo(head, (message) => {
    tokens += historyTokens([message]);
    return message.id <= summaryAt || tokens > BACKLOG_CONTEXTS * context;
  });
  return branch.filter(({ id }) => id > summaryAt);
}

/** How many of the exchanges, from the first, fit in `tokens`. At least one. */
function countFitting(exchanges: readonly Message[][], tokens: number): number {
  let sum = 0;
  const over = exchanges.findIndex((exchange) => {
    sum += historyTokens(exchange);
    return sum > tokens;
  });
  return over === -1 ? exchanges.length : Math.max(1, over);
}

/** A failed summary costs a full prompt, so each failure in a row doubles the wait for the next. */
function withLongerWait(scene: Scene): Scene {
  const failures = scene.summaryRest?.failures ?? 0;
  const exchanges = Math.min(2 ** failures - 1, LONGEST_WAIT);
  return { ...scene, summaryRest: { failures: failures + 1, exchanges } };
}

export interface SummaryServices extends ModelServices {
  metrics: Metrics;
}

/** The scene after a try at a summary. One that was cut short is still owed, and is no failure. */
function afterSummary(scene: Scene, steps: readonly ModelStep[], { signal }: StoryReading): Scene {
  if (signal.aborted) return scene;
  const settled = { ...scene, summaryOwed: undefined };
  return steps.at(-1)?.problem ? withLongerWait(settled) : settled;
}

/**
 * Summarises old messages before the context fills, and adds the calls to the exchange's record. It
 * gives way once to a round or a command, and is then put off until another exchange would not fit.
 */
export async function summariseIfDue(
  services: SummaryServices,
  models: Models,
  scene: Scene,
  exchange: number,
  slot: WorkSlot,
) {
  const { store, forgetter } = services;
  const rest = scene.summaryRest;
  if (rest?.exchanges) {
    const summaryRest = { ...rest, exchanges: rest.exchanges - 1 };
    await store.changeScene(scene.id, (now) => ({ ...now, summaryRest }));
    return;
  }
  await forgetter.read(scene.id, slot.signal, (reading) =>
    summariseIfFull(services, models, scene, exchange, slot, reading),
  );
}

async function summariseIfFull(
  services: SummaryServices,
  models: Models,
  scene: Scene,
  exchange: number,
  slot: WorkSlot,
  reading: StoryReading,
) {
  const { store } = services;
  const measured = await measureHistory(services, models, scene);
  const { snapshot, exchanges, room, trimmed, kept } = measured;
  const old = exchanges.slice(0, -kept);
  const size = historyTokens(exchanges.flat());
  const full =
    size >= room * HISTORY_SHARES.beforeSummary &&
    historyTokens(old.flat()) >= leastToSummarise(models.context);
  const due = full || trimmed > 0;
  if (due !== !!scene.summaryOwed) {
    await store.changeScene(scene.id, (now) => ({ ...now, summaryOwed: due || undefined }));
  }
  if (!due) return;

  const longest = Math.max(...exchanges.map((it) => historyTokens(it)));
  const givesWay = trimmed === 0 && size + longest <= room;
  // A try that gives way is billed whole, so the second waits until it need not give way.
  if (givesWay && scene.summaryOwed) return;
  slot.setWork("summary", { givesWay });
  if (slot.signal.aborted) return;
  const { steps } = await writeSummary(services, models, snapshot, old, reading);
  const gaveWay = slot.signal.reason === GAVE_WAY;
  const noted = steps.map((it) =>
    gaveWay && it.problem === STOPPED ? { ...it, problem: PUT_OFF } : it,
  );
  await store.changeScene(scene.id, async (now, { exchanges }) => {
    const key = [scene.id, exchange];
    const record = await exchanges.require(key);
    await exchanges.set(key, { ...record, steps: [...record.steps, ...noted] });
    return afterSummary(now, steps, reading);
  });
}

/**
 * Writes a summary that was cut short, or dropped with deleted words, if the story does not fit a
 * prompt without it. A reply would lack that part otherwise. After a failure, `summariseIfDue` takes over.
 */
export async function summariseBeforeReply(
  services: SummaryServices,
  models: Models,
  scene: Scene,
  reading: StoryReading,
): Promise<ModelStep[]> {
  const { store, channelSync } = services;
  if (scene.summaryRest) return [];
  const tree = store.tree(scene.id);
  const { summaryAt } = await tree.get(scene.head);
  const dropped = summaryAt !== undefined && (await tree.get(summaryAt)).summary === undefined;
  if (!dropped && !scene.summaryOwed) return [];
  const measured = await measureHistory(services, models, scene);
  const { snapshot, exchanges, room, trimmed, kept } = measured;
  if (trimmed === 0 && historyTokens(exchanges.flat()) <= room) return [];

  const old =
    dropped && !scene.summaryOwed
      ? groupByExchange(exchanges.flat().filter(({ id }) => id <= summaryAt))
      : exchanges.slice(0, -kept);
  channelSync.showTyping(scene, { kind: "summary" });
  const { steps } = await writeSummary(services, models, snapshot, old, reading);
  await store.changeScene(scene.id, (now) => afterSummary(now, steps, reading));
  channelSync.showTyping(scene);
  return steps;
}

/** The exchanges that no summary covers, the room for them, and how many should stay as they are. */
export async function measureHistory(services: SummaryServices, models: Models, scene: Scene) {
  const snapshot = await takeSnapshot(services, models, scene);
  const tree = services.store.tree(scene.id);
  const exchanges = groupByExchange(await unsummarised(tree, scene.head, models.context));
  const room = roomForHistory(snapshot, models);
  const first = snapshot.history[0]?.id ?? ROOT;
  /** How many exchanges are neither summarised nor whole in the prompt. */
  const trimmed = exchanges.filter((exchange) => exchange.some(({ id }) => id < first)).length;
  const kept = countFitting(
    exchanges.slice(trimmed).toReversed(),
    room * HISTORY_SHARES.afterSummary,
  );
  return { snapshot, exchanges, room, trimmed, kept: Math.max(1, kept) };
}

/** Summarises `old`, saving after each call in case a later one fails. `covered` counts messages. */
export async function writeSummary(
  { store, ports, metrics, modelProvider }: SummaryServices,
  models: Models,
  start: Snapshot,
  old: Message[][],
  reading: StoryReading,
) {
  const written = { covered: 0, steps: [] as ModelStep[] };
  let snapshot = start;
  while (old.length > 0) {
    const room = roomToSummarise(snapshot, models);
    const history = old.splice(0, countFitting(old, room)).flat();
    const ask = () => summarise({ ...snapshot, history }, { ...ports, models, ...reading.ports });
    const model = summariserOf(snapshot, models);
    const { text, steps } = await modelProvider.turns.run(models, reading.signal, ask, model);
    written.steps.push(...steps);
    for (const step of steps) metrics.step(step);
    const last = history.at(-1);
    if (!text || !last) break;
    await store.changeScene(start.scene.id, async (scene, { tree }) => {
      if (reading.firstRevised <= last.id && reading.abandonIfOutdated()) return scene;
      await tree.amend(scene, { ...(await tree.get(last.id)), summary: text });
      return { ...scene, summaryRest: undefined };
    });
    if (reading.abandoned) break;
    written.covered += history.filter(({ kind }) => kind !== "silence").length;
    snapshot = { ...snapshot, summary: text };
  }
  return written;
}
