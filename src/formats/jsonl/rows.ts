import { escapeMarkdown, Refusal } from "../../lib/refusal.ts";
import { pacer } from "../../lib/slices.ts";
import { formatNumber } from "../../lib/text.ts";
import type { Fields } from "../fields.ts";
import { parseJsonKeepingOrder } from "../json.ts";
import { DEPTH_LIMIT, type JsonListener, walkJson } from "../json-syntax.ts";

/** Nothing else runs while a row is parsed, so its size is limited. The largest card must fit. */
const ROW_LENGTH_LIMIT = 12_000_000;
const ROW_VALUES_LIMIT = 400_000;
const LINE_LIMIT = 3_000_000;

export interface JsonRow {
  line: number;
  fields: Fields;
}

export const refusalOnLine = (line: number, cause: string): Refusal =>
  new Refusal(`Nothing was imported: on line ${formatNumber(line)}, ${cause}.`);

/** Thrown to stop jsonc-parser at the end of a row, since it has no other way to stop. */
const END_OF_ROW = Symbol("end of row");

/** Checks the object at `start` for syntax and size, and returns its text and its last line. */
function scanRow(text: string, start: number, line: number) {
  const rest = text.slice(start, start + ROW_LENGTH_LIMIT + 1);
  let row = { json: "", lastLine: line };
  let values = 0;
  const checkSize = (length = 0) => {
    if (length <= ROW_LENGTH_LIMIT && values <= ROW_VALUES_LIMIT) return;
    throw refusalOnLine(
      line,
      "an entry is over the 12 million characters or 400,000 values allowed",
    );
  };
  const countValue = () => {
    values++;
    checkSize();
  };
  const listener: JsonListener = {
    open(_, depth) {
      if (depth > DEPTH_LIMIT) {
        throw refusalOnLine(line, `an entry is nested more than ${DEPTH_LIMIT} levels deep`);
      }
      countValue();
    },
    close(depth, lastLine, end) {
      if (depth > 1) return;
      checkSize(end);
      row = { json: rest.slice(0, end), lastLine };
      throw END_OF_ROW;
    },
    literal: countValue,
    fault: checkSize,
  };
  try {
    walkJson(rest, listener, line);
  } catch (thrown) {
    if (thrown !== END_OF_ROW) throw thrown;
  }
  return row;
}

/** Parses a row that `scanRow` has checked. `JSON.parse` then fails only on a trailing comma. */
function parseRow(json: string): Fields {
  try {
    return JSON.parse(json);
  } catch {
    return parseJsonKeepingOrder(json) as Fields;
  }
}

/**
 * Yields the objects of JSON Lines, also where an editor has indented them or made them a list.
 * `list` is "none" unless `[` comes before the first object, "open" from there, and "closed" after
 * the `]`, when no object may follow.
 */
export async function* jsonRowsIn(text: string): AsyncGenerator<JsonRow> {
  const pace = pacer();
  // Skips what lies between rows, a bounded amount at a time, and never splits a CRLF.
  const separators = /(?:\r\n|[\s,]){0,100000}/y;
  let list: "none" | "open" | "closed" = "none";
  let line = 1;
  let started = false;
  for (let at = 0; at < text.length; await pace()) {
    separators.lastIndex = at;
    const gap = separators.exec(text)?.[0];
    let read = gap || text.charAt(at);
    if (gap) line += gap.match(/\r\n?|\n/g)?.length ?? 0;
    else if (read === "{" && list !== "closed") {
      const { json, lastLine } = scanRow(text, at, line);
      yield { line, fields: parseRow(json) };
      read = json;
      line = lastLine;
      started = true;
    } else if (read === "[" && list === "none" && !started) list = "open";
    else if (read === "]" && list === "open") list = "closed";
    else {
      const found = escapeMarkdown(JSON.stringify(read));
      throw refusalOnLine(
        line,
        `${found} stands where a chat file has a JSON object, starting with {`,
      );
    }
    at += read.length;
    if (line > LINE_LIMIT) {
      throw new Refusal(
        "That file has more than the 3 million lines allowed. Import a shorter one.",
      );
    }
  }
  if (list === "open") throw refusalOnLine(line, "the file is cut short before its closing ]");
}
