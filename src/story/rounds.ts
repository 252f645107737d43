import type { Line, Signature } from "./message.ts";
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
  /** When someone last passed, left or was removed. */
  rosterChangedAt: number;
}

/** When the last of those who have written began to. */
function lastTurnAt(arrivals: readonly Line[]): number {
  const turns = arrivals.filter(({ roll }) => !roll);
  const began = ({ authorId }: Line) =>
    Math.min(...turns.filter((it) => it.authorId === authorId).map(({ at }) => at));
  return Math.max(arrivals[0]?.at ?? 0, ...turns.map(began));
}

/** When the open round closes, unless something else happens first. Infinity waits for `/go`. */
export function closingTime(table: Table, signs: Signs): number {
  const { active, typingAt, proxyUntil, rosterChangedAt } = signs;
  const { arrivals, settings, called } = table;
  if (called) return proxyUntil;
  if (settings.rounds === "go") return Infinity;

  const { wait } = settings;
  const quiet = 1000 * (authorsOf(active).length > 1 ? wait : Math.min(wait, 1));
  const typed = wait > 0 && typingAt !== undefined ? typingAt + TYPING_MS : 0;
  /** From `ready` on, the round stays open only for what is still going on. */
  const held = (ready: number, talk: number) =>
    Math.min(Math.max(ready, talk, typed, proxyUntil), ready + HOLD_LIMIT_MS);

  const times = arrivals.map(({ at }) => at);
  const talk = Math.max(...times) + quiet;
  if (settings.rounds === "quick") return held(Math.min(...times) + quiet, talk);
  const limit = timeLimitOf(table);
  if (awaited(table, active).length > 0) return held(limit, 0);
  const complete = Math.max(lastTurnAt(arrivals) + quiet, rosterChangedAt);
  return held(Math.min(complete, limit), talk);
}

/** The posts that a line stands for: its own, and for a copy the original too. */
export const postIdsOf = ({ postId, originalId }: Signature): string[] =>
  originalId ? [postId, originalId] : [postId];

/** Post ids grow with time. */
export const isAfter = (postId: string, other: string): boolean => BigInt(postId) > BigInt(other);

export const newestOf = (postIds: readonly string[]): string =>
  postIds.reduce((newest, id) => (isAfter(id, newest) ? id : newest), "0");

/** Events about posts may come out of order. */
export function inPostedOrder(lines: readonly Line[]): Line[] {
  const posted = ({ originalId, postId }: Line) => BigInt(originalId ?? postId);
  return lines.toSorted((a, b) =>
    Number(posted(a) - posted(b) || BigInt(a.postId) - BigInt(b.postId)),
  );
}
