import type { Sliced } from "../../lib/slices.ts";
import { clip } from "../../lib/text.ts";
import type { CastMember } from "../cast.ts";
import { seededDice } from "../dice.ts";
import type { SkipRecord } from "../exchange.ts";
import { chanceOf, entryTitleOf } from "./book.ts";
import type { BookInScene, IndexedEntry } from "./book-index.ts";
import { BookSearch, type EntryTrigger, type SearchText, toSearchText } from "./book-search.ts";
import { LoreBudget } from "./budget.ts";
import { PatternRunner } from "./patterns.ts";
import type { DroppedEntry, LoreRecord, RecordedEntry } from "./record.ts";
import { StepLimit } from "./step-limit.ts";

/** How many times entries may fire further entries. */
const RECURSION_LIMIT = 10;
/** How much of an entry's start or a message's end is searched, so that no one match takes long. */
const SEARCH_LENGTH = 12_000;
/** Steps, of about 30 ns, for finding plain keys, and as many again for preparing what they fire. */
const STEP_LIMIT = 2_500_000;
const STEPS = { roll: 200, entry: 400, character: 4 };
/** Once this many of a book's entries have not fitted, the rest are not tried. */
const MISS_LIMIT = 20;
const DROPS_RECORDED = 50;
const PROBLEMS_RECORDED = 5;

interface ScanInput {
  books: readonly BookInScene[];
  /** The texts to search, newest first. */
  messages: readonly string[];
  /** Whether a card's book is for that character alone. */
  secretive: boolean;
  users: readonly string[];
  /** What `{{char}}` is in a book's keys. */
  charOf(owner: CastMember | undefined): string;
  /** An entry as the model will read it. */
  render(text: string, owner: CastMember | undefined): { text: string; tokens: number };
  /** The most tokens of lore in any one request. */
  budget: number;
  seed: string;
}

export interface FiredLore {
  text: string;
  /** The id of the one character who may read it. */
  onlyFor: string | undefined;
}

interface ScanResult {
  /** The entries that fired, in their order in the prompt. */
  hits: FiredLore[];
  record: LoreRecord;
  skips: SkipRecord[];
}

interface Candidate {
  search: BookSearch;
  indexed: IndexedEntry;
  trigger: EntryTrigger;
}

interface Admitted extends Candidate {
  text: string;
  tokens: number;
}

const rank = ({ indexed: { entry } }: Candidate) => entry.priority ?? entry.order;

/** Which entries fire for these messages, and why. */
export const scanLore = (input: ScanInput): Sliced<ScanResult> => new Scanner(input).run();

class Scanner {
  readonly #input: ScanInput;
  readonly #finding = new StepLimit(STEP_LIMIT);
  readonly #preparing = new StepLimit(STEP_LIMIT);
  readonly #runner = new PatternRunner();
  readonly #budget: LoreBudget;
  readonly #searches: BookSearch[];
  readonly #misses = new Map<BookSearch, { count: number; code: DroppedEntry["code"] }>();
  readonly #admitted: Admitted[] = [];
  readonly #dropped: [Candidate, DroppedEntry["code"]][] = [];

  constructor(input: ScanInput) {
    const tools = { users: input.users, limit: this.#finding, runner: this.#runner };
    this.#input = input;
    this.#budget = new LoreBudget(input.budget);
    this.#searches = input.books.map(
      (book) => new BookSearch(book, { ...tools, char: input.charOf(book.owner) }),
    );
  }

  *run(): Sliced<ScanResult> {
    const depth = Math.max(0, ...this.#input.books.map(({ bookIndex }) => bookIndex.depth));
    const messages = this.#input.messages
      .slice(0, depth)
      .map((text, at) => toSearchText(text.slice(-SEARCH_LENGTH), at + 1));
    for (const search of this.#searches) yield* search.searchMessages(messages);

    let fresh = this.#admitTriggered();
    for (let step = 0; step < RECURSION_LIMIT && fresh.length > 0; step++) {
      yield;
      yield* this.#recurse(fresh);
      fresh = this.#admitTriggered();
    }
    for (const held of this.#candidates()) this.#dropped.push([held, "secondary_keys"]);
    return this.#result();
  }

  #onlyReader({ book }: BookSearch): CastMember | undefined {
    return this.#input.secretive ? book.owner : undefined;
  }

  /** Searches fired entries for keys. A private one fires only its own book's, or it would leak. */
  *#recurse(fired: readonly Admitted[]): Sliced<void> {
    const texts = fired
      .filter((it) => it.search.book.bookIndex.recursive && !it.indexed.entry.preventRecursion)
      .map(({ search, indexed, text }): [BookSearch, SearchText] => [
        search,
        toSearchText(text.slice(0, SEARCH_LENGTH), entryTitleOf(indexed.entry)),
      ]);
    for (const search of this.#searches.filter(({ book }) => book.bookIndex.recursive)) {
      const visible = texts.filter(([from]) => from === search || !this.#onlyReader(from));
      if (visible.length > 0) yield* search.searchEntries(visible.map(([, searched]) => searched));
    }
  }

  #candidates(): Candidate[] {
    return this.#searches.flatMap((search) =>
      Array.from(search.triggered(), ([indexed, trigger]) => ({ search, indexed, trigger })),
    );
  }

