import { LRUCache } from "lru-cache";
import { cacheLimit } from "../../lib/at-most.ts";
import { Refusal } from "../../lib/refusal.ts";
import type { UsageMeter } from "../../models/meter.ts";
import { ModelError } from "../../models/model.ts";
import type { Shards } from "../../storage/session.ts";
import type { ModelRole } from "../../story/endpoints.ts";
import {
  dayOf,
  explainLimit,
  LIMIT_CAUSES,
  type LimitHit,
  type LimitsInForce,
  NO_SCENE,
  nextMidnight,
} from "../../story/limits.ts";
import type { Server } from "../../story/server.ts";
import type { CoreServices } from "../core-services.ts";
import { serverOf } from "../library/servers.ts";
import {
  AllowedServers,
  type AllowedServersSetting,
  type IsHostsServer,
} from "./allowed-servers.ts";
import { FairSemaphore } from "./fair-semaphore.ts";
import { HostBudget } from "./host-budget.ts";
import { withBill } from "./tallies.ts";
import { changeUsage, spentBy, usageOn, withTokens } from "./usage.ts";

export interface LimitRules {
  allowedServers: AllowedServersSetting;
  /** The tokens that all servers together may use in a day. */
  hostTokens: number;
  /** The dollars that all servers together may spend in a day. */
  hostCost: number;
  ceilings: LimitsInForce;
  callsAtOnce: number;
}

export interface LimitServices extends CoreServices {
  isHostsServer: IsHostsServer;
}

/** The meters for one piece of work. That for a server's own models only counts. */
export type Meters = Record<"host" | "own", UsageMeter>;

const MINUTE_MS = 60_000;

/** Work that has begun may finish, until a budget is overrun by this many full prompts. */
const OVERDRAFT_CONTEXTS = 20;

/** Enforces the daily budgets, each player's starts per minute, and the calls at once. */
export class Limits {
  readonly rules: LimitRules;
  readonly allowedServers: AllowedServers;
  readonly #services: CoreServices;
  readonly #overdraft: number;
  readonly #slots: FairSemaphore;
  readonly #hostBudget: HostBudget;
  /** By server and member: how many starts they made in the minute that began with their first. */
  readonly #starts = new LRUCache<string, { until: number; count: number }>(cacheLimit(100_000));

  constructor(services: LimitServices, rules: LimitRules, context: number, shards: Shards) {
    this.rules = rules;
    this.allowedServers = new AllowedServers(
      services,
      rules.allowedServers,
      services.isHostsServer,
    );
    this.#services = services;
    this.#overdraft = OVERDRAFT_CONTEXTS * context;
    this.#slots = new FairSemaphore(rules.callsAtOnce);
    this.#hostBudget = new HostBudget(services, rules, shards);
  }

  allowanceOf({ limits = {} }: Server): LimitsInForce {
    const least = (name: keyof LimitsInForce) =>
      Math.min(this.rules.ceilings[name], limits[name] ?? Infinity);
    return {
      serverTokens: least("serverTokens"),
      playerTokens: least("playerTokens"),
      startsPerMinute: least("startsPerMinute"),
    };
  }

