import { escaped, Refusal } from "../../lib/refusal.ts";
import { pacer } from "../../lib/slices.ts";
import { figure } from "../../lib/text.ts";
import { isObject } from "../../models/http/json.ts";
import { parseJson } from "../json.ts";

/** One row is parsed in one go, so these bound how long that takes. The largest card must fit. */
const ROW_LENGTH_LIMIT = 12_000_000;
const ROW_VALUES_LIMIT = 400_000;
const DEPTH_LIMIT = 100;
const LINE_LIMIT = 3_000_000;

/** One JSON object of a file, and the line that it starts on. */
export interface Row {
  line: number;
  fields: Record<string, unknown>;
}

export const faultOn = (line: number, cause: string): Refusal =>
  new Refusal(`Nothing was imported: on line ${figure(line)}, ${cause}.`);

/** Where the object at `start` ends, or else where it is plainly broken. */
function endOf(text: string, start: number, line: number): number {
  let depth = 0;
  let values = 0;
  let quoted = false;
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (at - start > ROW_LENGTH_LIMIT || values > ROW_VALUES_LIMIT) {
      throw faultOn(line, "an entry is over the 12 million characters or 400,000 values allowed");
    }
    if (char === '"') quoted = !quoted;
    else if (quoted) {
      if (char === "\n") return at + 1;
      if (char === "\\") at++;
    } else if (char === ",") values++;
    else if (char === "{" || char === "[") {
      values++;
      if (++depth > DEPTH_LIMIT) {
        throw faultOn(line, `an entry is nested more than ${DEPTH_LIMIT} levels deep`);
      }
    } else if ((char === "}" || char === "]") && --depth === 0) return at + 1;
    else if (char === "\n" && text[at + 1] === "{" && depth === 1) return at;
  }
  return text.length;
}

function parsed(json: string, line: number): unknown {
  for (const parse of [JSON.parse, parseJson]) {
    try {
      return parse(json);
    } catch {
      // The second is slower, but forgives trailing commas.
    }
  }
  // Once more from its place in the file, for a refusal that names the right line.
  return parseJson("\n".repeat(line - 1) + json);
}

function linesIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Yields the objects of JSON Lines, also where an editor has indented them or made them a list. */
export async function* rowsOf(text: string): AsyncGenerator<Row> {
  const pace = pacer();
  const between = /[\s,]{0,100000}/y;
  let list: "none" | "open" | "closed" = "none";
  let line = 1;
  let started = false;
  for (let at = 0; at < text.length; await pace()) {
    between.lastIndex = at;
    let read = between.exec(text)?.[0] || text.charAt(at);
    if (read === "{" && list !== "closed") {
      read = text.slice(at, endOf(text, at, line));
      const fields = parsed(read, line);
      if (isObject(fields)) yield { line, fields };
      started = true;
    } else if (read === "[" && list === "none" && !started) list = "open";
    else if (read === "]" && list === "open") list = "closed";
    else if (!/^[\s,]/.test(read)) {
      const found = escaped(JSON.stringify(read));
      throw faultOn(line, `${found} stands where a chat file has a JSON object, starting with {`);
    }
    at += read.length;
    line += linesIn(read);
    if (line > LINE_LIMIT) {
      throw new Refusal(
        "That file has more than the 3 million lines allowed. Import a shorter one.",
      );
    }
  }
  if (list === "open") throw faultOn(line, "the file is cut short before its closing ]");
}
