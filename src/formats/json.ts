import { Refusal } from "../lib/refusal.ts";
import { counted } from "../lib/text.ts";
import { kindOf } from "./signature.ts";
import { decodeText, lineAt } from "./text.ts";

/** Far beyond any real file, and shallow enough for whatever walks or stores the value later. */
const DEPTH_LIMIT = 100;

/** An object with a key such as "1000" gets an array that long, so each can cost kilobytes. */
const NUMBERED_LIMIT = 5000;

/** Size alone does not bound the work: ten megabytes can hold five million values. */
export interface JsonLimits {
  values: number;
  /** In any one list or object. */
  items: number;
}

const UNLIMITED: JsonLimits = { values: Infinity, items: Infinity };

/** Enough for a card with 5,000 lorebook entries, each with all that SillyTavern writes. */
export const CARD_LIMITS: JsonLimits = { values: 300_000, items: 10_000 };

const SPACE = /[ \t\r\n]*/y;
const LITERAL = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const PLAIN_KEY = /"\w{1,64}"/y;
/** A stretch of a text. Without its bound, a long one would overflow the pattern's stack. */
const STRETCH = /(?:[ !#-[\]-\uFFFF]+|\\["\\/bfnrt]|\\u[\da-fA-F]{4}){1,1000}/y;

const ORDINARY = { enumerable: true, writable: true, configurable: true };

const startsWithDigit = (key: string) => key >= "0" && key < ":";

const writtenKeys = new WeakMap<object, string[]>();

/** Reads an uploaded JSON file. Trailing commas are forgiven; any other slip is named by line. */
export function readJson(bytes: Uint8Array, limits = UNLIMITED): unknown {
  const kind = kindOf(bytes);
  if (kind) {
    const what = kind === "zip" ? "a zip archive (such as CHARX)" : `a picture (${kind})`;
    throw new Refusal(`That file is ${what}, not JSON. Please export it as JSON and try again.`);
  }
  const text = decodeText(bytes).trimEnd();
  if (text === "") throw new Refusal("That file is empty. Export it again and upload the new one.");
  return parseJson(text, limits);
}

export const parseJson = (text: string, limits = UNLIMITED): unknown =>
  new Parser(text, limits).document();

/** A parsed object's keys in the file's order, repeats included. JavaScript puts "1" before "2". */
export const keysAsWritten = (object: object): string[] =>
  writtenKeys.get(object) ?? Object.keys(object);

/** An object that `JSON.stringify` writes in the order given, whatever its keys look like. */
export function inOrder(entries: readonly (readonly [string, unknown])[]): object {
  const keys = [...new Set(entries.map(([key]) => key))];
  return new Proxy(Object.fromEntries(entries), { ownKeys: () => keys });
}

/** Stands in for `JSON.parse`, which reorders keys and whose errors often lack a place. */
class Parser {
  #at = 0;
  #values = 0;
  #numbered = 0;
  readonly #text: string;
  readonly #limits: JsonLimits;

  constructor(text: string, limits: JsonLimits) {
    this.#text = text;
    this.#limits = limits;
  }

  document(): unknown {
    const value = this.#value(0);
    if (this.#peek() === "{") this.#fail("a second value begins, as in a chat file (JSONL)");
    if (this.#peek() !== "") this.#expected("the end of the file");
    return value;
  }

  #value(depth: number): unknown {
    if (++this.#values > this.#limits.values) {
      throw new Refusal(
        `That file holds more than the ${counted(this.#limits.values, "value")} allowed. Split it into smaller files.`,
      );
    }
    const next = this.#peek();
    if (next === "{") return this.#object(depth + 1);
    if (next === "[") return this.#items("]", depth + 1, () => this.#value(depth + 1));
    if (next === '"') return this.#string();
    const start = this.#at;
    if (!this.#skip(LITERAL)) this.#expected("a value");
    return JSON.parse(this.#text.slice(start, this.#at));
  }

  #object(depth: number): object {
    const object: Record<string, unknown> = {};
    let reordered = false;
    const keys = this.#items("}", depth, () => {
      const key = this.#key();
      const value = this.#value(depth);
      reordered ||= startsWithDigit(key) || Object.hasOwn(object, key);
      // Assigning to this one would set the prototype.
      if (key !== "__proto__") object[key] = value;
      else Object.defineProperty(object, key, { value, ...ORDINARY });
      return key;
    });
    if (reordered) writtenKeys.set(object, keys);
    if (reordered && keys.some(startsWithDigit) && ++this.#numbered > NUMBERED_LIMIT) {
      this.#fail(`more than ${counted(NUMBERED_LIMIT, "object")} have numbers as keys`);
    }
    return object;
  }

  #items<T>(closer: "}" | "]", depth: number, item: () => T): T[] {
    if (depth > DEPTH_LIMIT) this.#fail(`it is nested more than ${DEPTH_LIMIT} levels deep`);
    const items: T[] = [];
    this.#at++;
    while (this.#peek() !== closer) {
      if (items.push(item()) > this.#limits.items) {
        throw new Refusal(
          `That file has more than ${counted(this.#limits.items, "item")} in one place. Split it into smaller files.`,
        );
      }
      if (this.#peek() === closer) break;
      if (this.#peek() !== ",") this.#expected(`a comma or ${closer}`);
      this.#at++;
    }
    this.#at++;
    return items;
  }

  #key(): string {
    if (this.#peek() !== '"') this.#expected("a key in straight double quotes");
    const start = this.#at;
    const key = this.#skip(PLAIN_KEY) ? this.#text.slice(start + 1, this.#at - 1) : this.#string();
    if (this.#peek() !== ":") this.#expected("a colon");
    this.#at++;
    return key;
  }

  #string(): string {
    const start = this.#at++;
    while (this.#skip(STRETCH));
    const next = this.#text.charAt(this.#at);
    if (next === "") this.#expected("a closing quote");
    if (next === "\\") this.#fail("a backslash starts no known escape (write `\\\\` for one)");
    if (next === "\n") this.#fail("a text has no closing quote (write `\\n` for a line break)");
    if (next !== '"') this.#fail("a text holds a tab or another control character");
    return JSON.parse(this.#text.slice(start, ++this.#at));
  }

  #peek(): string {
    if (this.#text.charCodeAt(this.#at) <= 0x20) this.#skip(SPACE);
    return this.#text.charAt(this.#at);
  }

  #skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    const found = pattern.test(this.#text);
    if (found) this.#at = pattern.lastIndex;
    return found;
  }

  #expected(wanted: string): never {
    const [found] = this.#text.slice(this.#at, this.#at + 2);
    if (found === undefined) this.#fail(`it is cut short where ${wanted} should follow`);
    if (found === "/") this.#fail("JSON allows no comments");
    if (found === "`") this.#fail("a Markdown code fence is in the way");
    this.#fail(`expected ${wanted} but found ${JSON.stringify(found)}`);
  }

  #fail(cause: string): never {
    const line = lineAt(this.#text, this.#at);
    throw new Refusal(`That file cannot be read as JSON: on line ${line}, ${cause}.`);
  }
}
