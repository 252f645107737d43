import { expect, test } from "vitest";
import { inSlices } from "../../../src/lib/slices.ts";
import { queriesFor } from "../../../src/story/memory/queries.ts";
import { rankPassages } from "../../../src/story/memory/ranking.ts";
import { queryWords, termsIn } from "../../../src/story/memory/terms.ts";
import { WordIndex } from "../../../src/story/memory/word-index.ts";
import { scoreWords } from "../../../src/story/memory/word-scores.ts";

const reply = ({ name = "Mirel", at = 0, ...rest }) => ({
  kind: "reply",
  speaker: { name },
  at,
  ...rest,
});

/** A story of `length` replies that share no word, but for those given by id as texts or fields. */
function storyOf(length, given) {
  const index = new WordIndex();
  index.put({ kind: "root", id: 0, parent: null });
  for (let id = 1; id <= length; id++) {
    const own = given[id] ?? `The filler${id}.`;
    index.put(reply({ id, parent: id - 1, ...(typeof own === "string" ? { text: own } : own) }));
  }
  async function search(texts, { leaf = length, reader = "writer", ...options } = {}) {
    const queries = [texts].flat().map((it) => (it.text ? it : { text: it, weight: 1 }));
    const asked = { queries, limit: 20, onlyGoodMatches: true, present: ["Mirel"], ...options };
    const branch = index.branch(leaf, reader, () => true);
    return rankPassages(branch, await inSlices(scoreWords(branch, asked)), asked);
  }
  return {
    index,
    search,
    ids: async (...asked) => (await search(...asked)).map((it) => it.message),
  };
}

const matches = (query, text) =>
  queryWords(query).some(({ terms }) => terms.some((term) => termsIn(text).includes(term)));

test.each([
  ["promises", "She had promised.", true],
  ["Who STOLE it?", "You steal.", true],
  ["cafe", "At the Café.", true],
  ["Osk's", "It is Osk.", true],
  ["locket", "Lockets!", true],
  ["llaves", "Tengo la llave.", true],
  ["Schlüssels", "Der Schlussel.", true],
  ["talossa", "Talo palaa.", true],
  ["мечом", "Вот меч.", true],
  ["обещание", "Она обещала.", true],
  ["κλειδιά", "Το κλειδί.", true],
  ["검을", "검은 여기 있다.", true],
  ["약속했잖아", "약속을 지켜.", true],
  ["بالسيف", "هذا سيف", true],
  ["המפתח", "יש מפתח", true],
  ["ドラゴンは？", "山にドラゴンがいる。", true],
  ["तलवार", "मेरी तलवार लो।", true],
  ["剑", "这是宝剑。", true],
  ["armadio", "Sta nell'armadio.", true],
  ["كليد", "کلید اینجاست", true],
  ["internet", "It is an internship.", false],
  ["мост", "Вот меч.", false],
  ["the", "The end.", false],
])("%s, in %s: %s", (query, text, expected) => {
  expect(matches(query, text)).toBe(expected);
});

const SMALL_TALK = [
  "I nod and sit down.",
  "Hello, Mirel!",
  "ok",
  "*shrugs and looks at the door*",
  "Thanks! How are you today?",
  "Hola, gracias.",
  "Привет! Я киваю и сажусь.",
  "你好！",
  "こんにちは",
  "안녕하세요",
];

test.each([50, 20_000])(
  "in %i messages, small talk finds nothing and a rare word does",
  async (length) => {
    const said = Object.fromEntries(SMALL_TALK.map((text, n) => [n + 1, text]));
    const { ids } = storyOf(length, { ...said, 30: "I hid the locket." });
    for (const text of SMALL_TALK) expect([text, await ids(text)]).toEqual([text, []]);
    expect((await ids("I nod, and take out the locket."))[0]).toBe(30);
    expect((await ids("nod", { onlyGoodMatches: false }))[0]).toBe(1);
  },
);

test("words that the story says all the time call nothing up, however many they are", async () => {
  const words = ["ferry", "rope", "jetty", "lantern", "oar", "kettle"];
  const texts = Array.from({ length: 256 }, (_, n) => words.filter((_, bit) => n & (1 << bit)));
  const { ids } = storyOf(
    255,
    texts.map((it) => `The ${it.join(" ")}.`),
  );
  expect(await ids(`Is it the ${words.join(" ")}?`)).toEqual([]);
});

test("a word that a fifth of the story has answers a question, but not a remark", async () => {
  const { ids } = storyOf(
    100,
    Array.from({ length: 21 }, () => "The ferry."),
  );
  expect(await ids("What of the ferry?")).not.toEqual([]);
  expect(await ids("I board the ferry.")).toEqual([]);
});

