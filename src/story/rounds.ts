import type { Line } from "./message.ts";

/** How long a sign of typing stays good. */
const TYPING_MS = 10_000;

/** Neither typing nor steady chatter keeps a round open longer than this beyond its wait. */
const HOLD_LIMIT_MS = 45_000;

interface OpenRound {
  arrivals: readonly Line[];
  /** The scene's `wait`, in seconds. */
  wait: number;
  activePlayers: number;
  /** When someone who has not posted since was last seen typing. */
  typingAt: number | undefined;
}

/** When a quick round closes, unless something else happens first. */
export function closingTime({ arrivals, wait, activePlayers, typingAt }: OpenRound): number {
  const times = arrivals.map(({ at }) => at);
  const quiet = 1000 * (activePlayers > 1 ? wait : Math.min(wait, 1));
  const typed = wait > 0 && typingAt !== undefined ? typingAt + TYPING_MS : 0;
  const latest = Math.min(...times) + quiet + HOLD_LIMIT_MS;
  return Math.min(Math.max(Math.max(...times) + quiet, typed), latest);
}

/** Post ids grow with time, and events about them may come out of order. */
export function inPostedOrder(lines: readonly Line[]): Line[] {
  return lines.toSorted((a, b) => Number(BigInt(a.postId) - BigInt(b.postId)));
}