  /** The limit, if any, that keeps a member from starting work for the role's model. */
  async hitBy(serverId: string, memberId: string | undefined, role: ModelRole = "writer") {
    const server = await serverOf(this.#services.store, serverId);
    const spent = server.endpoints?.[role] ? undefined : await this.#budgetHit(server, memberId);
    return spent ?? (memberId === undefined ? undefined : this.#rateHit(server, memberId));
  }

  /** Counts a start if any one of the members may make it. If none may, returns why each may not. */
  async admit(serverId: string, memberIds: readonly string[], role?: ModelRole) {
    const hits = await Promise.all(memberIds.map((id) => this.hitBy(serverId, id, role)));
    if (hits.every((hit) => hit !== undefined)) return hits;
    for (const id of memberIds) this.#minuteOf(serverId, id).count++;
    return [];
  }

  /** Like `admit`, for something that one person asked for: it throws a `Refusal`. */
  async admitRequest(serverId: string, memberId: string, role?: ModelRole): Promise<void> {
    const [hit] = await this.admit(serverId, [memberId], role);
    if (hit) throw new Refusal(explainLimit(hit));
  }

  /** `admitRequest`, for work that can do without a model, and so goes on when a budget is spent. */
  async admitFreeRequest(serverId: string, memberId: string): Promise<void> {
    const hit = this.#rateHit(await serverOf(this.#services.store, serverId), memberId);
    if (hit) throw new Refusal(explainLimit(hit));
    this.#minuteOf(serverId, memberId).count++;
  }

  /** The host's meter refuses every call if no payer had budget left at the start. */
  async metersFor(server: Server, payers: readonly string[], sceneId = NO_SCENE): Promise<Meters> {
    const { store, clock, tasks } = this.#services;
    const atStart = await Promise.all(
      (payers.length > 0 ? payers : [undefined]).map((id) => this.#budgetHit(server, id)),
    );
    const hitAtStart = atStart.includes(undefined) ? undefined : atStart[0];
    const host: UsageMeter = {
      waitForSlot: (signal, onWait) => this.#slots.take(server.id, signal, onWait),
      check: async () => {
        const hit = hitAtStart ?? (await this.#budgetHit(server, undefined, this.#overdraft));
        if (!hit) return;
        const lifts = hit.until === undefined ? "" : " The limit lifts at midnight UTC.";
        throw new ModelError("no_credit", LIMIT_CAUSES[hit.limit] + lifts);
      },
      charge: (bill) =>
        tasks.run("record usage", async () => {
          const day = dayOf(clock.now());
          await Promise.all([
            changeUsage(store, server.id, day, (usage) =>
              withTokens(withBill(usage, "host", sceneId, bill), bill.tokens, payers),
            ),
            this.#hostBudget.charge(day, bill),
          ]);
        }),
    };
    const own: UsageMeter = {
      waitForSlot: async () => () => {},
      check: async () => {},
      charge: (bill) =>
        tasks.run("record usage", () =>
          changeUsage(store, server.id, dayOf(clock.now()), (usage) =>
            withBill(usage, "own", sceneId, bill),
          ),
        ),
    };
    return { host, own };
  }

  async #budgetHit(
    server: Server,
    memberId?: string,
    overdraft = 0,
  ): Promise<LimitHit | undefined> {
    await this.allowedServers.refresh(server);
    if (!this.allowedServers.has(server)) return { limit: "not_allowed" };
    const now = this.#services.clock.now();
    const usage = await usageOn(this.#services.store, server.id, dayOf(now));
    const { serverTokens, playerTokens } = this.allowanceOf(server);
    const until = nextMidnight(now);
    if (usage.tokens >= serverTokens + overdraft) return { limit: "server_tokens", until };
    const limit = await this.#hostBudget.spentLimit(dayOf(now), overdraft);
    if (limit) return { limit, until };
    const over = memberId !== undefined && spentBy(usage, memberId) >= playerTokens;
    return over ? { limit: "player_tokens", memberId, until } : undefined;
  }

  #rateHit(server: Server, memberId: string): LimitHit | undefined {
    const { count, until } = this.#minuteOf(server.id, memberId);
    const over = count >= this.allowanceOf(server).startsPerMinute;
    return over ? { limit: "rate", memberId, until } : undefined;
  }

  #minuteOf(serverId: string, memberId: string) {
    const key = `${serverId}/${memberId}`;
    const now = this.#services.clock.now();
    const last = this.#starts.get(key);
    if (last && last.count > 0 && last.until > now) return last;
    const minute = { until: now + MINUTE_MS, count: 0 };
    this.#starts.set(key, minute);
    return minute;
  }
}
