import { Buffer } from "node:buffer";
import { Refusal } from "../story/refusal.ts";
import { decodeText } from "./text.ts";

/** Far beyond any real file, and shallow enough for whatever walks or stores the value later. */
const DEPTH_LIMIT = 100;

const SIGNATURES = [
  [/^\x89PNG/, "a PNG image"],
  [/^PK\p{Cc}{2}/u, "a zip archive (such as CHARX)"],
  [/^\xFF\xD8\xFF/, "a JPEG image"],
  [/^RIFF.{4}WEBP/s, "a WebP image"],
] as const;

const SPACE = /[ \t\r\n]*/y;
const LITERAL = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const PLAIN_TEXT = /[ !#-[\]-\uFFFF]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;

const writtenKeys = new WeakMap<object, string[]>();

/** Reads an uploaded JSON file. Trailing commas are forgiven; any other slip is named by line. */
export function readJson(bytes: Uint8Array): unknown {
  const head = Buffer.from(bytes.subarray(0, 12)).toString("latin1");
  const kind = SIGNATURES.find(([signature]) => signature.test(head))?.[1];
  if (kind) {
    throw new Refusal(`That file is ${kind}, not JSON. Please export it as JSON and try again.`);
  }
  const text = decodeText(bytes).trimEnd();
  if (text === "") throw new Refusal("That file is empty. Export it again and upload the new one.");
  return parseJson(text);
}

export const parseJson = (text: string): unknown => new Parser(text).document();

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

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
  private at = 0;
  private readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  document(): unknown {
    const value = this.value(0);
    if (this.peek() === "{") this.fail("a second value begins, as in a chat file (JSONL)");
    if (this.peek() !== "") this.expected("the end of the file");
    return value;
  }

  private value(depth: number): unknown {
    const next = this.peek();
    if (next === "{") return this.object(depth + 1);
    if (next === "[") return this.items("]", depth + 1, () => this.value(depth + 1));
    if (next === '"') return this.string();
    const start = this.at;
    if (!this.skip(LITERAL)) this.expected("a value");
    return JSON.parse(this.text.slice(start, this.at));
  }

  private object(depth: number): object {
    const entries = this.items("}", depth, () => [this.key(), this.value(depth)] as const);
    const object = Object.fromEntries(entries);
    const keys = entries.map(([key]) => key);
    const held = Object.keys(object);
    if (keys.some((key, at) => key !== held[at])) writtenKeys.set(object, keys);
    return object;
  }

  private items<T>(closer: "}" | "]", depth: number, item: () => T): T[] {
    if (depth > DEPTH_LIMIT) this.fail(`it is nested more than ${DEPTH_LIMIT} levels deep`);
    const items: T[] = [];
    this.at++;
    while (this.peek() !== closer) {
      items.push(item());
      if (this.peek() === closer) break;
      if (this.peek() !== ",") this.expected(`a comma or ${closer}`);
      this.at++;
    }
    this.at++;
    return items;
  }

  private key(): string {
    if (this.peek() !== '"') this.expected("a key in straight double quotes");
    const key = this.string();
    if (this.peek() !== ":") this.expected("a colon");
    this.at++;
    return key;
  }

  private string(): string {
    const start = this.at++;
    do this.skip(PLAIN_TEXT);
    while (this.skip(ESCAPE));
    const next = this.text.charAt(this.at);
    if (next === "") this.expected("a closing quote");
    if (next === "\\") this.fail("a backslash starts no known escape (write `\\\\` for one)");
    if (next === "\n") this.fail("a text has no closing quote (write `\\n` for a line break)");
    if (next !== '"') this.fail("a text holds a tab or another control character");
    return JSON.parse(this.text.slice(start, ++this.at));
  }

  private peek(): string {
    this.skip(SPACE);
    return this.text.charAt(this.at);
  }

  private skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    const found = pattern.test(this.text);
    if (found) this.at = pattern.lastIndex;
    return found;
  }

  private expected(wanted: string): never {
    const [found] = this.text.slice(this.at, this.at + 2);
    if (found === undefined) this.fail(`it is cut short where ${wanted} should follow`);
    if (found === "/") this.fail("JSON allows no comments");
    if (found === "`") this.fail("a Markdown code fence is in the way");
    this.fail(`expected ${wanted} but found ${JSON.stringify(found)}`);
  }

  private fail(cause: string): never {
    const line = this.text.slice(0, this.at).split("\n").length;
    throw new Refusal(`That file cannot be read as JSON: on line ${line}, ${cause}.`);
  }
}
