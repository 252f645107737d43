import { groupBy } from "../../lib/groups.ts";
import { estimateTokens } from "../../models/tokens.ts";
import { tokensIn } from "./budget.ts";
import { type Passage, postText, type RoundPost } from "./history.ts";

/** Stands where words or whole posts were left out. */
const GAP = "[…]";

/** With fewer tokens than this, too little of a round would be left to answer. */
const LEAST_ROOM = 50;

/** The characters kept at each end of a text. */
const ENDS = {
  /** Below this, a player's middle posts are left out, so that their others still make sense. */
  readable: 40,
  least: 4,
  /** Enough for the speaker's label. */
  leastOfReply: 100,
};

/** The largest whole number up to `most` that fits, or else `least`. */
function largestThatFits(least: number, most: number, fits: (size: number) => boolean): number {
  let [low, high] = [least, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Up to `length` characters from each end of a text, in whole words where it has spaces. */
function endsOf(text: string, length: number): string {
  if (text.length <= 2 * length + GAP.length + 2) return text;
  const start = text.slice(0, length).replace(/\s\S{0,15}$|[\ud800-\udbff]$/u, "");
  const end = text.slice(-length).replace(/^\S{0,15}\s|^[\udc00-\udfff\p{M}\u200d]+/u, "");
  return `${start.trimEnd()} ${GAP} ${end.trimStart()}`;
}

function shortPost(post: RoundPost, length: number, afterGap: boolean): string {
  const gap = afterGap ? `${GAP} ` : "";
  if (post.roll) return gap + postText(post);
  const body = endsOf(post.body, length);
  // A note on what the post answers must not crowd out the post.
  const aside = body === post.body || post.aside.length < length ? post.aside : "";
  return postText({ ...post, aside: gap + aside, body });
}

const sizeOf = (texts: Iterable<string>) =>
  [...texts].reduce((sum, text) => sum + estimateTokens(`${text}\n`), 0);

/** What is left of one player's posts in `share` tokens. Those in `whole` stay at any cost. */
function withinShare(posts: RoundPost[], share: number, whole: (post: RoundPost) => boolean) {
  const others = posts.filter((post) => !whole(post));
  const fixed = posts.filter(whole).map((post) => [post, postText(post)] as const);
  const keeping = (count: number, length: number) => {
    const first = Math.floor(count / 2);
    const kept = others.toSpliced(first, others.length - count);
    const gapAt = count < others.length ? first : undefined;
    const texts = kept.map((post, at) => [post, shortPost(post, length, at === gapAt)] as const);
    return new Map([...fixed, ...texts]);
  };
  const fits = (count: number, length: number) => sizeOf(keeping(count, length).values()) <= share;
  const count = largestThatFits(1, others.length, (it) => fits(it, ENDS.readable));
  const longest = others.reduce((most, { body }) => Math.max(most, body.length), 0);
  const length = largestThatFits(ENDS.least, longest, (it) => fits(count, it));
  return keeping(count, length);
}

/** Each post's text, or "" if it is left out, under the largest equal share that fits `room`. */
function inEqualShares(
  posts: readonly RoundPost[],
  room: number,
  whole: (post: RoundPost) => boolean,
): string[] {
  const players = [...groupBy(posts, ({ authorId }) => authorId).values()];
  const textsAt = (share: number) =>
    new Map(players.flatMap((own) => [...withinShare(own, share, whole)]));
  const texts = textsAt(largestThatFits(0, room, (it) => sizeOf(textsAt(it).values()) <= room));
  return posts.map((post) => texts.get(post) ?? "");
}

function shortTexts(posts: readonly RoundPost[], room: number): string[] {
  const fits = (texts: string[]) => sizeOf(texts.filter(Boolean)) <= room;
  const withAllRolls = inEqualShares(posts, room, ({ roll }) => roll);
  if (fits(withAllRolls)) return withAllRolls;
  // A round that never fits would stop the scene for good. So in the end some rolls are left out,
  // and then, if there is not even room for everyone's name, those who wrote first.
  const texts = inEqualShares(posts, room, () => false);
  if (fits(texts)) return texts;
  const from = (count: number) => texts.map((text, at) => (at < texts.length - count ? "" : text));
  return from(largestThatFits(1, texts.length, (count) => fits(from(count))));
}

function shortRound(round: Passage, posts: readonly RoundPost[], room: number): Passage {
  const forText = room - tokensIn([{ ...round, text: "" }]);
  if (tokensIn([round]) <= room || forText < LEAST_ROOM) return round;
  const texts = shortTexts(posts, forText);
  const changed = posts.filter((post, at) => texts[at] !== postText(post));
  const shortened = [...new Set(changed.map(({ name }) => name))];
  return { ...round, text: texts.filter(Boolean).join("\n"), shortened };
}

function shortReplies(replies: readonly Passage[], room: number): readonly Passage[] {
  const cutTo = (length: number) =>
    replies.map((reply) => {
      const text = endsOf(reply.text, length);
      return text === reply.text ? reply : { ...reply, text, shortened: [] };
    });
  const longest = Math.max(0, ...replies.map(({ text }) => text.length));
  return cutTo(largestThatFits(ENDS.leastOfReply, longest, (it) => tokensIn(cutTo(it)) <= room));
}

/**
 * Shortens the round being answered until the passages fit `room` tokens. Every account gets an
 * equal share, and leaves what it does not need to the others. The replies to the round are
 * shortened too, where they would take over half of the room from it.
 */
export function shortenRound(passages: readonly Passage[], room: number): readonly Passage[] {
  const at = passages.findIndex(({ posts }) => posts);
  const round = passages[at];
  if (!round?.posts) return passages;
  const older = passages.slice(0, at);
  const left = room - tokensIn(older);
  const forReplies = Math.max(left - tokensIn([round]), left / 2);
  const replies = shortReplies(passages.slice(at + 1), forReplies);
  return [...older, shortRound(round, round.posts, left - tokensIn(replies)), ...replies];
}
