import type { BookInScene } from "./book-index.ts";

/** A book's own limit in tokens. Files write 0 for none. */
export const ownBudget = ({ bookIndex }: BookInScene): number =>
  bookIndex.book.tokenBudget || Infinity;

/**
 * Counts the tokens that lore has taken. A request holds the shared lore and one character's private
 * lore at most, so private lore is counted for each character apart.
 */
export class LoreBudget {
  readonly #total: number;
  readonly #byBook = new Map<BookInScene, number>();
  readonly #byCharacter = new Map<string, number>();
  #shared = 0;

  constructor(total: number) {
    this.#total = total;
  }

  /** Takes the tokens, or names the limit that they would break. */
  take(tokens: number, book: BookInScene, onlyFor: string | undefined) {
    const ofBook = (this.#byBook.get(book) ?? 0) + tokens;
    const beside =
      onlyFor === undefined
        ? Math.max(0, ...this.#byCharacter.values())
        : (this.#byCharacter.get(onlyFor) ?? 0);
    if (ofBook > ownBudget(book)) return "book_budget";
    if (this.#shared + beside + tokens > this.#total) return "context_budget";
    this.#byBook.set(book, ofBook);
    if (onlyFor === undefined) this.#shared += tokens;
    else this.#byCharacter.set(onlyFor, beside + tokens);
    return undefined;
  }
}
