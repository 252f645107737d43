import { digest } from "../../lib/digest.ts";
import { historyTokens } from "../../pipeline/prompt/budget.ts";
import { passagesOf } from "../../pipeline/prompt/history.ts";
import type { Tree } from "../../storage/tree.ts";
import { groupByExchange, splitByWitnesses } from "../../story/chapters/stretches.ts";
import { type Message, ROOT } from "../../story/message.ts";

/** How many chapters a long run of story is cut into at once. What lies before them waits for the owner. */
export const CHAPTERS_CUT = 8;

/** What a message without words counts as, so that a file full of them is not all read into memory. */
const EMPTY_TOKENS = 8;

export const sizeOf = (message: Message): number => historyTokens([message]) || EMPTY_TOKENS;

/** How many of the exchanges, from the last, fit in `tokens`. At least one. */
export function countFitting(exchanges: readonly Message[][], tokens: number): number {
  let sum = 0;
  const over = exchanges.findLastIndex((exchange) => {
    sum += historyTokens(exchange);
    return sum > tokens;
  });
  return Math.max(1, exchanges.length - 1 - over);
}

/** The messages after the last chapter's end, up to `leaf`. Only the latest `tokens` or so are read. */
export async function sinceLastChapter(tree: Tree, leaf: number, tokens: number) {
  const { chapterAt = ROOT } = await tree.get(leaf);
  let sum = 0;
  const branch = await tree.branchBackTo(leaf, (message) => {
    sum += sizeOf(message);
    // Stopping anywhere else would split an exchange.
    const startsExchange = message.kind === "round" || sum > 2 * tokens;
    return message.id <= chapterAt || (sum > tokens && startsExchange);
  });
  return branch.filter(({ id }) => id > chapterAt);
}

/** The messages that one chapter is written from. */
export interface Stretch {
  after: number;
  last: number;
  messages: Message[];
  /** If it ends where someone came or went, short of the end that was asked for: where the rest's parts end. */
  laterEnds: number[];
  /** Changes whenever what the model would read of them does. */
  digest: string;
  /** If the story since the chapter before is too long for one: where the others end, newest first. */
  earlierEnds: number[];
  /** If it is too long for those too: where the rest ends. */
  restEnd: number | undefined;
}

const digestOf = (messages: readonly Message[]) => digest(passagesOf(messages));

/**
 * The stretch to summarise so that a chapter ends with the message `last`, for a call that can read `room`
 * tokens. If it is cut `byWitnesses`, the oldest part goes first, since the rest stays in prompts meanwhile.
 */
export async function stretchEndingAt(
  tree: Tree,
  last: number,
  room: number,
  byWitnesses: boolean,
): Promise<Stretch> {
  const end = await tree.get(last);
  const before = await sinceLastChapter(tree, end.parent ?? ROOT, CHAPTERS_CUT * room);
  const exchanges = groupByExchange([...before, end]);
  const parts: Message[][] = [];
  while (exchanges.length > 0 && parts.length < CHAPTERS_CUT) {
    parts.push(exchanges.splice(-countFitting(exchanges, room)).flat());
  }
  const startOf = (part: Message[] = []) => part[0]?.parent ?? ROOT;
  const endOf = (part: Message[]) => part.at(-1)?.id ?? last;
  const [latest = []] = parts;
  const [messages = [], ...later] = byWitnesses ? splitByWitnesses(latest) : [latest];
  const beforeAll = await tree.get(startOf(parts.at(-1)));
  return {
    ...{ after: startOf(messages), last: endOf(messages), messages, digest: digestOf(messages) },
    laterEnds: later.map(endOf),
    earlierEnds: parts.slice(0, -1).map(startOf),
    restEnd: beforeAll.id === (beforeAll.chapterAt ?? ROOT) ? undefined : beforeAll.id,
  };
}

/** Whether none of a stretch's messages has been edited, deleted or struck since it was read. */
export async function isUnchanged(tree: Tree, stretch: Stretch): Promise<boolean> {
  const now = await tree.branchBackTo(stretch.last, ({ parent }) => parent === stretch.after);
  return digestOf(now) === stretch.digest;
}
