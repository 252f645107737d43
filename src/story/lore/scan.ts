import type { Sliced } from "../../lib/slices.ts";
import { clip } from "../../lib/text.ts";
import type { Member } from "../cast.ts";
import { seededDice } from "../dice.ts";
import type { Skip } from "../exchange.ts";
import { chanceOf, titleOf } from "./book.ts";
import { Budget } from "./budget.ts";
import type { Article, BookInScene } from "./catalogue.ts";
import { Effort } from "./effort.ts";
import { PatternRunner } from "./patterns.ts";
import { type Page, pageOf, Reading, type Trigger } from "./reading.ts";
import type { Dropped, LoreRecord, Mention } from "./record.ts";

/** How many times entries may fire further entries. */
const RECURSION_LIMIT = 10;
/** Of one message or entry, so that no single match takes long. A message is read from its end. */
const PAGE_LENGTH = 12_000;
/** In steps of about 30 ns: once for finding plain keys, and once for preparing what they fire. */
const EFFORT = 2_500_000;
const STEPS = { roll: 200, entry: 400, character: 4 };
/** Once this many of a book's entries have not fitted, the rest are not tried. */
const MISS_LIMIT = 20;
const DROPS_RECORDED = 50;
const PROBLEMS_RECORDED = 5;

export interface Scan {
  books: readonly BookInScene[];
  /** The newest first. */
  messages: readonly string[];
  /** Whether a card's book is for that character alone. */
  secretive: boolean;
  users: readonly string[];
  /** What `{{char}}` is in a book's keys. */
  charOf(owner: Member | undefined): string;
  /** An entry as the model will read it. */
  render(text: string, owner: Member | undefined): { text: string; tokens: number };
  /** In tokens, for any one request. */
  budget: number;
  seed: string;
}

export interface Hit {
  text: string;
  /** The id of the one character who may read it. */
  onlyFor: string | undefined;
}

export interface Findings {
  /** In the order that they print. */
  hits: Hit[];
  record: LoreRecord;
  skips: Skip[];
}

interface Candidate {
  reading: Reading;
  article: Article;
  trigger: Trigger;
}

interface Admitted extends Candidate {
  text: string;
  tokens: number;
}

const rank = ({ article: { entry } }: Candidate) => entry.priority ?? entry.order;

/** Which entries fire for these messages, and why. */
export const scan = (input: Scan): Sliced<Findings> => new Scanner(input).run();

class Scanner {
  readonly #input: Scan;
  readonly #finding = new Effort(EFFORT);
  readonly #preparing = new Effort(EFFORT);
  readonly #runner = new PatternRunner();
  readonly #budget: Budget;
  readonly #readings: Reading[];
  readonly #misses = new Map<Reading, { count: number; code: Dropped["code"] }>();
  readonly #admitted: Admitted[] = [];
  readonly #dropped: [Candidate, Dropped["code"]][] = [];

  constructor(input: Scan) {
    const tools = { users: input.users, effort: this.#finding, runner: this.#runner };
    this.#input = input;
    this.#budget = new Budget(input.budget);
    this.#readings = input.books.map(
      (book) => new Reading(book, { ...tools, char: input.charOf(book.owner) }),
    );
  }

  *run(): Sliced<Findings> {
    const depth = Math.max(0, ...this.#input.books.map(({ catalogue }) => catalogue.depth));
    const messages = this.#input.messages
      .slice(0, depth)
      .map((text, at) => pageOf(text.slice(-PAGE_LENGTH), at + 1));
    for (const reading of this.#readings) yield* reading.readMessages(messages);

    let fresh = this.#admitTriggered();
    for (let step = 0; step < RECURSION_LIMIT && fresh.length > 0; step++) {
      yield;
      yield* this.#recurse(fresh);
      fresh = this.#admitTriggered();
    }
    for (const held of this.#candidates()) this.#dropped.push([held, "secondary_keys"]);
    return this.#findings();
  }

  #confidant({ book }: Reading): Member | undefined {
    return this.#input.secretive ? book.owner : undefined;
  }

  /** A secret fires nothing outside its own book, where others would see the result. */
  *#recurse(fired: readonly Admitted[]): Sliced<void> {
    const pages = fired
      .filter((it) => it.reading.book.catalogue.recursive && !it.article.entry.preventRecursion)
      .map(({ reading, article, text }): [Reading, Page] => [
        reading,
        pageOf(text.slice(0, PAGE_LENGTH), titleOf(article.entry)),
      ]);
    for (const reading of this.#readings.filter(({ book }) => book.catalogue.recursive)) {
      const visible = pages.filter(([from]) => from === reading || !this.#confidant(from));
      if (visible.length > 0) yield* reading.readEntries(visible.map(([, page]) => page));
    }
  }

  #candidates(): Candidate[] {
    return this.#readings.flatMap((reading) =>
      Array.from(reading.triggered(), ([article, trigger]) => ({ reading, article, trigger })),
    );
  }

