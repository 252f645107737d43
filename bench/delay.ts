import { setTimeout as sleep } from "node:timers/promises";
import { median, spread } from "./support/figures.ts";
import { directScenes } from "./support/fragments.ts";
import { storePast } from "./support/past.ts";
import { MESSAGE, Prose } from "./support/prose.ts";
import { openTestbed, timeReply } from "./support/testbed.ts";

const SCENES = 20;
const WARM_UP = 100;
const SAMPLES = 200;
/** Messages. With what the run adds, a prompt averages 32,000 tokens. */
const HISTORY = 118;
/** Lets what follows one reply finish before the next is timed. */
const PAUSE_MS = 60;

const switchAgentOff = async ({ player, channels }) =>
  (await player.run(channels[0], "/server set agent:false")).done();

async function timeFirstWords(dist, name, prepare) {
  const testbed = await openTestbed(dist);
  const server = testbed.addServer(SCENES);
  await testbed.withStore((store) => storePast(store, { ...server, length: HISTORY }));
  // Room enough that no summary shortens the history.
  const bot = await testbed.start({ MODEL_CONTEXT: "65536" });
  await prepare(server);

  const prose = new Prose("delay");
  const times = [];
  for (let sent = 0; sent < WARM_UP + SAMPLES; sent++) {
    times.push(await timeReply(server.player, server.channels[sent % SCENES], prose.of(MESSAGE)));
    await sleep(PAUSE_MS);
  }
  await bot.stop().finally(testbed.close);

  const { promptSizes, calls } = testbed.models;
  const kilobytes = Math.round(median(promptSizes.slice(WARM_UP)) / 1000);
  return {
    measure: `Own delay to first words, ${name}`,
    figure: spread(times.slice(WARM_UP)),
    details: [`${kilobytes} kB to the Writer; calls ${JSON.stringify(calls)}`],
  };
}

export const measureDelay = async (dist) => [
  await timeFirstWords(dist, "Agent off", switchAgentOff),
  await timeFirstWords(dist, "Judge, Director and state on", directScenes),
];
