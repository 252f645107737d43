import type { Line } from "./message.ts";
import { authorsOf, isKnownMember } from "./players.ts";
import type { Scene } from "./scene.ts";

/** How long a sign of typing stays good. */
const TYPING_MS = 10_000;

/** Neither typing nor steady chatter keeps a round open longer than this beyond its time. */
const HOLD_LIMIT_MS = 45_000;

/** How long a proxy bot may take to swap a message for its copy. */
export const PROXY_MS = 2000;

type Table = Pick<Scene, "arrivals" | "settings" | "roster" | "called">;

/** The active players who have neither written in the open round nor passed. A roll is no turn. */
export function awaited({ arrivals, roster, settings }: Table, active: readonly Line[]) {
  if (settings.rounds !== "everyone") return [];
  const done = (id: string) =>
    roster.passed.includes(id) || arrivals.some((line) => line.authorId === id && !line.roll);
  return authorsOf(active).filter(({ id }) => isKnownMember(id) && !done(id));
}

export const timeLimitOf = ({ arrivals, settings }: Table): number =>
  Math.min(...arrivals.map(({ at }) => at)) + settings.timeLimit * 60_000;

interface Signs {
  /** What the active players wrote lately. */
  active: readonly Line[];
  /** When someone who has not posted since was last seen typing. */
  typingAt: number | undefined;
  /** Until when a proxy bot may yet replace a message. */
  proxyUntil: number;
}

/** When the open round closes, unless something else happens first. Infinity waits for `/go`. */
export function closingTime(table: Table, { active, typingAt, proxyUntil }: Signs): number {
  const { arrivals, settings, called } = table;
  if (called) return proxyUntil;
  if (settings.rounds === "go") return Number.POSITIVE_INFINITY;

  const times = arrivals.map(({ at }) => at);
  const { wait } = settings;
  const quiet = 1000 * (authorsOf(active).length > 1 ? wait : Math.min(wait, 1));
  const limit = settings.rounds === "everyone" ? timeLimitOf(table) : Math.min(...times) + quiet;
  const due = awaited(table, active).length > 0 ? limit : Math.max(...times) + quiet;
  const typed = wait > 0 && typingAt !== undefined ? typingAt + TYPING_MS : 0;
  // Where everyone is awaited, the round is ready only from the last of them on.
  const ready = settings.rounds === "everyone" ? Math.min(due, limit) : limit;
  return Math.min(Math.max(due, typed, proxyUntil), ready + HOLD_LIMIT_MS);
}

/** Post ids grow with time, and events about them may come out of order. */
export function inPostedOrder(lines: readonly Line[]): Line[] {
  const posted = ({ originalId, postId }: Line) => BigInt(originalId ?? postId);
  return lines.toSorted((a, b) =>
    Number(posted(a) - posted(b) || BigInt(a.postId) - BigInt(b.postId)),
  );
}