  #admitTriggered(): Admitted[] {
    const before = this.#admitted.length;
    const due = this.#candidates()
      .filter(({ trigger }) => !trigger.held)
      .sort(
        (a, b) =>
          rank(b) - rank(a) ||
          b.article.entry.order - a.article.entry.order ||
          a.article.place - b.article.place,
      );
    for (const candidate of due) {
      candidate.reading.settle(candidate.article);
      const code = this.#admit(candidate);
      if (code) this.#dropped.push([candidate, code]);
    }
    return this.#admitted.slice(before);
  }

  /** Returns why not, if it was dropped. */
  #admit(candidate: Candidate): Dropped["code"] | undefined {
    const { reading, article } = candidate;
    const { book } = reading;
    const misses = this.#misses.get(reading);
    if (misses?.count === MISS_LIMIT) return misses.code;

    const chance = chanceOf(article.entry);
    if (chance < 100) {
      if (!this.#preparing.spend(STEPS.roll)) return undefined;
      const dice = seededDice(`${this.#input.seed}/${book.id}/${article.entry.id}`);
      if (dice() * 100 >= chance) return "probability";
    }
    if (!this.#preparing.spend(STEPS.entry + STEPS.character * article.text.length)) {
      return undefined;
    }
    const { text, tokens } = this.#input.render(article.text, book.owner);
    if (!text) return undefined;
    const code = this.#budget.take(tokens, book, this.#confidant(reading)?.id);
    if (code) this.#misses.set(reading, { count: (misses?.count ?? 0) + 1, code });
    else this.#admitted.push({ ...candidate, text, tokens });
    return code;
  }

  #findings(): Findings {
    const printed = this.#admitted.toSorted(
      (a, b) =>
        a.article.entry.order - b.article.entry.order ||
        this.#readings.indexOf(a.reading) - this.#readings.indexOf(b.reading) ||
        a.article.place - b.article.place,
    );
    return {
      hits: printed.map(({ text, reading }) => ({ text, onlyFor: this.#confidant(reading)?.id })),
      record: {
        fired: printed.map((it) => ({
          ...mentionOf(it),
          tokens: it.tokens,
          onlyFor: this.#confidant(it.reading)?.name,
        })),
        dropped: this.#dropped
          .slice(0, DROPS_RECORDED)
          .map(([candidate, code]) => ({ ...mentionOf(candidate), code })),
        droppedCount: this.#dropped.length,
      },
      skips: this.#skips(),
    };
  }

  #skips(): Skip[] {
    const { problems, effort } = this.#runner;
    const skips = [...problems].slice(0, PROBLEMS_RECORDED).map(([pattern, text]) => ({
      subject: `The lore key ${clip(pattern, 100)}`,
      code: "invalid_pattern",
      text,
    }));
    const text =
      "The scan took too much work and was cut short. Lower a scan depth, or detach a book.";
    if (effort.exhausted) skips.push({ subject: "Some lore patterns", code: "scan_limit", text });
    if (this.#finding.exhausted || this.#preparing.exhausted) {
      skips.push({ subject: "Some lore", code: "scan_limit", text });
    }
    return skips;
  }
}

function mentionOf({ reading, article, trigger: { key, found } }: Candidate): Mention {
  const { name } = reading.book.catalogue.book;
  return { book: name, entry: titleOf(article.entry), key: key && clip(key, 100), found };
}
