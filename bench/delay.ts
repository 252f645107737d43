import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { median, ms, ratio, spread } from "./support/figures.ts";
import { directScenes } from "./support/fragments.ts";
import { pastTexts, storePast } from "./support/past.ts";
import { MESSAGE, Prose } from "./support/prose.ts";
import { openTheatre, timeReply } from "./support/theatre.ts";

const SCENES = 20;
const WARM_UP = 100;
const SAMPLES = 200;
/** Messages. With what the run adds, a prompt averages 32,000 tokens. */
const HISTORY = 118;
/** Lets what follows one reply finish before the next is timed. */
const PAUSE_MS = 60;

async function openRelay(dist) {
  const theatre = await openTheatre(dist);
  const server = theatre.addServer(SCENES);
  const HISTORY_FILE = join(theatre.cwd, "history.json");
  const turns = pastTexts(HISTORY).map((content, i) => ({
    role: i % 2 === 0 ? "user" : "assistant",
    content,
  }));
  await writeFile(HISTORY_FILE, JSON.stringify(turns));
  const bot = await theatre.start({ HISTORY_FILE }, join(import.meta.dirname, "relay.js"));
  return { ...theatre, ...server, bot, times: [] };
}

async function openTroupe(dist, prepare) {
  const theatre = await openTheatre(dist);
  const server = theatre.addServer(SCENES);
  await theatre.withStore((store) => storePast(store, { ...server, length: HISTORY }));
  // Room enough that no summary shortens the history.
  const bot = await theatre.start({ MODEL_CONTEXT: "65536" });
  await prepare(server);
  return { ...theatre, ...server, bot, times: [] };
}

const agentOff = async ({ player, channels }) =>
  (await player.run(channels[0], "/server set agent:false")).done();

/** The three take turns, so that whatever else the machine does falls on them alike. */
export async function measureDelay(dist) {
  const relay = await openRelay(dist);
  const plain = await openTroupe(dist, agentOff);
  const directed = await openTroupe(dist, directScenes);
  const all = [relay, plain, directed];
  const prose = new Prose("delay");
  for (let turn = 0; turn < WARM_UP + SAMPLES; turn++) {
    const text = prose.of(MESSAGE);
    for (const { player, channels, times } of all) {
      await sleep(PAUSE_MS);
      const took = await timeReply(player, channels[turn % SCENES], text);
      if (turn >= WARM_UP) times.push(took);
    }
  }
  await sleep(PAUSE_MS);
  for (const { bot, close } of all) await bot.stop().finally(close);

  const describe = (name, { times, models }) =>
    `${name}: ${spread(times)}; ${Math.round(median(models.promptSizes.slice(WARM_UP)) / 1000)} kB to the Writer; calls ${JSON.stringify(models.calls)}`;
  const against = (name, contender, atMost) =>
    ratio(`Own delay against the relay's, ${name}`, {
      of: median(contender.times),
      to: median(relay.times),
      atMost,
      unit: ms,
      details: [describe("Troupe", contender), describe("Relay", relay)],
    });
  return [against("Agent off", plain, 2), against("Judge, Director and state on", directed, 4)];
}
