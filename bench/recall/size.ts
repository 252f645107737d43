import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { batchesOf } from "../../src/lib/batches.ts";
import { digest } from "../../src/lib/digest.ts";
import { counted } from "../../src/lib/text.ts";
import { embeddedTexts, storeVectors } from "../../src/story/memory/vectors.ts";
import { count, mb, median, ms, quantile, ratio, spread } from "../support/figures.ts";
import { randomVector } from "../support/models.ts";
import { storePast } from "../support/past.ts";
import { MESSAGE, REPLY, VariedProse } from "../support/prose.ts";
import { isFinal, openTestbed, timeReply } from "../support/testbed.ts";

/** With fewer, the 95th percentile would be no more than the second slowest. */
const EXCHANGES = 100;
const PAUSE_MS = 80;
/** The other scenes take turns, so that none grows long enough to want an index of its own. */
const OTHER_SCENES = 20;

const PLANTED_AT = 10;
const PLANTED = "I hid the obsidian astrolabe under the third stair of the granary.";
const QUESTION = "Where did I hide the obsidian astrolabe?";
const ANSWER = "third stair";

function storyTexts(length) {
  const prose = new VariedProse("past");
  const texts = Array.from({ length }, (_, at) => prose.of(at % 2 === 0 ? MESSAGE : REPLY));
  return texts.with(PLANTED_AT, PLANTED);
}

const EMBEDDER = "random";

async function storeRandomVectors(store, scene) {
  const made = [];
  for await (const message of store.tree(scene.id).everything(scene)) {
    const vectors = embeddedTexts(message).map(randomVector);
    made.push([[scene.id, message.id], storeVectors(message, digest(EMBEDDER), vectors)]);
  }
  for (const batch of batchesOf(made, 500)) await store.vectors.setMany(batch);
}

/** A freshly started bot, with one long story, and some short scenes on another server. */
async function open(dist, { length, scenes, embedded }) {
  const heard = [];
  const wrote = ({ last }) => heard.push(last);
  const testbed = await openTestbed(dist, { prose: new VariedProse("replies"), wrote });
  const [long, others] = [testbed.addServer(scenes), testbed.addServer(OTHER_SCENES)];
  await testbed.withStore(async (store) => {
    const story = { ...long, length, texts: storyTexts, asCampaign: scenes > 1 };
    for (const scene of await storePast(store, story))
      if (embedded) await storeRandomVectors(store, scene);
    await storePast(store, { ...others, length: 2 });
  });
  const embedder = { EMBEDDING_URL: testbed.models.env.MODEL_URL, EMBEDDING_NAME: EMBEDDER };
  const bot = await testbed.start(embedded ? embedder : {});
  const built = (file) => pathToFileURL(join(dist, "scenes", "memory", file)).href;
  await bot.ask("time", built("recall.js"), "Recall", "search");
  await bot.ask("time", built("scene-index.js"), "SceneIndex", "fill");

  const prose = new VariedProse("players");
  async function play({ player, channels }, turn, text = prose.of(MESSAGE)) {
    await sleep(PAUSE_MS);
    // Past the channel's own rate limits, which would be all that was timed.
    testbed.discord.advance(60_000);
    return timeReply(player, channels[turn % channels.length], text, isFinal);
  }
  let otherTurns = 0;
  return {
    bot,
    close: () => bot.stop().finally(testbed.close),
    playLong: (text) => play(long, scenes - 1, text),
    playOther: () => play(others, otherTurns++),
    /** Asks for the planted fact, and says whether it was in the Writer's last message. */
    async ask(question) {
      const before = heard.length;
      const took = await play(long, scenes - 1, question);
      const hasFact = (last) => last.includes(question) && last.includes(ANSWER);
      return { took, recalled: heard.slice(before).some(hasFact) };
    },
  };
}

/** Runs `work`, and times the other scenes' replies until it is done. */
async function besideOthers({ playOther }, work) {
  const others = [];
  let done = false;
  const working = work().finally(() => (done = true));
  const playing = async () => {
    while (!done) others.push(await playOther());
  };
  const [result] = await Promise.all([working, playing()]);
  return { result, others };
}

