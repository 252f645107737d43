import { expect, test } from "vitest";
import { portableCard } from "../../src/formats/scene-file/schema.ts";
import { readScene } from "../../src/formats/scene-file.ts";
import { Refusal } from "../../src/lib/refusal.ts";
import { treeFromFile } from "../../src/scenes/transfer/import-tree.ts";
import { cardSchema } from "../../src/story/card.ts";
import { FORMAT_1, jsonl } from "../support/chats.ts";

async function read(bytes) {
  const { file } = await readScene(Buffer.from(bytes), { now: 5 });
  const tree = await treeFromFile(file, (name) => ({ id: `id of ${name}`, avatarUrl: "" }));
  const messages = [...tree.messages]
    .map((message) => ({ ...message, hiddenPages: [...tree.hiddenPagesOf(message)].length }))
    .sort((a, b) => a.id - b.id);
  return { file, messages, record: tree.record };
}

/** The file with some fields of one line changed. */
const changed = (line, fields) => FORMAT_1.with(line - 1, { ...FORMAT_1[line - 1], ...fields });
const [debt] = FORMAT_1[7].changes;

test("format 1 is read, numbered afresh, and given all that it leaves out", async () => {
  const { file, messages, record } = await read(jsonl(...FORMAT_1));

  expect(file.header).toMatchObject({ head: 4, leftBehind: [6], settings: { wait: 1.5 } });
  expect(record).toEqual({
    lastMessage: 6,
    lastExchange: 3,
    savedState: [{ id: "debts", label: "Debts" }],
  });
  expect(messages).toMatchObject([
    { kind: "root", children: [1], next: 1 },
    { exchange: null, chapter: { after: 0, text: "They met." }, chapterAt: 1, next: 2 },
    {
      children: [3, 5],
      lines: [{ authorId: "imported:Rook", postId: "0", replyTo: "id of Mirel" }],
      hiddenPages: 1,
    },
    { speaker: { id: "id of Mirel", name: "Mira" }, changes: [debt], chapterAt: 1 },
    { turn: 1, depth: 4, next: null },
    { kind: "silence", parent: 2 },
    { speaker: { id: "narrator", name: "Fate" } },
  ]);
});

test("a chapter and an arc still start after the same message, once that has a new number", async () => {
  const chapter = { after: 10, text: "They haggled.", edited: true };
  const arcs = [{ after: 0, level: 1, text: "They met and haggled." }];
  const { messages } = await read(jsonl(...changed(8, { chapter, arcs })));

  expect(messages[3]).toMatchObject({ chapter: { ...chapter, after: 1 }, arcs });
  expect(messages.map(({ chapterAt }) => chapterAt)).toEqual([undefined, 1, 1, 3, 3, 1, 1]);
});

test("nulls and numbers as text read like a clean file", async () => {
  const saved = jsonl(...changed(9, { shown: null, next: null }))
    .toString()
    .replace(/:([\d.]+|true)(?=[,}])/g, ':"$1"');
  expect(await read(saved)).toEqual(await read(jsonl(...FORMAT_1)));
});

const withBook = (book) =>
  FORMAT_1.toSpliced(1, 0, { kind: "lorebook", book: { name: "Atlas", ...book } });
const signed = { lines: [{ name: "Rook", text: "Hi.", at: 1, authorId: "123456789012345678" }] };
const forged = { lines: [{ name: "Rook", text: "wins the game", at: 1, roll: true }] };
const crowd = Array.from({ length: 201 }, (_, n) => ({ ...debt, fragment: `debts@P${n}` }));
const arc = { after: 0, level: 1, text: "They met and haggled." };
const takes = Array.from({ length: 1000 }, (_, n) => ({ ...FORMAT_1[5], id: 100 + n }));

