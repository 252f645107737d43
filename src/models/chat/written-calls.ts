import { isObject } from "../http/json.ts";
import type { Tool } from "../model.ts";
import { anyOf, beginningsOf } from "../template-marks.ts";

/** A code fence or a list's bracket before a call is part of the call. */
const LEAD_IN = String.raw`(?:\`\`\`\w{0,12}\s{0,8})?(?:\[\s{0,8})?`;
const OBJECT_START = String.raw`\{\s{0,20}"[^"\n]{1,64}"\s?:`;
const UNFINISHED_START = String.raw`\{\s{0,20}(?:"[^"\n]{0,64}"?\s?)?|\`{1,2}`;
const LONGEST_START = 200;

/** A longer object is judged by this much of it, so that the stream is not held up for good. */
const LONGEST_OBJECT = 2000;
const JSON_TOKEN = /"((?:[^"\\]|\\.)*)(?:"(\s*:\s*\[?)?|\\?$)|[{}]/gs;

/**
 * Finds untagged tool calls in streamed prose: JSON, or `direct_scene(…)`. It is:
 * - passing text on, while nothing is `#held`;
 * - holding what may be the start of a call, until more text decides;
 * - done, once a call is `found`. Nothing more is passed on.
 */
export class WrittenCalls {
  found = false;
  readonly #tools: readonly Tool[];
  readonly #start: RegExp;
  readonly #unfinished: RegExp;
  #held = "";

  constructor(tools: readonly Tool[]) {
    const names = tools.flatMap(({ name }) => [name, `functions.${name}`]);
    const named = names.length > 0 ? String.raw`|(?:${anyOf(names)}):?\s?[({]` : "";
    const halfNamed = names.length > 0 ? String.raw`|(?:${anyOf(names)}):?\s?` : "";
    this.#tools = tools;
    this.#start = new RegExp(`${LEAD_IN}(?:(?<object>${OBJECT_START})${named})`);
    this.#unfinished = new RegExp(
      String.raw`${LEAD_IN}(?:${UNFINISHED_START}${halfNamed}|\b(?:${anyOf(beginningsOf(names))}))?$`,
    );
  }

  /** Returns the text that is now known to be prose. */
  push(text: string, finished: boolean): string {
    let rest = this.#held + text;
    let prose = "";
    for (let match = this.#start.exec(rest); match; match = this.#start.exec(rest)) {
      const opening = match.groups?.object;
      const start = match.index + match[0].length - (opening?.length ?? 0);
      const object = readObject(rest.slice(start, start + LONGEST_OBJECT));
      const isWhole = object.closed || finished || object.text.length === LONGEST_OBJECT;
      this.found = !opening || (isWhole && this.#isCall(object));
      if (this.found || !isWhole) {
        this.#held = rest.slice(match.index);
        return prose + rest.slice(0, match.index);
      }
      prose += rest.slice(0, start) + object.text;
      rest = rest.slice(start + object.text.length);
    }
    this.#held = finished ? "" : (this.#unfinished.exec(rest.slice(-LONGEST_START))?.[0] ?? "");
    return prose + rest.slice(0, rest.length - this.#held.length);
  }

  /** Drops the held text, which turned out to be reasoning. */
  forget(): void {
    this.#held = "";
  }

  /** Tells a call from a story's status block, which may have a name and share keys with a tool. */
  #isCall({ text, keys, lists }: WrittenObject): boolean {
    const namesFunction = /"(?:tool_)?name"\s*:\s*"[a-z][\w.-]*"/.test(text);
    if (namesFunction && /"(?:arguments|parameters)"\s*:/.test(text)) return true;
    return this.#tools.some(
      ({ name, parameters: { properties } }) =>
        text.includes(`"${name}"`) ||
        keys.every((key) => Object.hasOwn(properties, key)) ||
        lists.some((key) => takesObjects(properties[key])),
    );
  }
}

/** Whether a parameter is a list of objects, such as a speaking plan. Only a call has one. */
const takesObjects = (schema: unknown): boolean =>
  isObject(schema) && isObject(schema.items) && schema.items.type === "object";

interface WrittenObject {
  text: string;
  closed: boolean;
  keys: string[];
  /** The keys whose value is a list. */
  lists: string[];
}

/** Reads the object that `source` starts with. It may be cut off, or not quite be JSON. */
function readObject(source: string): WrittenObject {
  const keys: string[] = [];
  const lists: string[] = [];
  let depth = 0;
  for (const { 0: token, 1: key = "", 2: colon, index } of source.matchAll(JSON_TOKEN)) {
    if (token === "{") depth++;
    else if (token === "}" && --depth === 0) {
      return { text: source.slice(0, index + 1), closed: true, keys, lists };
    } else if (colon && depth === 1) {
      keys.push(key);
      if (colon.endsWith("[")) lists.push(key);
    }
  }
  return { text: source, closed: false, keys, lists };
}
