import type { Clock } from "../../lib/clock.ts";
import type { ServerQueue } from "../../models/http/server-queue.ts";
import type { ChatModel, OnWait } from "../../models/model.ts";
import type { Models } from "../../pipeline/snapshot.ts";
import { FairSemaphore } from "../limits/fair-semaphore.ts";

/** How long work keeps its turn while it waits for something that is no model. */
const LONGEST_PAUSE_MS = 8000;

/** The abort reason of background work whose model is wanted for something that people wait for. */
export const GAVE_WAY = new Error("The model is wanted for something more urgent");

/** The model servers that one piece of work may call, such as an exchange or a recap. */
interface TurnNeeds {
  serverId: string;
  /** The queues of the host's model servers, and of those that the Discord server chose. */
  host: readonly ServerQueue[];
  own: readonly ServerQueue[];
  /** Whether any role, the Judge included, has an endpoint that the Discord server chose. */
  usesOwn: boolean;
  onWait?: OnWait;
}

/** Lets one piece of work in at a time. */
class Line extends FairSemaphore {
  readonly rank: number;
  /** The model server that it is for. The line that all the host's models share has none. */
  readonly queue: ServerQueue | undefined;
  /** The background work that is in the line or at its head. */
  readonly #background = new Set<AbortController>();
  /** How many other pieces of work are waiting in it. */
  #urgent = 0;

  constructor(rank: number, queue?: ServerQueue) {
    super(1);
    this.rank = rank;
    this.queue = queue;
  }

  /** Waits for the head of the line. Work that passes `givesWay` is aborted for any that does not. */
  async join({ serverId, onWait }: TurnNeeds, signal: AbortSignal, givesWay?: AbortController) {
    if (givesWay) this.#background.add(givesWay);
    else this.#urgent++;
    if (this.#urgent > 0) for (const it of this.#background) it.abort(GAVE_WAY);
    const end = await this.take(serverId, signal, onWait).catch(() => undefined);
    if (!givesWay) this.#urgent--;
    const leave = () => {
      if (givesWay) this.#background.delete(givesWay);
      end?.();
    };
    if (end) return leave;
    leave();
    return undefined;
  }
}

/** What running work has of a model server: the head of its line, or its use. */
interface Hold {
  kind: "line" | "use";
  queue: ServerQueue | undefined;
  end(): void;
}

const isLine = ({ kind }: Hold) => kind === "line";

const serves = (queue: ServerQueue | undefined, model: ChatModel) =>
  !queue || queue === model.queue;

function endHolds(holds: Set<Hold>, which: (hold: Hold) => boolean): void {
  for (const hold of [...holds].filter(which)) {
    holds.delete(hold);
    hold.end();
  }
}

/**
 * Keeps the calls of one piece of work together where a model answers one call at a time, since
 * another scene's call between two of them would cost the cached prompt.
 *
 * It cannot deadlock: work joins all its lines, in order of rank, before its first call, and a call
 * that holds a slot never waits for a turn.
 */
export class Turns {
  /** Under `CONCURRENT_CALLS=1`, all the host's models are as one slot. */
  readonly #hostLine: Line | undefined;
  readonly #lines = new WeakMap<ServerQueue, Line>();
  readonly #needs = new WeakMap<Models, TurnNeeds>();
  readonly #running = new WeakMap<Models, Set<Hold>>();
  readonly #clock: Clock;
  #ranks = 0;

  constructor(callsAtOnce: number, clock: Clock) {
    this.#hostLine = callsAtOnce === 1 ? new Line(this.#ranks++) : undefined;
    this.#clock = clock;
  }

  /** Each piece of work gets `Models` of its own, so they stand for it here. */
  register(models: Models, needs: TurnNeeds): void {
    this.#needs.set(models, needs);
  }

  /**
   * Runs `work` in its turn, or within the turn that the same `models` already have. An abort ends
   * the wait and runs it at once, so that it ends in the way that it does for any other abort. Work
   * that calls `only` one of the models leaves the others' servers alone.
   */
  run<T>(models: Models, signal: AbortSignal, work: () => Promise<T>, only?: ChatModel) {
    return this.#run(models, signal, work, only);
  }

  /** `run`, for background work. Its signal is aborted as soon as other work would wait for it. */
  runGivingWay<T>(
    models: Models,
    caller: AbortSignal,
    work: (signal: AbortSignal) => Promise<T>,
    only: ChatModel,
  ): Promise<T> {
    const givesWay = new AbortController();
    const signal = AbortSignal.any([caller, givesWay.signal]);
    return this.#run(models, signal, () => work(signal), only, givesWay);
  }

  async #run<T>(
    models: Models,
    signal: AbortSignal,
    work: () => Promise<T>,
    only?: ChatModel,
    givesWay?: AbortController,
  ): Promise<T> {
    const needs = this.#needs.get(models);
    if (!needs || this.#running.has(models)) return work();
    const isNeeded = (queue?: ServerQueue) => !only || serves(queue, only);
    const holds = new Set<Hold>();
    this.#running.set(models, holds);
    // This keeps warming away between the work's calls, on a server with several slots too.
    for (const queue of [...needs.host, ...needs.own].filter(isNeeded))
      holds.add({ kind: "use", queue, end: queue.use() });
    try {
      for (const line of this.#linesFor(needs).filter(({ queue }) => isNeeded(queue))) {
        const end = await line.join(needs, signal, givesWay);
        if (!end) break;
        holds.add({ kind: "line", queue: line.queue, end });
        needs.onWait?.("slow");
      }
      return await work();
    } finally {
      this.#running.delete(models);
      endHolds(holds, () => true);
    }
  }

  /** The rest of the work calls only `model`, so other scenes may have the other models' servers. */
  keepOnlyFor(models: Models, model: ChatModel): void {
    const holds = this.#running.get(models);
    if (holds) endHolds(holds, ({ queue }) => !serves(queue, model));
  }

  /**
   * Awaits something that is no model, such as Discord. If that is slow, the work gives up its turn
   * for good, so that one channel cannot hold up every scene.
   */
  async keepBriefly(models: Models, waiting: Promise<void>): Promise<void> {
    const holds = this.#running.get(models);
    if (!holds || ![...holds].some(isLine)) return waiting;
    await waiting.finally(this.#clock.after(LONGEST_PAUSE_MS, () => endHolds(holds, isLine)));
  }

  #linesFor({ host, own, usesOwn }: TurnNeeds): Line[] {
    // A slow endpoint of one Discord server's must not hold up the host's models for all the others.
    if (!usesOwn && this.#hostLine) return [this.#hostLine];
    return [...new Set(usesOwn ? own : host)]
      .filter(({ hasOneSlot }) => hasOneSlot)
      .map((queue) => this.#lineOf(queue))
      .sort((a, b) => a.rank - b.rank);
  }

  #lineOf(queue: ServerQueue): Line {
    const line = this.#lines.get(queue) ?? new Line(this.#ranks++, queue);
    this.#lines.set(queue, line);
    return line;
  }
}
