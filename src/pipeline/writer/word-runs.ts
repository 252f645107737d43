const WORD = /[\p{L}\p{N}]+/gu;

/** The words that a run is known by. An apostrophe parts two, however it is typed. */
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

  /** Where the first of them begins. */
  indexIn(text: string): number | undefined {
    const words = plainWords(text).map((word) => word.toLowerCase());
    const at = words.findIndex((word, at) =>
      this.#byFirstWord.get(word)?.some((rest) => rest.every((it, i) => it === words[at + 1 + i])),
    );
    return at === -1 ? undefined : [...text.matchAll(WORD)][at]?.index;
  }
}