test("a mention brings the match and its answer, and a question its surroundings too", async () => {
  const { search, ids } = storyOf(50, { 20: "Where is the locket?" });
  expect(
    (await search("Lockets")).map(({ message, score, words }) => [message, score, words]),
  ).toEqual([
    [20, 1, ["Lockets"]],
    [21, 0.5, []],
  ]);
  const asked = await ids("Lockets?", { limit: 50 });
  expect(asked.slice(0, 2)).toEqual([20, 21]);
  expect([Math.min(...asked), Math.max(...asked)]).toEqual([10, 30]);
});

test("a question about the past finds everyday words, and one about the present does not", async () => {
  const { ids } = storyOf(50, { 20: "I give you this.", 40: "I think so." });
  expect((await ids("What did you give me?"))[0]).toBe(20);
  expect(await ids("What do you think?")).toEqual([]);
});

test("a passage far below the best is not found", async () => {
  const { ids } = storyOf(200, {
    20: "The amber locket, the cursed heirloom of Tarn.",
    90: "The door.",
  });
  expect(await ids("The cursed amber locket of Tarn, an heirloom, is at the door")).not.toContain(
    90,
  );
});

test("age counts for nothing, and a named speaker for half as much again", async () => {
  const text = "The locket.";
  const { search } = storyOf(500, { 10: { text, name: "Captain Osk" }, 490: text });
  const scores = async (query) => {
    const hits = await search(query);
    return [10, 490].map((id) => hits.find(({ message }) => message === id).score.toFixed(2));
  };
  expect(await scores("The locket?")).toEqual(["1.00", "1.00"]);
  expect(await scores("What was Osk's locket?")).toEqual(["1.00", "0.67"]);
});

test.each([
  ["What happened on 8 May?", 10],
  ["And on June 8th, 2023?", 20],
  ["The feast in June?", 20],
  ["The feast of 2024?", 30],
  ["I may march.", undefined],
  ["May I?", undefined],
])("dates: %s", async (query, first) => {
  const on = (day) => ({ text: "A feast.", at: Date.parse(day) });
  const { ids } = storyOf(50, { 10: on("2023-05-08"), 20: on("2023-06-08"), 30: on("2024-03-01") });
  expect((await ids(query))[0]).toBe(first);
});

test("each line finds its own best, and chatter only ranks what they find", async () => {
  const { search, ids } = storyOf(100, {
    10: "The amber locket, the cursed heirloom of Tarn.",
    20: "The ferry is red.",
    30: "The ferry is blue.",
    40: "The kettle is red.",
  });
  const hits = await search(["The cursed amber locket of Tarn, the heirloom?", "The ferry?"]);
  expect(hits.filter(({ score }) => score === 1).map(({ message }) => message)).toEqual([
    30, 20, 10,
  ]);
  const chatter = { text: "A red kettle.", weight: 0.3 };
  expect((await ids(["The ferry?", chatter])).slice(0, 2)).toEqual([20, 30]);
  expect(await ids(["The ferry?", chatter])).not.toContain(40);
  expect(await ids(["ok", chatter])).toEqual([]);
});

test("a search keeps to its branch, its bound and its reader", async () => {
  const { index, ids } = storyOf(50, {
    20: "The locket.",
    40: { text: "The key.", shown: "La clé." },
  });
  index.put(reply({ id: 51, parent: 10, text: "The kettle." }));
  expect(await ids("kettle")).toEqual([]);
  expect(await ids("locket", { leaf: 51 })).toEqual([]);
  expect(await ids("kettle?", { leaf: 51, limit: 2 })).toEqual([51, 10]);
  expect(await ids("locket", { before: 20 })).toEqual([]);
  expect(await ids("locket?", { before: 21, limit: 2 })).toEqual([20, 19]);
  expect(await ids("key", { reader: "table" })).toEqual([]);
  expect((await ids("clé", { reader: "table" }))[0]).toBe(40);
  expect(await ids("clé")).toEqual([]);
});

test("a round is searched line by line, with a long post's questions apart and no rolls", () => {
  const post = "I cross the yard. Where is the locket? It rains.";
  const lines = [{ text: post }, { text: "rolled d1 and got 1", roll: true }, { text: "Who?" }];
  const story = [reply({ text: "Rain.<!-- Secret. -->" }), { kind: "round", lines }];
  expect(queriesFor(story)).toEqual([
    { text: post, weight: 1 },
    { text: "Where is the locket?", weight: 1 },
    { text: "Who?", weight: 1 },
    { text: "Rain.", weight: 0.3 },
  ]);
});
