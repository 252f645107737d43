// What recall costs in a long story: its time in an exchange, its longest stall, and its memory.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { pino } from "pino";
import { systemClock } from "../../src/lib/clock.ts";
import { digest } from "../../src/lib/digest.ts";
import { Tasks } from "../../src/lib/tasks.ts";
import { recallWithin } from "../../src/pipeline/prompt/recalled.ts";
import { Recall } from "../../src/scenes/memory/recall.ts";
import { openDatabase } from "../../src/storage/database.ts";
import { createStore } from "../../src/storage/store.ts";
import { seededDice } from "../../src/story/dice.ts";
import { NO_COOLDOWNS } from "../../src/story/fragments/cooldowns.ts";
import { queriesFor } from "../../src/story/memory/queries.ts";
import { embeddedTexts, storeVectors } from "../../src/story/memory/vectors.ts";
import { WordIndex } from "../../src/story/memory/word-index.ts";
import { childMessage, rootMessage } from "../../src/story/message.ts";
import { newScene } from "../../src/story/scene.ts";
import { count, mb, median, ms, ratio, spread } from "../support/figures.ts";

const SEARCHES = 30;
const VOCABULARY = 20_000;
const SYLLABLES = "ban dor fel gim hal kor lum mar nep pol rav sik tor vul wen zat".split(" ");
const FUNCTION_WORDS = "the and of to she with that it".split(" ");

const dice = seededDice("recall");
const times = (length, make) => Array.from({ length }, make);

/** As in real prose, half are function words, and the nth commonest other word is 1/n as frequent. */
function word() {
  if (dice() < 0.5) return FUNCTION_WORDS[Math.floor(dice() * FUNCTION_WORDS.length)];
  const rank = Math.floor(VOCABULARY ** dice());
  return [...rank.toString(16)].map((digit) => SYLLABLES[Number.parseInt(digit, 16)]).join("");
}

const prose = (sentences) => times(sentences, () => `Then ${times(11, word).join(" ")}.`).join(" ");

const line = (name) => ({ postId: "1", authorId: name, name, text: prose(2), at: 0 });
const round = () => ({ kind: "round", lines: ["Ana", "Ben", "Cy"].map(line) });
const speaker = { id: "mirel", name: "Mirel", avatarUrl: "" };
const reply = () => {
  const rest = { exchange: null, turn: 0, cooldowns: NO_COOLDOWNS };
  return { kind: "reply", speaker, text: prose(14), ...rest };
};

const vector = () => times(384, () => dice() - 0.5);

/** Answers at once, so that only Troupe's own time is measured. */
const embedder = { name: "instant", embedQuery: async (texts) => texts.map(vector) };
const modelProvider = { sourceOf: () => true, clientOf: async () => embedder };

/** Stores the story, and gives the bytes of its index of words. */
async function storeStory(store, length, embedded) {
  const place = { id: "scene", serverId: "1", channelId: "2", ownerId: "3" };
  const blank = newScene({ ...place, cast: [], title: "Long", premise: "", startedAt: 0 });
  const [index, known] = [new WordIndex(), new Map()];
  const vectors = [];
  await store.addScene(blank, async (scene, { tree }) => {
    for (let id = 0, message = rootMessage(0); id <= length; id++) {
      await tree.put(message);
      index.put(message, known);
      const made = embedded ? embeddedTexts(message).map(vector) : [];
      if (made.length > 0)
        vectors.push([["scene", id], storeVectors(message, digest(embedder.name), made)]);
      if (vectors.length >= 500 || id === length) await store.vectors.setMany(vectors.splice(0));
      message = childMessage(message, id % 2 === 0 ? round() : reply(), id + 1, 0);
    }
    return { ...scene, head: length, lastMessage: length };
  });
  return index.bytes;
}

/** The process's CPU time, its other threads included. A busy machine stretches the clock's. */
function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** The CPU time that `work` takes, and the most of it between two turns of the event loop. */
async function watched(work) {
  const started = cpuMs();
  let [running, stall] = [true, 0];
  const done = work().finally(() => {
    running = false;
  });
  for (let last = started; running; last = cpuMs()) {
    await setImmediate();
    stall = Math.max(stall, cpuMs() - last);
  }
  await done;
  return { took: cpuMs() - started, stall };
}

async function measure(length, embedded = false) {
  const folder = await mkdtemp(join(tmpdir(), "troupe-bench-"));
  const database = await openDatabase(`sqlite://${join(folder, "troupe.db")}`);
  const bytes = await storeStory(createStore(database), length, embedded);
  const log = pino();
  const tasks = new Tasks(log, systemClock);
  const recall = new Recall({
    store: createStore(database),
    clock: systemClock,
    tasks,
    log,
    modelProvider,
  });

  const build = await watched(async () => {
    recall.prepare("scene");
    await tasks.idle();
  });
  const exchange = async () => {
    const queries = queriesFor([reply(), round()]);
    const place = { sceneId: "scene", leaf: length, before: length - 20, reader: "writer" };
    const search = {
      ...place,
      queries,
      onlyGoodMatches: true,
      limit: 60,
      ...(embedded && { byMeaning: {} }),
    };
    const { hits, partial } = await recall.search(search, tasks.closing);
    if (partial || !recallWithin({ hits }, length, 1600)) throw new Error("Nothing was recalled.");
  };
  const searches = [];
  while (searches.length < SEARCHES) searches.push(await watched(exchange));

  tasks.close();
  await database.disconnect();
  await rm(folder, { recursive: true });
  const stall = Math.max(build.stall, ...searches.map((it) => it.stall));
  return { bytes, build: build.took, stall, times: searches.map(({ took }) => took) };
}

/** Rounds are three lines of 24 words, and replies have 168. All times are CPU time. */
export async function* measureRecallSpeed() {
  const short = await measure(20_000);
  yield {
    measure: "Recall's time in an exchange, at 20,000 messages",
    target: "under 50 ms",
    figure: spread(short.times),
    met: median(short.times) < 50,
    details: [`The index takes ${mb(short.bytes)}, and ${count(short.build)} ms to build`],
  };
  yield {
    measure: "Its longest stall, building included",
    target: "at most 100 ms",
    figure: ms(short.stall),
    met: short.stall <= 100,
    details: [],
  };
  const embedded = await measure(20_000, true);
  yield {
    measure: "The same story's time with vectors of 384 numbers, less the Embedder's own",
    target: "under 50 ms",
    figure: spread(embedded.times),
    met: median(embedded.times) < 50,
    details: [`${count(embedded.build)} ms to build, and a longest stall of ${ms(embedded.stall)}`],
  };
  const long = await measure(200_000);
  const details = [`${count(long.build)} ms to build, and a longest stall of ${ms(long.stall)}`];
  // A fifth more than ten times is left for noise, and for the steps in which an index grows.
  const [of, to, atMost] = [median(long.times), median(short.times), 12];
  yield ratio("Its time at 200,000 messages against 20,000", { of, to, atMost, details });
  yield ratio("Its index, the same", { of: long.bytes, to: short.bytes, atMost, unit: mb });
}
