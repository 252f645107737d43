import { clip } from "../lib/text.ts";
import { isGreeting, type Reply, ROOT } from "./message.ts";
import type { Scene } from "./scene.ts";
import { commonWitnesses } from "./witnesses.ts";

/** The least time in which someone can read the start of a reply and send `/x`. */
export const READING_MS = 5000;

/** How many exchanges are steered away after an X-card, and how much of the reply they are told. */
const STEERED_EXCHANGES = 3;
const AVOIDED_LENGTH = 300;

/** The last two things that the cast has put before the table. */
export interface LatestReplies {
  /** The newest exchange's replies. None if it was stopped before it had any. */
  newest: Reply[];
  /** When their first words were shown. Undefined if they never were. */
  shownAt: number | undefined;
  /** The take that they replace, or else the replies of the exchange before. */
  previous: Reply[];
  /** Somebody answered `previous` or asked for another take, so it has been read. */
  reactedTo: boolean;
}

/**
 * The replies that a bare `/x` is about: the last that the table could have read. A greeting cannot
 * be written again, so it is taken to be meant only if no later reply has been seen.
 */
export function meantByXCard(latest: LatestReplies, now: number): Reply[] {
  const { newest, shownAt, previous, reactedTo } = latest;
  const [first] = previous;
  if (!first) return newest;
  if (shownAt === undefined) return previous;
  const isRead = (since: number) => now - since >= READING_MS;
  if (isRead(shownAt) || isGreeting(first)) return newest;
  return reactedTo || isRead(first.shownAt ?? first.at) ? previous : newest;
}

/** The steering after an X-card. With no reply to go by, an earlier card's note stands. */
export const steeringFrom = ({ steering }: Scene, meant: readonly Reply[], at = ROOT) => ({
  avoid: clip(meant.map(({ text }) => text).join(" "), AVOIDED_LENGTH) || (steering?.avoid ?? ""),
  witnesses: meant.length > 0 ? commonWitnesses(meant) : steering?.witnesses,
  exchanges: STEERED_EXCHANGES,
  fresh: true,
  at,
});
