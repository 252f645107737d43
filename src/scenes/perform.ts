import { type ExchangeEvent, recorded } from "../pipeline/events.ts";
import { runExchange } from "../pipeline/exchange.ts";
import type { Exchange } from "../story/exchange.ts";
import type { NewMessage } from "../story/message.ts";
import type { Scene } from "../story/scene.ts";
import type { Backstage } from "./ports.ts";
import { takeSnapshot } from "./snapshot.ts";
import { BLANK_TRACE, saveTrace, withPrompt } from "./traces.ts";

/** The abort reason that leaves an exchange to be run again, where any other stops it for good. */
export const SHUTDOWN = new Error("Troupe is shutting down");

const OUR_FAULT = "Something went wrong in Troupe; the host's log has the details.";

/** Runs the scene's underway exchange from wherever it had got to, and saves what comes of it. */
export async function perform(backstage: Backstage, scene: Scene, signal: AbortSignal) {
  if (!scene.underway) return;
  const { store, log, tasks, followers, clock } = backstage;
  const { exchange } = scene.underway;
  let failure: string | undefined;
  try {
    const record = await store.exchanges.require([scene.id, exchange]);
    failure = await new Performance(backstage, scene, record, signal).run();
  } catch (err) {
    log.error({ err, scene: scene.id, exchange }, "An exchange failed");
    failure = OUR_FAULT;
  }
  if (signal.reason === SHUTDOWN) return;
  const after = await store.changeScene(scene.id, (now) => ({
    ...now,
    underway: failure ? { exchange, failure } : null,
  }));
  void tasks.run("send the Inspector", () => followers.notify(after, exchange, clock.now()));
}

class Performance {
  readonly #backstage: Backstage;
  readonly #scene: Scene;
  readonly #signal: AbortSignal;
  #exchange: Exchange;
  /** The message that the next reply follows. */
  #parent: number;
  #failure: string | undefined;
  #trace = BLANK_TRACE;

  constructor(backstage: Backstage, scene: Scene, exchange: Exchange, signal: AbortSignal) {
    this.#backstage = backstage;
    this.#scene = scene;
    this.#exchange = exchange;
    this.#parent = exchange.from;
    this.#signal = signal;
  }

  /** Resolves with the reason, if the Writer failed. */
  async run(): Promise<string | undefined> {
    const { store, stage, models, clock } = this.#backstage;
    const signal = this.#signal;
    const head = await store.tree(this.#scene.id).get(this.#scene.head);
    const resumed = "exchange" in head && head.exchange === this.#exchange.id;
    if (resumed && head.kind === "silence") return undefined;
    if (resumed) this.#parent = head.id;
    const turn = resumed && head.kind === "reply" ? head.turn + 1 : 0;

    // Takes down the notice of an earlier failure.
    await stage.show(this.#scene.id);
    stage.typing(this.#scene);
    const snapshot = await takeSnapshot(this.#backstage, this.#scene, this.#parent, turn > 0);
    this.#trace = (await store.traces.get([this.#scene.id, this.#exchange.id])) ?? BLANK_TRACE;
    const entry = { ...this.#exchange, turn };
    try {
      for await (const event of runExchange(snapshot, entry, { models, clock, signal })) {
        if (signal.reason === SHUTDOWN) break;
        await this.#handle(event);
      }
    } finally {
      await this.#saveRecord();
      await saveTrace(store, this.#scene.id, this.#exchange.id, this.#trace);
    }
    return this.#failure;
  }

  async #handle(event: ExchangeEvent): Promise<void> {
    const { store, stage, log } = this.#backstage;
    const scene = this.#scene;
    const exchange = this.#exchange.id;
    this.#exchange = recorded(this.#exchange, event);
    switch (event.type) {
      case "step":
        if (event.sent) {
          const step = this.#exchange.steps.length - 1;
          this.#trace = withPrompt(this.#trace, step, event.sent, this.#parent);
        }
        if (event.step.problem) {
          log.warn({ scene: scene.id, exchange, code: event.step.problem.code }, "A step failed");
        }
        return;
      case "trimmed":
        await store.changeScene(scene.id, async (now, tree) => {
          await tree.put({ ...(await tree.get(this.#parent)), horizon: event.horizon });
          return now;
        });
        return;
      case "directed":
        await this.#saveRecord();
        if (event.direction.plan.length === 0) await this.#add({ kind: "silence", exchange });
        return;
      case "writing":
        return stage.typing(scene);
      case "draft":
        if (scene.settings.stream === "live" && event.text) {
          stage.draft(scene.id, { parent: this.#parent, speaker: event.speaker, text: event.text });
        }
        return;
      case "reply":
        await this.#add({ kind: "reply", ...event.reply, exchange });
        return stage.show(scene.id);
      case "failed":
        this.#failure = event.reason;
    }
  }

  async #add(message: NewMessage): Promise<void> {
    const { store, clock } = this.#backstage;
    const scene = await store.changeScene(this.#scene.id, (now, tree) => {
      // The owner's note is spent, unless they have left another meanwhile.
      const note = now.note === this.#exchange.note ? "" : now.note;
      return tree.add({ ...now, note }, this.#parent, message, clock.now());
    });
    this.#parent = scene.head;
    this.#exchange = { ...this.#exchange, replies: [...this.#exchange.replies, scene.head] };
  }

  #saveRecord(): Promise<void> {
    return this.#backstage.store.exchanges.set([this.#scene.id, this.#exchange.id], this.#exchange);
  }
}