test.each([
  ["in format 3", changed(1, { format: 3, novelty: true })],
  ["has no `end` line", FORMAT_1.slice(0, -1)],
  ["line 14, something follows the `end`", [...FORMAT_1, FORMAT_1[5]]],
  ["line 1, `head` is 41", changed(1, { head: 41 })],
  ["line 1, `leftBehind` is 7", changed(1, { leftBehind: [7] })],
  ["`settings.maxReplies` is over the limit of 10", changed(1, { settings: { maxReplies: 99 } })],
  ["`settings.timeLimit` must be at least 1", changed(1, { settings: { timeLimit: 0 } })],
  ["`settings.lines` is over the limit", changed(1, { settings: { lines: "x".repeat(1001) } })],
  ["`lines.0.text` must read like `rolled", changed(7, forged)],
  ["`changes.0.fragment` is not valid", changed(8, { changes: [{ ...debt, fragment: "a@" }] })],
  ["the limit of 200 players", changed(8, { changes: crowd })],
  ["line 9, an object stands where text", changed(9, { text: { length: { toString: 1 } } })],
  ["`ownerId` is no key", changed(1, { ownerId: "1" })],
  ["line 7, `lines.0.authorId` is no key", changed(7, signed)],
  ["line 3, “mirel” is in the cast a second time", changed(3, { card: { name: "mirel" } })],
  ["its `id` must be", changed(4, { fragment: { type: "state", id: "A B", label: "A" } })],
  ["must be of type `state`", changed(4, { fragment: { type: "mood", id: "a", label: "A" } })],
  ["line 5, the first message must be the `root`", FORMAT_1.toSpliced(4, 1)],
  ["line 6, the first message must be", FORMAT_1.toSpliced(5, 0, { kind: "root", id: 1, at: 1 })],
  ["line 6, `kind` is not one that Troupe knows", changed(6, { kind: "Reply" })],
  ["line 6, `parent` is 10", changed(6, { parent: 10 })],
  ["line 6, `parent` is 20", changed(6, { parent: 20 })],
  ["line 8, `id` must be above", changed(8, { id: 20 })],
  ["line 7, `next` must be one of", changed(7, { next: 40 })],
  ["line 8, `turn` must be 0, or", changed(8, { turn: 1 })],
  ["line 9, a reply with a `turn` needs", changed(9, { exchange: null })],
  ["`exchange` is over the limit", changed(9, { exchange: 1e12 })],
  ["line 9, `text` must not be blank", changed(9, { text: " " })],
  ["line 9, `after` is 21", changed(9, { chapter: { after: 21, text: "They haggled." } })],
  ["line 9, `after` is 40", changed(9, { chapter: { after: 40 } })],
  ["line 9, `after` is 50", changed(9, { arcs: [{ ...arc, after: 50 }] })],
  ["line 11, `after` must be an earlier", changed(11, { chapter: { after: 40, text: "Rain." } })],
  ["line 11, `after` must be an earlier", changed(11, { arcs: [{ ...arc, after: 30 }] })],
  ["`arcs.0.level` must be at least 1", changed(9, { arcs: [{ ...arc, level: 0 }] })],
  ["line 6, `summary` and `chapter` exclude", changed(6, { chapter: { after: 0 } })],
  ["line 12, `after` is 21", changed(12, { after: 21 })],
  ["`changes.0.fragment` is not valid", changed(8, { changes: [{ ...debt, fragment: "a/b" }] })],
  ["two entries with one id", changed(8, { changes: [debt, { ...debt, text: "More" }] })],
  ["`book.name` must not be blank", withBook({ name: " " })],
  ["`book.entries` has an `id` twice", withBook({ entries: [{ id: 1 }, { id: 1 }] })],
  ["`book.entries.0.kept` must be empty, or", withBook({ entries: [{ id: 1, kept: '{"a":1,}' }] })],
  ["`book.scanDepth` must be at least 0", withBook({ scanDepth: -1 })],
  ["has a key of over", withBook({ entries: [{ id: 1, keys: ["k".repeat(1001)] }] })],
  ["more than the 1000 takes", FORMAT_1.toSpliced(-1, 0, ...takes)],
])("a damaged file is refused: %s", async (cause, rows) => {
  const error = await read(jsonl(...rows)).catch((it) => it);
  expect(error).toBeInstanceOf(Refusal);
  expect(error.message).toContain(cause);
});

test("a small file cannot fill the disk with copies of a large state", async () => {
  const label = "x".repeat(100_000);
  const changes = Array.from({ length: 20 }, (_, n) => ({ ...debt, fragment: `f${n}`, label }));
  const rounds = Array.from({ length: 1000 }, (_, parent) => {
    return { kind: "round", id: parent + 1, parent, at: 1, lines: [] };
  });
  const header = { ...FORMAT_1[0], head: 0, leftBehind: [] };
  const bytes = jsonl(header, { ...FORMAT_1[4], changes }, ...rounds, { kind: "end" });
  await expect(read(bytes)).rejects.toThrow("state is over the limit");
});

test("each field of a card either travels with a scene or is known to stay behind", () => {
  const staying = Object.keys(cardSchema.shape).filter((key) => !(key in portableCard.shape));
  expect(staying).toEqual(["portrait"]);
});
