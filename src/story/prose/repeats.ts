import { isUnspaced } from "./words.ts";

// Lengths here count letters and digits alone.

/** Anything shorter, such as a catchphrase, may well be said twice. */
const SHORTEST_COPY = 50;
/** A text whose opening of this length is copied counts as a copy, whatever follows. */
const OPENING = 400;
/** The shortest stretch that counts as copied. Two texts share shorter ones by chance. */
const STRETCH = 21;
/** The share of a copy that may be new. */
const NEW_SHARE = 0.2;

const BLOCK = /```[^`]*(?:```|$)|<([a-z_]{1,20})>[^<]*(?:<\/\1>|$)/gi;
/** A heading, list item, bracketed line, table row, or a short `Name: value` with no speech in it. */
const STATUS_LINE = /^[\s*_>]*(?:[#[【•`]|- )|\||^[^.!?"“:：]{1,30}[:：][^"“「«]{0,80}$/;

export const lettersOf = (text: string): string =>
  text.toLowerCase().replace(/[^\p{L}\p{M}\p{N}]+/gu, "");

/** A status block is meant to come back in every reply, so it is left out of comparisons. */
function proseOf(text: string): string {
  const lines = text.replace(BLOCK, "").split("\n");
  return lettersOf(lines.filter((line) => !STATUS_LINE.test(line)).join(""));
}

/** A Chinese character says about as much as three letters. */
const densityOf = (prose: string) => (isUnspaced(prose) ? 3 : 1);

const isLongEnough = (prose: string) => prose.length * densityOf(prose) >= SHORTEST_COPY;

/** Texts that a new one should not copy. */
export class CopyDetector {
  readonly #sources: string[];
  /** Answers of `#haveMostOf`. A stream would else repeat the whole search for each of its pieces. */
  readonly #verdicts = new Map<string, boolean>();

  constructor(originals: readonly { text: string }[]) {
    this.#sources = originals.map(({ text }) => proseOf(text)).filter(isLongEnough);
  }

  /** Whether a finished text is an original, or part of one, almost word for word. */
  copiedBy(text: string): boolean {
    const prose = proseOf(text);
    return (isLongEnough(prose) && this.#haveMostOf(prose)) || this.surelyCopiedBy(text);
  }

  /** Whether a text is a copy however it goes on. */
  surelyCopiedBy(start: string): boolean {
    const opening = proseOf(start).slice(0, OPENING);
    return opening.length === OPENING && this.#haveMostOf(opening);
  }

  /** Whether a text reads as a copy so far. */
  maybeCopiedBy(start: string): boolean {
    const prose = proseOf(start);
    return (
      prose !== "" && (this.#sources.some((it) => it.startsWith(prose)) || this.#haveMostOf(prose))
    );
  }

  #haveMostOf(prose: string): boolean {
    const stretch = STRETCH / densityOf(prose);
    const verdict =
      this.#verdicts.get(prose) ??
      this.#sources.some((source) => isMostlyFrom(source, prose, stretch));
    this.#verdicts.set(prose, verdict);
    return verdict;
  }
}

function isMostlyFrom(source: string, prose: string, stretch: number): boolean {
  if (source.length < prose.length / 2) return false;
  let allowance = prose.length * NEW_SHARE;
  let copiedUpTo = 0;
  let searchFrom = 0;
  const half = Math.floor(stretch / 2);
  for (let at = 0; at < prose.length && allowance >= 0; at++) {
    if (at >= searchFrom && at + stretch <= prose.length) {
      const part = prose.slice(at, at + stretch);
      // The next `half` stretches all hold this one's second half, so one search rules them out.
      // That keeps a summary's comparison with a long history from blocking every scene.
      if (!source.includes(part.slice(half))) searchFrom = at + half + 1;
      else if (source.includes(part)) copiedUpTo = at + stretch;
    }
    if (at >= copiedUpTo) allowance--;
  }
  return allowance >= 0;
}
