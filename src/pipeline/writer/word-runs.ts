const WORD = /[\p{L}\p{N}]+/gu;

/** A text's words. An apostrophe splits a word in two, so that it does not matter how it is typed. */
export const plainWords = (text: string): string[] => text.match(WORD) ?? [];

/** Finds any of many runs of words in a text, whatever the case and the marks between their words. */
export class WordRuns {
  readonly #byFirstWord = new Map<string, string[][]>();

  constructor(runs: readonly (readonly string[])[]) {
    for (const run of runs) {
      const [first = "", ...rest] = run.map((word) => word.toLowerCase());
      this.#byFirstWord.set(first, [...(this.#byFirstWord.get(first) ?? []), rest]);
    }
  }

  /** Where the first run in the text begins. */
  indexIn(text: string): number | undefined {
    const words = plainWords(text).map((word) => word.toLowerCase());
    const at = words.findIndex((word, at) =>
      this.#byFirstWord.get(word)?.some((rest) => rest.every((it, i) => it === words[at + 1 + i])),
    );
    return at === -1 ? undefined : [...text.matchAll(WORD)][at]?.index;
  }
}

// A card may ask for words to be said exactly: in quotes, after a colon, or on the lines below one.
// A reply with those words is no copy, so runs are taken only from the text before them.

/** A card's text, up to the first lines that it sets apart to be said exactly. */
export const aboveExactLines = (text: string): string => text.split(/:[ \t]*\r?\n|```/, 1)[0] ?? "";

/** A line or a sentence, up to its first colon or quotation. */
export const beforeExactWords = (text: string): string => text.split(/[:"“‘]| '/, 1)[0] ?? "";
