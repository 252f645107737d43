import type { Bill } from "../../models/model.ts";
import type { Shards } from "../../storage/session.ts";
import type { CoreServices } from "../core-services.ts";
import { changeUsage, usageOn } from "./usage.ts";

/** The totals are saved only in steps of this share of a budget, since every call adds to them. */
const SAVED_EVERY = 0.001;

/** Work that has begun may finish, until the money is overrun by this share of it. */
const COST_OVERDRAFT = 0.1;

const VARIABLES = { host_tokens: "HOST_DAILY_TOKENS", host_cost: "HOST_DAILY_COST" };

type HostLimit = keyof typeof VARIABLES;
type Services = Pick<CoreServices, "store" | "log">;

export const noCostWarning = (model: string): string =>
  `HOST_DAILY_COST is set, but the provider of ${model} reports no cost, so it does not limit that model. If you pay for that model, set HOST_DAILY_TOKENS to what you can afford.`;

/** What all servers together may use in a day. Each process keeps to its shards' share of it. */
export class HostBudget {
  readonly #services: Services;
  readonly #tokens: number;
  readonly #cost: number;
  /** The id under which this process's totals are kept among the servers' usage records. */
  readonly #account: string;
  #unsaved = { day: 0, tokens: 0, cost: 0 };
  readonly #warnedOn: Partial<Record<HostLimit, number>> = {};
  readonly #modelsWithoutCost = new Set<string>();

  constructor(services: Services, rules: { hostTokens: number; hostCost: number }, shards: Shards) {
    const share = (whole: number) => (whole * shards.ids.length) / shards.count;
    this.#services = services;
    this.#tokens = share(rules.hostTokens);
    this.#cost = share(rules.hostCost);
    this.#account = `host-${shards.ids[0]}`;
  }

  /** The budget that is used up, if any. Work that has begun has an `overdraft`, in tokens. */
  async spentLimit(day: number, overdraft: number): Promise<HostLimit | undefined> {
    const { store, log } = this.#services;
    const { tokens, cost = 0 } = await usageOn(store, this.#account, day);
    const unsaved = this.#unsavedOn(day);
    const mostCost = this.#cost * (overdraft > 0 ? 1 + COST_OVERDRAFT : 1);
    const outOfTokens = tokens + unsaved.tokens >= this.#tokens + overdraft;
    if (!outOfTokens && cost + unsaved.cost < mostCost) return undefined;

    const limit = outOfTokens ? "host_tokens" : "host_cost";
    if (this.#warnedOn[limit] !== day) {
      log.warn(
        `${VARIABLES[limit]} is used up, so your models rest until midnight UTC. Raise it and restart to go on.`,
      );
    }
    this.#warnedOn[limit] = day;
    return limit;
  }

  async charge(day: number, bill: Bill): Promise<void> {
    if (bill.reportsNoCost) this.#warnOfNoCost(bill.model);
    const unsaved = this.#unsavedOn(day);
    const tokens = unsaved.tokens + bill.tokens;
    const cost = unsaved.cost + (bill.usage.cost ?? 0);
    const due = tokens >= this.#tokens * SAVED_EVERY || cost >= this.#cost * SAVED_EVERY;
    this.#unsaved = due ? { day, tokens: 0, cost: 0 } : { day, tokens, cost };
    if (!due) return;
    await changeUsage(this.#services.store, this.#account, day, (saved) => ({
      ...saved,
      tokens: saved.tokens + tokens,
      cost: (saved.cost ?? 0) + cost,
    }));
  }

  #warnOfNoCost(model: string): void {
    if (this.#cost === Infinity || this.#modelsWithoutCost.has(model)) return;
    this.#modelsWithoutCost.add(model);
    this.#services.log.warn(noCostWarning(model));
  }

  #unsavedOn(day: number) {
    return this.#unsaved.day === day ? this.#unsaved : { tokens: 0, cost: 0 };
  }
}
