import { addUsage, type Bill, type OnWait, type Usage } from "./model.ts";

/** Limits and counts what one piece of work takes from the host's models, or from a server's own. */
export interface UsageMeter {
  /** Waits for one of the CONCURRENT_CALLS slots, and resolves with the function that frees it. */
  waitForSlot(signal: AbortSignal, onWait?: OnWait): Promise<() => void>;
  /** Throws a `ModelError` if nothing more may be spent. */
  check(): Promise<void>;
  /** Never rejects. */
  charge(bill: Bill): Promise<void>;
}

/** Charges each request that one call makes, and holds the call's slot until `settle`. */
export class Charge {
  /** What the provider reported for the requests so far. */
  readonly reported: Usage = {};
  readonly #meter: UsageMeter;
  readonly #saving: Promise<void>[] = [];
  #leave = () => {};

  constructor(meter: UsageMeter) {
    this.#meter = meter;
  }

  readonly onBilled = (bill: Bill): void => {
    addUsage(this.reported, bill.reported);
    this.#saving.push(this.#meter.charge(bill));
  };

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

  /** Returns at once, but keeps the slot until the cost is saved, so that the next call sees it. */
  settle(): void {
    void Promise.all(this.#saving).then(this.#leave);
  }
}
