import { digest } from "../../lib/digest.ts";
import { withoutHidden } from "../hidden-text.ts";
import { isReply, isRound, type Message, type Reply } from "../message.ts";
import { sentencesOf } from "../prose/sentences.ts";

/** Who searches. The Writer reads replies as prompts have them, and the table as they were shown. */
export type SearchReader = "writer" | "table";

/** The unit that a search finds: a player's line, a reply or a chapter, or a part of a long one. */
export interface StoryPassage {
  kind: "line" | "roll" | "reply" | "chapter";
  /** Empty for a chapter. */
  speaker: string;
  at: number;
  text: string;
  /** For a line or a roll: its index among its round's lines. */
  line?: number;
  /** Absent if both readers may find it. */
  onlyFor?: SearchReader;
}

const PASSAGE_LENGTH = 600;

/** Where a text may be cut, best first: after paragraphs, sentences, words, and any character. */
const CUTS: ((text: string) => number[])[] = [
  (text) => [...text.matchAll(/\n+/g)].map(({ index }) => index),
  (text) => sentencesOf(text).map(({ end }) => end),
  (text) => [...text.matchAll(/\s+/g)].map(({ index }) => index),
  (text) => [...text.matchAll(/[^\p{M}]/gu)].map(({ index }) => index),
];

/** A cut that leaves less than this would make a passage that says nothing alone. */
const SHORTEST_PART = 100;

/** Cuts a text into parts of at most `PASSAGE_LENGTH` characters. */
export function cutIntoParts(text: string): string[] {
  const parts: string[] = [];
  let rest = text.trim();
  while (rest.length > PASSAGE_LENGTH) {
    const start = rest.slice(0, PASSAGE_LENGTH + 1);
    const fits = (at: number) => at >= SHORTEST_PART && at < start.trimEnd().length;
    let end: number | undefined;
    for (const cutsIn of CUTS) end ??= cutsIn(start).findLast(fits);
    parts.push(rest.slice(0, end ?? PASSAGE_LENGTH).trim());
    rest = rest.slice(end ?? PASSAGE_LENGTH).trimStart();
  }
  return rest ? [...parts, rest] : parts;
}

function replyPassages({ speaker, at, text, shown = text }: Reply): StoryPassage[] {
  const partsOf = (whole: string, onlyFor?: SearchReader): StoryPassage[] =>
    cutIntoParts(withoutHidden(whole)).map((part) => ({
      kind: "reply",
      speaker: speaker.name,
      at,
      text: part,
      ...(onlyFor && { onlyFor }),
    }));
  return shown === text ? partsOf(text) : [...partsOf(text, "writer"), ...partsOf(shown, "table")];
}

function ownPassages(message: Message): StoryPassage[] {
  if (isReply(message)) return replyPassages(message);
  if (!isRound(message)) return [];
  return message.lines.flatMap(({ name: speaker, at, text, roll }, line): StoryPassage[] =>
    roll
      ? [{ kind: "roll", speaker, at, text, line }]
      : cutIntoParts(text).map((part) => ({ kind: "line", speaker, at, text: part, line })),
  );
}

/** All that can be found of a message, in order. A passage's number is its place in this list. */
export function storyPassagesOf(message: Message): StoryPassage[] {
  const { chapter, at } = message;
  const summed = cutIntoParts(chapter?.text ?? "").map(
    (text): StoryPassage => ({ kind: "chapter", speaker: "", at, text, onlyFor: "writer" }),
  );
  return [...ownPassages(message), ...summed];
}

export const mayRead = (reader: SearchReader, { onlyFor = reader }: StoryPassage): boolean =>
  onlyFor === reader;

/** Tells a passage from the others of its message, and from what it is edited into. */
export const passageDigest = ({ speaker, text }: StoryPassage): string =>
  digest([speaker, text]).slice(0, 6);
