import { DefaultRestOptions, type RESTOptions } from "discord.js";
import type { Clock } from "../lib/clock.ts";

const SECOND = 1000;

/** The share of the limit that can go to extras. The rest is kept for bursts of posts. */
const SPARE = 0.7;

/**
 * Keeps all of a process's requests within Discord's global limit. discord.js counts each of its
 * clients apart, in seconds of its own that can straddle Discord's. Here a request holds its place
 * until a second after its answer, so no second can have too many, however long each took to arrive.
 */
export class Traffic {
  readonly #perSecond: number;
  readonly #clock: Clock;
  readonly #applicationId: () => string | undefined;
  #underway = 0;
  /** When the last second's requests were answered, oldest first. */
  #answered: number[] = [];
  readonly #waiting: (() => void)[] = [];
  #watching = false;

  constructor(perSecond: number, clock: Clock, applicationId: () => string | undefined) {
    this.#perSecond = perSecond;
    this.#clock = clock;
    this.#applicationId = applicationId;
  }

  /** Whether a request that the story can do without may be made now. */
  get hasRoom(): boolean {
    return this.#count() + this.#waiting.length < this.#perSecond * SPARE;
  }

  async room(): Promise<void> {
    while (!this.hasRoom) await new Promise<void>((wake) => this.#clock.after(SECOND / 10, wake));
  }

  readonly makeRequest: RESTOptions["makeRequest"] = async (url, init) => {
    if (this.#answersInteraction(url)) return DefaultRestOptions.makeRequest(url, init);
    await new Promise<void>((enter) => {
      this.#waiting.push(enter);
      this.#letIn();
    });
    // discord.js's time limit began before the wait. Failing for that would only lengthen the line.
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), DefaultRestOptions.timeout);
    try {
      return await DefaultRestOptions.makeRequest(url, { ...init, signal: patience.signal });
    } finally {
      clearTimeout(timer);
      this.#underway--;
      this.#answered.push(this.#clock.now());
      this.#letIn();
    }
  };

  /** Discord does not count these. */
  #answersInteraction(url: string): boolean {
    return url.includes("/interactions/") || url.includes(`/webhooks/${this.#applicationId()}/`);
  }

  #count(): number {
    const now = this.#clock.now();
    // A time in the future means that the clock has been set back.
    this.#answered = this.#answered.filter((at) => at <= now && now - at <= SECOND);
    return this.#underway + this.#answered.length;
  }

  #letIn(): void {
    for (const enter of this.#waiting.splice(0, this.#perSecond - this.#count())) {
      this.#underway++;
      enter();
    }
    const [oldest] = this.#answered;
    if (this.#waiting.length === 0 || oldest === undefined || this.#watching) return;
    this.#watching = true;
    this.#clock.after(oldest + SECOND + 1 - this.#clock.now(), () => {
      this.#watching = false;
      this.#letIn();
    });
  }
}
