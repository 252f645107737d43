import { once } from "node:events";
import { LRUCache } from "lru-cache";
import { cacheLimit } from "../../lib/at-most.ts";
import { KeyedQueue } from "../../lib/queue.ts";
import { STOPPED } from "../../pipeline/context.ts";
import { roomForSummaries } from "../../pipeline/history-room.ts";
import { capOf } from "../../pipeline/prompt/layout.ts";
import type { Models, Snapshot } from "../../pipeline/snapshot.ts";
import type { CoreServices } from "../../servers/core-services.ts";
import { GAVE_WAY } from "../../servers/endpoints/turns.ts";
import { serverOf } from "../../servers/library/servers.ts";
import { mayRetry } from "../../story/chapters/retries.ts";
import type { ModelStep } from "../../story/exchange.ts";
import { ROOT } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import type { StoryReading } from "../forgetting/reading.ts";
import type { Metrics, ModelServices } from "../ports.ts";
import type { WorkSlots } from "../slots.ts";
import { takeSnapshot } from "../snapshot.ts";
import { summariesAt, summarisedUpTo } from "./contents.ts";
import { summariesWithoutMixed } from "./mixed.ts";
import { dueArc, dueChapter, neededChapter, owedChapter } from "./plan.ts";
import { CHAPTERS_CUT } from "./stretch.ts";
import { type JobResult, runJob, type SummaryJob } from "./write.ts";

/** The most chapters and arcs that one exchange or deletion sets off: enough for one cut and its arcs. */
const JOBS_IN_A_ROW = CHAPTERS_CUT + 4;

/**
 * The most that edits and deletions set off from one exchange to the next. No player's limits apply
 * to those, so one who edits an old post over and over could else spend the server's whole budget.
 */
const UNPAID_JOBS = 2 * JOBS_IN_A_ROW;

const PUT_OFF = { ...STOPPED, text: "It gave way to the table, and is written later." };

interface Services extends CoreServices, ModelServices {
  metrics: Metrics;
  slots: WorkSlots;
}

/** Why a scene's summaries are looked at. Only an exchange can make a new chapter due. */
interface Cause {
  exchange?: number;
  payers?: readonly string[] | undefined;
}

const isPaidFor = ({ exchange, payers }: Cause) => exchange !== undefined || payers !== undefined;

/** A scene's work in the background. */
interface BackgroundRun {
  stop: AbortController;
  job?: SummaryJob | undefined;
  /** A further cause, which came while it ran. */
  again?: Cause;
}

type Plan = () => Promise<SummaryJob | undefined>;

/**
 * Has chapters and arcs written, one at a time in each scene. That takes no slot, so a reply waits
 * only if it would otherwise lack part of the story.
 */
export class ChapterWriter {
  readonly #services: Services;
  /** By scene. A job gets its turn at the model before it joins, or it could deadlock with a reply. */
  readonly #jobs = new KeyedQueue();
  readonly #inBackground = new Map<string, BackgroundRun>();
  /** By scene: how many of its `UNPAID_JOBS` have been used. */
  readonly #unpaid = new LRUCache<string, number>(cacheLimit(10_000));

  constructor(services: Services) {
    this.#services = services;
  }

  /**
   * Once gone words have been removed, the chapters that they were in are pending. Those of another
   * branch are written when the story goes back to it. A switch of `knowledge` may have some cut anew.
   */
  sceneChanged(scene: Scene, before: Scene): void {
    const wentBack = scene.head !== before.head && scene.head <= before.lastMessage;
    const switched = scene.settings.knowledge !== before.settings.knowledge;
    if (wentBack || switched || (before.gone && !scene.gone)) this.catchUp(scene.id);
  }

