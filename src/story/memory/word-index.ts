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

function recordOf(passage: StoryPassage, witnesses: number, known: KnownWords): number[] {
  const name = speakerTerms(passage.speaker);
  const terms = [...termsIn(passage.text, known), ...dateTerms(passage.at)];
  return [labelOf(passage, witnesses), name.length, terms.length, ...name, ...terms];
}

function withRoom(numbers: Int32Array, length: number): Int32Array {
  if (length <= numbers.length) return numbers;
  const larger = new Int32Array(Math.ceil(length * 1.25));
  larger.set(numbers);
  return larger;
}

/**
 * The terms of one scene's messages, on all branches. An object for each passage would take several
 * times the memory, so all are in one list of numbers:
 *
 *     message: parent, how many passages, the passages
 *     passage: label, how many terms its speaker has, how many it has, the former, the latter
 *
 * The list only grows, so a search can go on reading it while a message is renewed.
 */
export class WordIndex {
  #numbers: Int32Array = new Int32Array(0);
  /** It starts at 1, so that a start of 0 can mean no message. */
  #length = 1;
  /** By message id: where it starts in the list. */
  #starts: Int32Array = new Int32Array(0);
  /** The few distinct sets of witnesses, in the order of their numbers. */
  readonly #witnessSets = new Map<string | undefined, Witnessed & { number: number }>();

  get bytes(): number {
    return this.#numbers.byteLength + this.#starts.byteLength;
  }

  has(id: number): boolean {
    return Boolean(this.#starts[id]);
  }

  /** Adds a message, or renews it. */
  put(message: Message, known: KnownWords = new Map()): void {
    const passages = storyPassagesOf(message).map((passage) =>
      recordOf(passage, this.#numberOf(witnessedAs(message, passage)), known),
    );
    const record = [message.parent ?? NO_PARENT, passages.length].concat(...passages);
    const old = this.#starts[message.id];
    if (old && record.every((number, at) => number === this.#numbers[old + at])) return;
    this.#numbers = withRoom(this.#numbers, this.#length + record.length);
    this.#numbers.set(record, this.#length);
    this.#starts = withRoom(this.#starts, message.id + 1);
    this.#starts[message.id] = this.#length;
    this.#length += record.length;
  }

  #numberOf({ witnesses }: Witnessed): number {
    const [sets, key] = [this.#witnessSets, witnesses?.join()];
    const set = sets.get(key) ?? { witnesses, number: sets.size };
    sets.set(key, set);
    return set.number;
  }

  /** The ids of a branch as far back as the index reaches, oldest first, and their passages' count. */
  #ancestry(leaf: number) {
    const [list, starts] = [this.#numbers, this.#starts];
    const ids: number[] = [];
    let passages = 0;
    for (
      let id = leaf, start = starts[id];
      start;
      id = list[start] ?? NO_PARENT, start = starts[id]
    ) {
      ids.push(id);
      passages += list[start + 1] ?? 0;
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
    const list = this.#numbers;
    const at = (index: number) => list[index] ?? 0;
    const { ids, passages: most } = this.#ancestry(leaf);
    const [firsts, own] = [this.#starts, READERS[reader]];
    const isKnown = [...this.#witnessSets.values()].map((set) => isKnownTo(witness, set));
    const lists = passageLists(most);
    const { messages, numbers, kinds, speakerFrom, termsFrom, termsTo } = lists;
    let count = 0;
    for (const id of ids) {
      const first = firsts[id] ?? 0;
      for (let number = 0, start = first + 2; number < at(first + 1); number++) {
        const label = at(start);
        const from = start + 3 + at(start + 1);
        const to = from + at(start + 2);
        const counts =
          isKnown[witnessesIn(label)] &&
          (readersIn(label) === READERS.both || readersIn(label) === own) &&
          (kindIn(label) !== PASSAGE_KINDS.chapter || hasChapter(id));
        if (counts) {
          messages[count] = id;
          numbers[count] = number;
          kinds[count] = kindIn(label);
          speakerFrom[count] = start + 3;
          termsFrom[count] = from;
          termsTo[count++] = to;
        }
        start = to;
      }
    }
    return { ...lists, count, scenes: [{ first: 0, end: count, list }], complete: ids[0] === 0 };
  }
}
