import { type ExchangeEvent, recordEvent } from "../../pipeline/events.ts";
import type { Store } from "../../storage/store.ts";
import type { Exchange } from "../../story/exchange.ts";
import { TRACE_RETENTION, type Trace } from "../../story/trace.ts";
import { BLANK_TRACE, traceWithPrompt } from "../inspector/traces.ts";

/** A running exchange's record and prompts, which the Inspector shows and a restart goes on from. */
export class ExchangeRecorder {
  exchange: Exchange;
  /** Resolves when the latest `save` is done. */
  saved: Promise<unknown> = Promise.resolve();
  readonly #store: Store;
  readonly #key: readonly [sceneId: string, exchange: number];
  #trace: Trace;
  #savedTrace: Trace;

  static async open(store: Store, sceneId: string, id: number): Promise<ExchangeRecorder> {
    const exchange = await store.exchanges.require([sceneId, id]);
    const trace = exchange.steps.length > 0 ? await store.traces.get([sceneId, id]) : undefined;
    return new ExchangeRecorder(store, sceneId, exchange, trace ?? BLANK_TRACE);
  }

  private constructor(store: Store, sceneId: string, exchange: Exchange, trace: Trace) {
    this.exchange = exchange;
    this.#store = store;
    this.#key = [sceneId, exchange.id];
    this.#trace = trace;
    this.#savedTrace = trace;
  }

  /** `leaf` is the last message of the story as the step saw it. */
  note(event: ExchangeEvent, leaf: number): void {
    this.exchange = recordEvent(this.exchange, event);
    if (event.type !== "step" || !event.sent) return;
    this.#trace = traceWithPrompt(this.#trace, this.exchange.steps.length - 1, event.sent, leaf);
  }

  async saveReply(id: number): Promise<void> {
    this.exchange = { ...this.exchange, replies: [...this.exchange.replies, id] };
    this.save();
    await this.saved;
  }

  /** Starts saving without holding up the exchange. If that fails, `saved` rejects. */
  save(): void {
    const trace = this.#trace;
    const withTrace = async () => {
      await this.#store.traces.set(this.#key, trace);
      this.#savedTrace = trace;
    };
    this.saved = Promise.all([
      trace !== this.#savedTrace && withTrace(),
      this.#store.exchanges.set(this.#key, this.exchange),
    ]);
    this.saved.catch(() => {});
  }

  /** Saves what is left, and deletes the oldest exchange's prompts once too many are kept. */
  async close(): Promise<void> {
    const [sceneId, id] = this.#key;
    this.save();
    await this.saved;
    if (id > TRACE_RETENTION) await this.#store.traces.delete([sceneId, id - TRACE_RETENTION]);
  }
}
