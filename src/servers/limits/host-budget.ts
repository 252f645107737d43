import type { Shards } from "../../storage/session.ts";
import type { CoreServices } from "../core-services.ts";
import { chargeUsage, usageOn } from "./usage.ts";

/** The total is saved only in steps of this share of the budget, since every call adds to it. */
const SAVED_EVERY = 0.001;

const SPENT =
  "HOST_DAILY_TOKENS is used up, so your models rest until midnight UTC. Raise it and restart to go on.";

type Services = Pick<CoreServices, "store" | "log">;

/** What all servers together may use in a day. Each process keeps to its shards' share of it. */
export class HostBudget {
  readonly #services: Services;
  readonly #tokens: number;
  /** The id under which this process's total is kept among the servers' usage records. */
  readonly #account: string;
  #unsaved = { day: 0, tokens: 0 };
  #warnedOn: number | undefined;

  constructor(services: Services, tokens: number, shards: Shards) {
    this.#services = services;
    this.#tokens = (tokens * shards.ids.length) / shards.count;
    this.#account = `host-${shards.ids[0]}`;
  }

  async isSpent(day: number, overdraft: number): Promise<boolean> {
    const { store, log } = this.#services;
    const saved = await usageOn(store, this.#account, day);
    if (saved.tokens + this.#unsavedOn(day) < this.#tokens + overdraft) return false;
    if (this.#warnedOn !== day) log.warn(SPENT);
    this.#warnedOn = day;
    return true;
  }

  async chargeUsage(day: number, cost: number): Promise<void> {
    const tokens = this.#unsavedOn(day) + cost;
    const due = tokens >= this.#tokens * SAVED_EVERY;
    this.#unsaved = { day, tokens: due ? 0 : tokens };
    if (due) await chargeUsage(this.#services.store, this.#account, { day, tokens, payers: [] });
  }

  #unsavedOn(day: number): number {
    return this.#unsaved.day === day ? this.#unsaved.tokens : 0;
  }
}
