import { ModelError, type OnWait, type Usage } from "./model.ts";
import { estimateTokens } from "./tokens.ts";

/** Limits and counts what one piece of work takes from the host's models. */
export interface UsageMeter {
  /** Waits for one of the CONCURRENT_CALLS slots, and resolves with the function that frees it. */
  waitForSlot(signal: AbortSignal, onWait?: OnWait): Promise<() => void>;
  /** Throws a `ModelError` if nothing more may be spent. */
  check(): Promise<void>;
  /** Never rejects. */
  charge(tokens: number): Promise<void>;
}

const CACHED_SHARE = 0.1;

/** A call's cost in tokens. The estimates replace counts that the provider left out. */
export function tokenCostOf(usage: Usage, estimate: { prompt: number; completion: number }) {
  const prompt = usage.prompt || estimate.prompt;
  const cached = Math.min(usage.cached ?? 0, prompt);
  const completion = usage.completion || estimate.completion;
  return Math.ceil(prompt - cached + cached * CACHED_SHARE + completion);
}

/** Whether a provider is likely to bill a call that ended in this error. */
const wasBilled = (error: unknown) =>
  !(error instanceof ModelError) || error.fault === "timeout" || error.fault === "bad_response";

/**
 * Collects what one call uses, until `settle`. It is billed, unless it `failed` before any answer
 * with an error that providers do not bill.
 */
export class Charge {
  usage: Usage = {};
  answer = "";
  #billed = true;
  #leave = () => {};
  readonly #meter: UsageMeter;
  readonly #prompt: number;

  constructor(meter: UsageMeter, estimatedPrompt: number) {
    this.#meter = meter;
    this.#prompt = estimatedPrompt;
  }

  /** Takes a slot. The budget is checked after the wait, in which others may have spent it. */
  async enter(signal: AbortSignal, onWait?: OnWait): Promise<void> {
    this.#leave = await this.#meter.waitForSlot(signal, onWait);
    try {
      await this.#meter.check();
      signal.throwIfAborted();
    } catch (error) {
      this.#leave();
      throw error;
    }
  }

  /** Awaits a call that is not streamed, and settles. `textOf` is for estimating its answer. */
  async settleAfter<T extends { usage: Usage }>(call: Promise<T>, textOf = (_: T) => "") {
    try {
      const result = await call;
      this.usage = result.usage;
      this.answer = textOf(result);
      return result;
    } catch (error) {
      return this.failed(error);
    } finally {
      this.settle();
    }
  }

  failed(error: unknown): never {
    this.#billed = this.answer !== "" || wasBilled(error);
    throw error;
  }

  /** Returns at once, but keeps the slot until the cost is saved, so that the next call sees it. */
  settle(): void {
    const estimate = { prompt: this.#prompt, completion: estimateTokens(this.answer) };
    if (this.#billed) void this.#meter.charge(tokenCostOf(this.usage, estimate)).then(this.#leave);
    else this.#leave();
  }
}