  #admitTriggered(): Admitted[] {
    const before = this.#admitted.length;
    const due = this.#candidates()
      .filter(({ trigger }) => !trigger.held)
      .sort(
        (a, b) =>
          rank(b) - rank(a) ||
          b.indexed.entry.order - a.indexed.entry.order ||
          a.indexed.place - b.indexed.place,
      );
    for (const candidate of due) {
      candidate.search.settle(candidate.indexed);
      const code = this.#admit(candidate);
      if (code) this.#dropped.push([candidate, code]);
    }
    return this.#admitted.slice(before);
  }

  /** Fires an entry, or returns the reason for dropping it. */
  #admit(candidate: Candidate): DroppedEntry["code"] | undefined {
    const { search, indexed } = candidate;
    const { book } = search;
    const misses = this.#misses.get(search);
    if (misses?.count === MISS_LIMIT) return misses.code;

    const chance = chanceOf(indexed.entry);
    if (chance < 100) {
      if (!this.#preparing.spend(STEPS.roll)) return undefined;
      const dice = seededDice(`${this.#input.seed}/${book.id}/${indexed.entry.id}`);
      if (dice() * 100 >= chance) return "probability";
    }
    if (!this.#preparing.spend(STEPS.entry + STEPS.character * indexed.text.length)) {
      return undefined;
    }
    const { text, tokens } = this.#input.render(indexed.text, book.owner);
    if (!text) return undefined;
    const code = this.#budget.take(tokens, book, this.#onlyReader(search)?.id);
    if (code) this.#misses.set(search, { count: (misses?.count ?? 0) + 1, code });
    else this.#admitted.push({ ...candidate, text, tokens });
    return code;
  }

  #result(): ScanResult {
    const printed = this.#admitted.toSorted(
      (a, b) =>
        a.indexed.entry.order - b.indexed.entry.order ||
        this.#searches.indexOf(a.search) - this.#searches.indexOf(b.search) ||
        a.indexed.place - b.indexed.place,
    );
    return {
      hits: printed.map(({ text, search }) => ({ text, onlyFor: this.#onlyReader(search)?.id })),
      record: {
        fired: printed.map((it) => ({
          ...mentionOf(it),
          tokens: it.tokens,
          onlyFor: this.#onlyReader(it.search)?.name,
        })),
        dropped: this.#dropped
          .slice(0, DROPS_RECORDED)
          .map(([candidate, code]) => ({ ...mentionOf(candidate), code })),
        droppedCount: this.#dropped.length,
      },
      skips: this.#skips(),
    };
  }

  #skips(): SkipRecord[] {
    const { problems, limit } = this.#runner;
    const skips = [...problems].slice(0, PROBLEMS_RECORDED).map(([pattern, text]) => ({
      subject: `The lore key ${clip(pattern, 100)}`,
      code: "invalid_pattern",
      text,
    }));
    const text =
      "The scan took too much work and was cut short. Lower a scan depth, or detach a book.";
    if (limit.exhausted) skips.push({ subject: "Some lore patterns", code: "scan_limit", text });
    if (this.#finding.exhausted || this.#preparing.exhausted) {
      skips.push({ subject: "Some lore", code: "scan_limit", text });
    }
    return skips;
  }
}

function mentionOf({ search, indexed, trigger: { key, found } }: Candidate): RecordedEntry {
  const { name } = search.book.bookIndex.book;
  return { book: name, entry: entryTitleOf(indexed.entry), key: key && clip(key, 100), found };
}
