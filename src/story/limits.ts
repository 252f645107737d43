import { z } from "zod";
import { countdownTo } from "../lib/countdown.ts";

export const DAY_MS = 86_400_000;

/** Days begin at midnight UTC. */
export const dayOf = (time: number): number => Math.floor(time / DAY_MS);
export const nextMidnight = (time: number): number => (dayOf(time) + 1) * DAY_MS;

/** The limits that a server has set below the host's. */
export const loweredLimitsSchema = z.object({
  serverTokens: z.number().optional(),
  playerTokens: z.number().optional(),
  startsPerMinute: z.number().optional(),
});

export type LoweredLimits = z.infer<typeof loweredLimitsSchema>;

/** A limit that is off is Infinity. */
export type LimitsInForce = Record<keyof LoweredLimits, number>;

/** What some calls to models added up to. */
const tallySchema = z.object({
  /** The prompts' tokens that did not come from the cache. */
  read: z.number(),
  /** Those of `read` that were stored in the cache, where that costs extra. */
  cacheWrites: z.number(),
  cached: z.number(),
  written: z.number(),
  /** In dollars. Absent if no provider reported any. */
  cost: z.number().optional(),
  /** How many of the requests were estimated, as their providers reported too little. */
  estimated: z.number(),
});

export type Tally = z.infer<typeof tallySchema>;

/** Stands for a scene's id, for calls that belong to no scene. */
export const NO_SCENE = "none";

const talliesByScene = z.record(z.string(), tallySchema).optional();

/** What one server took from models on one day. */
export const dayUsageSchema = z.object({
  day: z.number(),
  /** What counts toward the budgets: the tokens of the host's models, weighed as they are billed. */
  tokens: z.number(),
  /** Only in the host's own total: the dollars that count toward HOST_DAILY_COST. */
  cost: z.number().optional(),
  /** By scene: the calls to the host's models, and to the server's own. */
  host: talliesByScene,
  own: talliesByScene,
  byMember: z.record(z.string(), z.number()),
  /** Until the day ends: the tokens of members who have been erased, under a tag and not their id. */
  erased: z.record(z.string(), z.number()).optional(),
});

export type DayUsage = z.infer<typeof dayUsageSchema>;

export const limitHitSchema = z.object({
  limit: z.enum([
    "not_allowed",
    "host_tokens",
    "host_cost",
    "server_tokens",
    "player_tokens",
    "rate",
  ]),
  /** Absent when the limit holds for the whole server. */
  memberId: z.string().optional(),
  /** Absent when waiting will not lift the limit. */
  until: z.number().optional(),
});

export type LimitHit = z.infer<typeof limitHitSchema>;

export const LIMIT_CAUSES: Record<LimitHit["limit"], string> = {
  not_allowed:
    "This server may not use the host's models. A manager can give it its own with /server endpoint, or ask whoever runs this bot to list it in ALLOWED_SERVERS.",
  host_tokens: "The host's tokens for today, which all servers share, are used up.",
  host_cost: "The host's money for today, which all servers share, is used up.",
  server_tokens: "This server has used its tokens for today.",
  player_tokens: "You have used your tokens for today.",
  rate: "You have asked a lot of the cast in one minute.",
};

export function explainLimit({ limit, until }: LimitHit): string {
  const lifts = until === undefined ? "" : ` The limit lifts ${countdownTo(until)}.`;
  return LIMIT_CAUSES[limit] + lifts;
}