  /** Writes, in the background, whatever a scene's active branch is due. */
  catchUp(sceneId: string, cause: Cause = {}): void {
    const { tasks, slots } = this.#services;
    if (isPaidFor(cause)) this.#unpaid.delete(sceneId);
    const running = this.#inBackground.get(sceneId);
    if (running) {
      running.again = { ...running.again, ...cause };
      return;
    }
    const run: BackgroundRun = { stop: new AbortController() };
    this.#inBackground.set(sceneId, run);
    const work = async (interrupted: AbortSignal) => {
      const signal = AbortSignal.any([interrupted, run.stop.signal]);
      await this.#catchUp(sceneId, cause, signal, run);
      // An erasure may have interrupted it, and its member must not be charged afterwards.
      if (interrupted.aborted) run.again &&= {};
    };
    void tasks.run("write a chapter", () =>
      slots.runUntilInterrupted(sceneId, work).finally(() => {
        this.#inBackground.delete(sceneId);
        if (run.again) this.catchUp(sceneId, run.again);
      }),
    );
  }

  /**
   * For an exchange whose history no longer fits, within its turn. `summarised` says that a chapter now
   * takes in the start of that history. `onWait` is called if there is anything to wait for.
   */
  async makeRoom(snapshot: Snapshot, models: Models, reading: StoryReading, onWait: () => void) {
    const { store } = this.#services;
    const { id: sceneId } = snapshot.scene;
    const tree = store.tree(sceneId);
    const [first, leaf] = [snapshot.history[0]?.id ?? ROOT, snapshot.recent.at(-1)?.id ?? ROOT];
    const isSummarised = async () => (await summarisedUpTo(tree, leaf)) >= first;
    const retries = async () => mayRetry(await store.scenes.require(sceneId));
    const chapter: Plan = async () =>
      (await isSummarised()) ? undefined : neededChapter(tree, snapshot, models, await retries());
    // Background work gives way to replies, so on a busy model server this is an arc's only chance.
    const arc: Plan = async () =>
      (await retries())
        ? dueArc(await summariesAt(tree, leaf), capOf("summary", models), models, snapshot)
        : undefined;

    const steps: ModelStep[] = [];
    for (const plan of [chapter, arc]) {
      if (reading.signal.aborted || !(await plan())) break;
      onWait();
      const { job, stop } = this.#inBackground.get(sceneId) ?? {};
      // The reply would queue behind the background job, so one that it does not need is stopped.
      if (job && (job.kind === "arc" || job.last < first)) stop?.abort(GAVE_WAY);
      steps.push(...((await this.#run(plan, models, reading))?.steps ?? []));
    }
    return { steps, summarised: await isSummarised() };
  }

  /** Writes the chapter that `plan` chooses, for the owner. Undefined if it chooses none. */
  async writeFor(
    scene: Scene,
    askerId: string,
    plan: (models: Models) => ReturnType<Plan>,
  ): Promise<JobResult | undefined> {
    const { modelProvider, slots, forgetter } = this.#services;
    const models = await modelProvider.modelsFor(scene.serverId, [askerId], scene);
    const model = await this.#summariser(scene.id, models);
    const result = await slots.runUntilInterrupted(scene.id, (signal) =>
      forgetter.read(scene.id, signal, async (reading) => {
        await models.learn(reading.signal);
        if (!(await plan(models))) return undefined;
        await modelProvider.limits.admitRequest(scene.serverId, askerId);
        const write = () => this.#run(() => plan(models), models, reading);
        return modelProvider.turns.run(models, reading.signal, write, model);
      }),
    );
    if (result?.outcome === "written") this.catchUp(scene.id, { payers: [askerId] });
    return result;
  }

  async #catchUp(sceneId: string, cause: Cause, signal: AbortSignal, run: BackgroundRun) {
    const { store, modelProvider, forgetter } = this.#services;
    const scene = await store.scenes.get(sceneId);
    if (scene?.status !== "playing" || signal.aborted) return;
    const models = await modelProvider.modelsFor(scene.serverId, cause.payers, scene);
    const model = await this.#summariser(sceneId, models);
    const plan: Plan = async () => {
      run.job = await this.#nextJob(sceneId, models, cause.exchange !== undefined);
      return run.job;
    };
    const writeInTurn = (turn: AbortSignal) =>
      forgetter.read(sceneId, turn, async (reading) => {
        await models.learn(reading.signal);
        // Planned again, since the story may have gone on while this waited for its turn.
        const result = await this.#run(plan, models, reading);
        if (result) await this.#record(sceneId, cause, result.steps, turn);
        return result;
      });

    for (let count = 0; count < JOBS_IN_A_ROW && (await plan()); count++) {
      if (!isPaidFor(cause) && !this.#takeUnpaidJob(sceneId)) return;
      const result = await modelProvider.turns.runGivingWay(models, signal, writeInTurn, model);
      if (result?.outcome !== "written") return;
    }
  }

  #takeUnpaidJob(sceneId: string): boolean {
    const used = this.#unpaid.get(sceneId) ?? 0;
    this.#unpaid.set(sceneId, used + 1);
    return used < UNPAID_JOBS;
  }

  /** A new chapter comes first, then pending ones that have not been tried, then arcs and retries. */
  async #nextJob(sceneId: string, models: Models, afterExchange: boolean) {
    const { store } = this.#services;
    const scene = await store.scenes.get(sceneId);
    if (scene?.status !== "playing") return undefined;
    const tree = store.tree(sceneId);
    const summaries = await summariesWithoutMixed(store, scene);
    if (!afterExchange && summaries.length === 0) return undefined;
    const snapshot = await takeSnapshot(this.#services, models, scene);
    const due = afterExchange ? await dueChapter(tree, snapshot, models) : undefined;
    const arc = dueArc(summaries, roomForSummaries(snapshot, models), models, snapshot);
    const failed = owedChapter(summaries, true, snapshot);
    // They take turns, so that one which the model always refuses does not keep the other waiting.
    const retry = scene.summaryRetry?.lastFailed === "arc" ? (failed ?? arc) : (arc ?? failed);
    if (!retry && scene.summaryRetry) await this.#endRetries(scene);
    return due ?? owedChapter(summaries, false, snapshot) ?? (mayRetry(scene) ? retry : undefined);
  }

  /** Takes down the notice of a failure, unless there has been another since `scene` was read. */
  #endRetries({ id, summaryRetry }: Scene) {
    return this.#services.store.changeScene(id, (now) =>
      now.summaryRetry?.failures === summaryRetry?.failures
        ? { ...now, summaryRetry: undefined }
        : now,
    );
  }

