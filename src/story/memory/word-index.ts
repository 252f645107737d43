import type { Message } from "../message.ts";
import { type SearchReader, type StoryPassage, storyPassagesOf } from "./passages.ts";
import { dateTerms, type KnownWords, speakerTerms, termsIn } from "./terms.ts";

/** Who may find a passage. */
const AUDIENCE = { both: 0, writer: 1, table: 2, chapter: 3 };

const NO_PARENT = -1;

/** The passages of one branch that a reader may find, oldest first. Scores are lists in this order. */
export interface BranchPassages {
  count: number;
  /** The id of each one's message, and its number in `storyPassagesOf` that message. */
  messages: Int32Array;
  numbers: Int32Array;
  /** False if the index lacks the oldest part of the branch. */
  complete: boolean;
  /** Where in `list` each one's terms are. A scan reads them there, since `termsAt` makes an object. */
  list: Int32Array;
  termsFrom: Int32Array;
  termsTo: Int32Array;
  isChapter(passage: number): boolean;
  /** Whether any of its speaker's terms is among `names`. */
  isSpokenBy(passage: number, names: ReadonlySet<number>): boolean;
  termsAt(passage: number): Int32Array;
}

function recordOf(passage: StoryPassage, known: KnownWords): number[] {
  const { kind, onlyFor = "both", speaker, text, at } = passage;
  const name = speakerTerms(speaker);
  const terms = [...termsIn(text, known), ...dateTerms(at)];
  const audience = AUDIENCE[kind === "chapter" ? kind : onlyFor];
  return [audience, name.length, terms.length, ...name, ...terms];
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
 *     passage: audience, how many terms its speaker has, how many it has, the former, the latter
 *
 * The list only grows, so a search can go on reading it while a message is renewed.
 */
export class WordIndex {
  #numbers: Int32Array = new Int32Array(0);
  /** It starts at 1, so that a start of 0 can mean no message. */
  #length = 1;
  /** By message id: where it starts in the list. */
  #starts: Int32Array = new Int32Array(0);

  get bytes(): number {
    return this.#numbers.byteLength + this.#starts.byteLength;
  }

  has(id: number): boolean {
    return Boolean(this.#starts[id]);
  }

  /** Adds a message, or renews it. */
  put(message: Message, known: KnownWords = new Map()): void {
    const passages = storyPassagesOf(message).map((passage) => recordOf(passage, known));
    const record = [message.parent ?? NO_PARENT, passages.length].concat(...passages);
    const old = this.#starts[message.id];
    if (old && record.every((number, at) => number === this.#numbers[old + at])) return;
    this.#numbers = withRoom(this.#numbers, this.#length + record.length);
    this.#numbers.set(record, this.#length);
    this.#starts = withRoom(this.#starts, message.id + 1);
    this.#starts[message.id] = this.#length;
    this.#length += record.length;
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

  /** `hasChapter` says whether the chapter that hangs on a message counts. */
  branch(leaf: number, reader: SearchReader, hasChapter: (id: number) => boolean): BranchPassages {
    const list = this.#numbers;
    const at = (index: number) => list[index] ?? 0;
    const { ids, passages: most } = this.#ancestry(leaf);
    const [firsts, own] = [this.#starts, AUDIENCE[reader]];
    const messages = new Int32Array(most);
    const numbers = new Int32Array(most);
    const starts = new Int32Array(most);
    const termsFrom = new Int32Array(most);
    const termsTo = new Int32Array(most);
    const chapters = new Uint8Array(most);
    let count = 0;
    for (const id of ids) {
      const first = firsts[id] ?? 0;
      for (let number = 0, start = first + 2; number < at(first + 1); number++) {
        const audience = at(start);
        const from = start + 3 + at(start + 1);
        const to = from + at(start + 2);
        const counts =
          audience === AUDIENCE.chapter
            ? reader === "writer" && hasChapter(id)
            : audience === AUDIENCE.both || audience === own;
        if (counts) {
          messages[count] = id;
          numbers[count] = number;
          if (audience === AUDIENCE.chapter) chapters[count] = 1;
          termsFrom[count] = from;
          termsTo[count] = to;
          starts[count++] = start;
        }
        start = to;
      }
    }
    return {
      count,
      messages,
      numbers,
      complete: ids[0] === 0,
      list,
      termsFrom,
      termsTo,
      isChapter: (passage) => chapters[passage] === 1,
      isSpokenBy(passage, names) {
        const end = termsFrom[passage] ?? 0;
        for (let index = (starts[passage] ?? 0) + 3; index < end; index++) {
          if (names.has(at(index))) return true;
        }
        return false;
      },
      termsAt: (passage) => list.subarray(termsFrom[passage], termsTo[passage]),
    };
  }
}
