import { z } from "zod";
import { quoted, Refusal } from "../../lib/refusal.ts";
import { formatNumber } from "../../lib/text.ts";
import { type Fragment, keyOf } from "../../story/fragments/fragment.ts";
import { CARD_LIMIT, inList, LISTS } from "../../story/fragments/lists.ts";
import { sameName } from "../../story/lookup.ts";
import { ROOT } from "../../story/message.ts";
import { CAST_LIMIT } from "../../story/scene.ts";
import { readRow } from "../jsonl/fields.ts";
import { type JsonRow, refusalOnLine } from "../jsonl/rows.ts";
import {
  type FileCharacter,
  type FileMessage,
  FRAGMENT_LIMIT,
  fileEntrySchema,
  fileHeaderSchema,
  MESSAGE_LIMIT,
  SCENE_FILE_FORMAT,
  type SceneFile,
  TAKE_LIMIT,
} from "./schema.ts";

export function checkMessageLimit({
  messages,
  hidden,
}: Pick<SceneFile, "messages" | "hidden">): void {
  // The root does not count as a message.
  if (messages.length - 1 + hidden.length <= MESSAGE_LIMIT) return;
  throw new Refusal(
    `That file has more than the ${formatNumber(MESSAGE_LIMIT)} messages allowed, counting every take. Import a shorter one, such as a checkpoint.`,
  );
}

/** Checks a file's messages as they come, and numbers them afresh so that no id is left unused. */
class MessageChecker {
  readonly messages: FileMessage[] = [];
  readonly #places = new Map<number, number>();
  readonly #lines: number[] = [];
  readonly #children: number[] = [];
  #lastId = -1;

  placeOf(id: number, key: string, line: number): number {
    const place = this.#places.get(id);
    if (place !== undefined) return place;
    throw refusalOnLine(
      line,
      `\`${key}\` is ${id}, and there is no such message before it is needed`,
    );
  }

  add(message: FileMessage, line: number): void {
    const id = this.messages.length;
    if ((message.kind === "root") !== (id === ROOT)) {
      throw refusalOnLine(line, "the first message must be the `root`, and no other may be");
    }
    if (message.id <= this.#lastId)
      throw refusalOnLine(line, "`id` must be above the one before it");
    const placed = message.kind === "root" ? message : this.#underParent(message, line);
    this.#lastId = message.id;
    this.#places.set(message.id, id);
    this.#lines.push(line);
    this.#children.push(0);
    this.messages.push({ ...placed, id });
  }

  /** Checks and renumbers each `next`, which can only be done once all messages are read. */
  linkForward(): void {
    for (const message of this.messages) {
      if (message.next === undefined) continue;
      const next = this.messages[this.#places.get(message.next) ?? ROOT];
      if (!next || next.kind === "root" || next.parent !== message.id) {
        throw refusalOnLine(
          this.#lines[message.id] ?? 1,
          "`next` must be one of that message's children",
        );
      }
      message.next = next.id;
    }
  }

  #underParent(message: Exclude<FileMessage, { kind: "root" }>, line: number): FileMessage {
    const parent = this.placeOf(message.parent, "parent", line);
    const siblings = this.#children[parent] ?? 0;
    if (siblings === TAKE_LIMIT) {
      throw refusalOnLine(line, `a message has more than the ${TAKE_LIMIT} takes allowed`);
    }
    this.#children[parent] = siblings + 1;
    if (message.kind === "reply" && message.turn) {
      const before = this.messages[parent];
      if (before?.kind !== "reply" || (before.turn ?? 0) !== message.turn - 1) {
        throw refusalOnLine(line, "`turn` must be 0, or one more than that of the reply before it");
      }
      if (!message.exchange) throw refusalOnLine(line, "a reply with a `turn` needs an `exchange`");
    }
    return { ...message, parent };
  }
}

function problemWithCharacter(
  cast: readonly FileCharacter[],
  { card }: FileCharacter,
): string | undefined {
  if (cast.length === CAST_LIMIT) return `the cast goes over its limit of ${CAST_LIMIT}`;
  if (cast.some((other) => sameName(other.card.name, card.name))) {
    return `${quoted(card.name)} is in the cast a second time`;
  }
  if (new Set(card.fragments.map(keyOf)).size < card.fragments.length) {
    return "a card has two fragments with one id";
  }
  const full = LISTS.find((list) => inList(card.fragments, list).length > CARD_LIMIT);
  return full && `a card has more than ${CARD_LIMIT} ${full} fragments`;
}

function addCharacter({ cast }: SceneFile, character: FileCharacter, line: number): void {
  const problem = problemWithCharacter(cast, character);
  if (problem) throw refusalOnLine(line, problem);
  cast.push(character);
}

function addFragment({ fragments }: SceneFile, fragment: Fragment, line: number): void {
  const { id } = fragment;
  if (fragments.some((it) => it.id === id)) throw refusalOnLine(line, `\`${id}\` is repeated`);
  if (fragments.push(fragment) > FRAGMENT_LIMIT) {
    throw refusalOnLine(line, `there are more than the ${FRAGMENT_LIMIT} fragments allowed`);
  }
}

function readHeader(row: JsonRow) {
  const { format } = readRow(row, z.object({ format: z.number().int().min(1) }));
  if (format <= SCENE_FILE_FORMAT) return readRow(row, fileHeaderSchema);
  throw new Refusal(
    `That scene is in format ${format}, and this Troupe reads up to ${SCENE_FILE_FORMAT}. Ask the host to update it.`,
  );
}

/** Reads Troupe's own file, whose first row has been taken already. */
export async function readSceneFile(
  first: JsonRow,
  rows: AsyncIterable<JsonRow>,
): Promise<SceneFile> {
  const header = readHeader(first);
  const tree = new MessageChecker();
  const file: SceneFile = { header, cast: [], fragments: [], messages: tree.messages, hidden: [] };
  let ended = false;
  for await (const row of rows) {
    const { line } = row;
    if (ended) throw refusalOnLine(line, "something follows the `end`");
    const entry = readRow(row, fileEntrySchema);
    if (entry.kind === "end") ended = true;
    else if (entry.kind === "character") addCharacter(file, entry, line);
    else if (entry.kind === "fragment") addFragment(file, entry.fragment, line);
    else if (entry.kind === "hidden") {
      file.hidden.push({ ...entry, after: tree.placeOf(entry.after, "after", line) });
    } else tree.add(entry, line);
    checkMessageLimit(file);
  }
  if (!ended) throw new Refusal("That file is cut short: it has no `end` line. Export it again.");
  tree.linkForward();
  const head = tree.placeOf(header.head, "head", first.line);
  const leftBehind = header.leftBehind.map((id) => tree.placeOf(id, "leftBehind", first.line));
  return { ...file, header: { ...header, head, leftBehind } };
}