  async #summariser(sceneId: string, models: Models) {
    const { store } = this.#services;
    const { settings } = await serverOf(store, (await store.scenes.require(sceneId)).serverId);
    return settings.agent ? models.agent : models.writer;
  }

  /** Plans and runs a job, once the scene's earlier ones are done. An abort ends that wait. */
  async #run(plan: Plan, models: Models, reading: StoryReading): Promise<JobResult | undefined> {
    const { store, clock, metrics } = this.#services;
    const { sceneId, signal } = reading;
    let begun = false;
    const running = this.#jobs.run(sceneId, async () => {
      begun = true;
      const job = signal.aborted ? undefined : await plan();
      if (!job) return undefined;
      const model = await this.#summariser(sceneId, models);
      const by = { sceneId, model, capacity: models, clock, ...reading.ports };
      const result = await runJob(store, job, by);
      for (const step of result.steps) metrics.step(step);
      if (result.outcome === "dropped") reading.abandonIfOutdated();
      return result;
    });
    await Promise.race([running, signal.aborted || once(signal, "abort")]);
    return begun ? running : undefined;
  }

  /** Adds calls to the record of the exchange that they followed, for the Inspector. */
  async #record(sceneId: string, cause: Cause, steps: ModelStep[], signal: AbortSignal) {
    const gaveWay = signal.reason === GAVE_WAY;
    if (signal.aborted && !gaveWay) return;
    const noted = steps.map((it) => (it.problem === STOPPED ? { ...it, problem: PUT_OFF } : it));
    await this.#services.store.changeScene(sceneId, async (scene, { exchanges }) => {
      const id = cause.exchange ?? scene.lastExchange;
      const record = await exchanges.get([sceneId, id]);
      // A running exchange saves its record from memory.
      if (record && scene.underway?.exchange !== id) {
        await exchanges.set([sceneId, id], { ...record, steps: [...record.steps, ...noted] });
      }
      return scene;
    });
  }
}
