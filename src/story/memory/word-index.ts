import { isDeepStrictEqual } from "node:util";
import { NumberList } from "../../lib/number-list.ts";
import type { Message } from "../message.ts";
import type { Witnessed } from "../witnesses.ts";
import { type BranchPassages, PASSAGE_KINDS, passageLists } from "./branch-passages.ts";
import { isKnownTo, type Witness } from "./linked-story.ts";
import { type SearchReader, type StoryPassage, storyPassagesOf, witnessedAs } from "./passages.ts";
import { dateTerms, type KnownWords, speakerTerms, termsIn } from "./terms.ts";

/** Who may find a passage. */
const READERS = { both: 0, writer: 1, table: 2 };

/** A passage's label is one number: two bits for its kind, two for its readers, the rest for its witnesses. */
const labelOf = ({ kind, onlyFor }: StoryPassage, witnesses: number) =>
  PASSAGE_KINDS[kind] | (READERS[onlyFor ?? "both"] << 2) | (witnesses << 4);
const kindIn = (label: number) => label & 3;
const readersIn = (label: number) => (label >> 2) & 3;
const witnessesIn = (label: number) => label >> 4;

const NO_PARENT = -1;

/** The numbers that are kept for each message and each passage, by their offsets. */
const MESSAGE = { isKnown: 0, parent: 1, passagesFrom: 2, passagesTo: 3, size: 4 };
const PASSAGE = { label: 0, speakerFrom: 1, termsFrom: 2, termsTo: 3, size: 4 };

interface IndexedPassage {
  label: number;
  speaker: number[];
  terms: number[];
}

/**
 * The terms of one scene's messages, on all branches. An object for each passage would take several
 * times the memory, so there are three lists of numbers: messages point to passages, and those to terms.
 * Passages and terms are only ever added, so a search can go on reading them while a message is renewed.
 */
export class WordIndex {
  /** By id. */
  readonly #messages = new NumberList();
  readonly #passages = new NumberList();
  readonly #terms = new NumberList();
  /** The few distinct sets of witnesses, in the order of their numbers. */
  readonly #witnessSets = new Map<string | undefined, Witnessed & { number: number }>();

  get bytes(): number {
    return this.#messages.bytes + this.#passages.bytes + this.#terms.bytes;
  }

  has(id: number): boolean {
    return id !== NO_PARENT && this.#of(id, MESSAGE.isKnown) === 1;
  }

  #of(id: number, field: number): number {
    return this.#messages.at(id * MESSAGE.size + field);
  }

  /** Adds a message, or renews it. */
  put(message: Message, known: KnownWords = new Map()): void {
    const passages = storyPassagesOf(message).map((it) => ({
      label: labelOf(it, this.#numberOf(witnessedAs(message, it))),
      speaker: speakerTerms(it.speaker),
      terms: [...termsIn(it.text, known), ...dateTerms(it.at)],
    }));
    const { id, parent } = message;
    // Most saves change no word, and must not make the lists grow.
    const isSame = this.has(id) && isDeepStrictEqual(passages, this.#passagesOf(id));
    const from = isSame
      ? this.#of(id, MESSAGE.passagesFrom)
      : this.#passages.append(passages.flatMap((it) => this.#addTerms(it)));
    const to = from + passages.length * PASSAGE.size;
    this.#messages.set(id * MESSAGE.size, [1, parent ?? NO_PARENT, from, to]);
  }

  /** Gives the passage's numbers. */
  #addTerms({ label, speaker, terms }: IndexedPassage): number[] {
    const [speakerFrom, termsFrom] = [this.#terms.append(speaker), this.#terms.append(terms)];
    return [label, speakerFrom, termsFrom, termsFrom + terms.length];
  }

  #passagesOf(id: number): IndexedPassage[] {
    const passages: IndexedPassage[] = [];
    const end = this.#of(id, MESSAGE.passagesTo);
    for (let start = this.#of(id, MESSAGE.passagesFrom); start < end; start += PASSAGE.size) {
      const [label = 0, speakerFrom, termsFrom, termsTo] = this.#passages.numbers.subarray(start);
      const speaker = [...this.#terms.numbers.subarray(speakerFrom, termsFrom)];
      passages.push({
        label,
        speaker,
        terms: [...this.#terms.numbers.subarray(termsFrom, termsTo)],
      });
    }
    return passages;
  }

  #numberOf({ witnesses }: Witnessed): number {
    const [sets, key] = [this.#witnessSets, witnesses?.join()];
    const set = sets.get(key) ?? { witnesses, number: sets.size };
    sets.set(key, set);
    return set.number;
  }

  /** The ids of a branch as far back as the index reaches, oldest first, and their passages' count. */
  #ancestry(leaf: number) {
    const ids: number[] = [];
    let passages = 0;
    for (let id = leaf; this.has(id); id = this.#of(id, MESSAGE.parent)) {
      ids.push(id);
      passages +=
        (this.#of(id, MESSAGE.passagesTo) - this.#of(id, MESSAGE.passagesFrom)) / PASSAGE.size;
    }
    return { ids: ids.reverse(), passages };
  }

  /**
   * `hasChapter` says whether the chapter that hangs on a message counts. What `witness` did not see
   * is left out here, so that it has no part in any score.
   */
  branch(
    leaf: number,
    reader: SearchReader,
    hasChapter: (id: number) => boolean,
    witness?: Witness,
  ): BranchPassages {
    const { ids, passages: most } = this.#ancestry(leaf);
    const [passages, own] = [this.#passages, READERS[reader]];
    const isKnown = [...this.#witnessSets.values()].map((set) => isKnownTo(witness, set));
    const lists = passageLists(most);
    const { messages, numbers, kinds, speakerFrom, termsFrom, termsTo } = lists;
    let count = 0;
    for (const id of ids) {
      const first = this.#of(id, MESSAGE.passagesFrom);
      const end = this.#of(id, MESSAGE.passagesTo);
      for (let start = first, number = 0; start < end; start += PASSAGE.size, number++) {
        const label = passages.at(start + PASSAGE.label);
        const counts =
          isKnown[witnessesIn(label)] &&
          (readersIn(label) === READERS.both || readersIn(label) === own) &&
          (kindIn(label) !== PASSAGE_KINDS.chapter || hasChapter(id));
        if (!counts) continue;
        messages[count] = id;
        numbers[count] = number;
        kinds[count] = kindIn(label);
        speakerFrom[count] = passages.at(start + PASSAGE.speakerFrom);
        termsFrom[count] = passages.at(start + PASSAGE.termsFrom);
        termsTo[count++] = passages.at(start + PASSAGE.termsTo);
      }
    }
    const scenes = [{ first: 0, end: count, list: this.#terms.numbers }];
    return { ...lists, count, scenes, complete: ids[0] === 0 };
  }
}