async function measure(dist, story) {
  const table = await open(dist, story);
  const { bot } = table;
  const alone = [];
  for (let turn = 0; turn < 2 * OTHER_SCENES; turn++) alone.push(await table.playOther());
  const bytesBefore = await bot.ask("liveBytes");
  const { peak: peakBefore } = await bot.usage();

  await bot.ask("longestStall");
  const building = await besideOthers(table, async () => {
    const first = await table.ask(QUESTION);
    const { search } = await bot.ask("times");
    if (search.length === 0) throw new Error("The long scene's story was not searched.");
    while ((await bot.ask("times")).fill.length < story.scenes) await sleep(50);
    return first;
  });
  const buildStall = await bot.ask("longestStall");
  const { search: firstSearches } = await bot.ask("times");

  const searching = await besideOthers(table, async () => {
    for (let turn = 0; turn < EXCHANGES; turn++) await table.playLong();
    return table.ask(`Once more. ${QUESTION}`);
  });
  const searchStall = await bot.ask("longestStall");
  const { search, fill } = await bot.ask("times");
  const { peak } = await bot.usage();
  const bytes = (await bot.ask("liveBytes")) - bytesBefore;
  await table.close();

  return {
    ...story,
    searches: search.slice(firstSearches.length),
    // A campaign's indexes are built side by side.
    builds: [Math.max(...fill.slice(0, story.scenes)), ...fill.slice(story.scenes)],
    first: {
      ...building.result,
      searches: firstSearches.length,
      waited: firstSearches.reduce((sum, it) => sum + it, 0),
    },
    recalled: searching.result.recalled,
    stalls: [buildStall, searchStall],
    others: {
      alone: alone.slice(OTHER_SCENES),
      building: building.others,
      searching: searching.others,
    },
    bytes,
    peaks: [peakBefore, peak],
  };
}

/** The targets for time are set for a story of this many messages. */
const TARGET_LENGTH = 20_000;

function resultsOf({ length, scenes, embedded, ...figures }) {
  const { searches, builds, first, recalled, stalls, others, bytes, peaks } = figures;
  const story = `${count(length)} messages${scenes > 1 ? ` in ${scenes} scenes` : ""}${embedded ? " with vectors" : ""}`;
  const slow = quantile(searches, 0.95);
  const stall = Math.max(...stalls);
  const delay = Math.max(median(others.building), median(others.searching)) - median(others.alone);
  const held = length <= TARGET_LENGTH;
  return [
    {
      measure: `A fact from the start of ${story}`,
      target: "recalled",
      figure: recalled ? "recalled" : "not recalled",
      met: recalled,
      details: [],
    },
    {
      measure: `Recall's time in an exchange, ${story}`,
      target: held && "under 50 ms at the 95th percentile",
      figure: spread(searches),
      met: slow < 50,
      details: [],
    },
    {
      measure: `Longest stall of the event loop, ${story}`,
      target: held && "under 100 ms",
      figure: ms(stall),
      met: stall < 100,
      details: [
        `${ms(stalls[0])} while the index was built, ${ms(stalls[1])} while it was searched`,
      ],
    },
    {
      measure: `What other scenes' replies take longer, ${story}`,
      target: held && "under 100 ms at the median",
      figure: ms(delay),
      met: delay < 100,
      details: Object.entries(others).map(
        ([when, times]) => `${when}: ${spread(times)}, longest ${ms(Math.max(...times))}`,
      ),
    },
    {
      measure: `Building the index, ${story}`,
      figure: builds.map(ms).join(", then again "),
      details: [
        `the first reply after a start took ${ms(first.took)}, ${ms(first.waited)} of it in ${counted(first.searches, "search", "searches")}, and ${first.recalled ? "had" : "lacked"} the fact`,
      ],
    },
    {
      measure: `Memory that the story adds, ${story}`,
      figure: mb(bytes),
      details: [`the process's peak went from ${mb(peaks[0])} to ${mb(peaks[1])}`],
    },
  ];
}

/** Timing on a shared machine varies by about this much. */
const LEEWAY = 1.2;

function growth(short, long) {
  const atMost = Number(((long.length / short.length) * LEEWAY).toFixed(1));
  const against = `${count(long.length)} messages against ${count(short.length)}`;
  const compare = (what, of, unit) =>
    ratio(`${what}, ${against}`, { of: of(long), to: of(short), atMost, unit });
  return [
    compare("Recall's time", ({ searches }) => median(searches), ms),
    compare("Building the index", ({ builds }) => builds[0], ms),
    compare("Memory", ({ bytes }) => bytes, mb),
  ];
}

/**
 * Recall in a story of each length, which has no chapters yet and is not in memory. The shortest also has
 * vectors. With several `scenes` it is a campaign, and is played on in the last.
 */
export async function* measureRecallSize(dist, lengths, scenes) {
  const measured = [];
  for (const length of lengths.toSorted((a, b) => a - b)) {
    const figures = await measure(dist, { length, scenes });
    yield* resultsOf(figures);
    if (measured.length > 0) yield* growth(measured[0], figures);
    measured.push(figures);
  }
  yield* resultsOf(await measure(dist, { length: measured[0].length, scenes, embedded: true }));
}
