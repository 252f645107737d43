import { setTimeout as sleep } from "node:timers/promises";
import { mb, median, ms, ratio, spread } from "./support/figures.ts";
import { storePast } from "./support/past.ts";
import { openTestbed } from "./support/testbed.ts";

const SERVERS = 100;
const CHANNELS = 100;
const STARTS = 9;

/** Discord has the same channels either way. With scenes, every channel has an open one. */
async function open(dist, withScenes) {
  const testbed = await openTestbed(dist);
  const servers = Array.from({ length: SERVERS }, () => testbed.addServer(CHANNELS));
  await testbed.withStore(async (store) => {
    for (const server of withScenes ? servers : [])
      await storePast(store, { ...server, length: 10 });
  });
  return { ...testbed, ...servers.at(-1), servers, times: [] };
}

/** From the process's birth to its first answer, in the server that it gets to last. */
async function timeStart({ start, player, channels }) {
  const started = performance.now();
  const bot = await start();
  await (await player.run(channels.at(-1), "/help")).done();
  return { bot, took: performance.now() - started };
}

/** The background work of a start after one channel in ten was written in, until it goes quiet. */
async function aftermath(contender) {
  const { requests } = contender.discord;
  const earlier = requests.length;
  for (const { player, channels } of contender.servers) {
    for (const channel of channels.slice(0, CHANNELS / 10)) player.say(channel, "(( Back soon. ))");
  }
  const { bot } = await timeStart(contender);
  const ready = await bot.usage();
  const started = performance.now();
  let [last, now] = [{ cpuMs: 0 }, ready];
  while (now.cpuMs - last.cpuMs > 15) {
    await sleep(1500);
    [last, now] = [now, await bot.usage()];
  }
  await bot.stop();
  return `then ${ms(now.cpuMs - ready.cpuMs)} of CPU over ${Math.round((performance.now() - started) / 1000)} s, ${requests.length - earlier} requests in all, ${mb(now.peak)} at most`;
}

export async function measureStartUp(dist) {
  const both = [await open(dist, false), await open(dist, true)];
  for (let turn = 0; turn < STARTS; turn++) {
    for (const contender of both) {
      const { bot, took } = await timeStart(contender);
      contender.times.push(took);
      await bot.stop();
    }
  }
  const [none, many] = both;
  const details = [
    `None: ${spread(none.times)}; ${await aftermath(none)}`,
    `10,000: ${spread(many.times)}; ${await aftermath(many)}`,
  ];
  for (const { close } of both) await close();
  return [
    ratio("Start-up with 10,000 stored scenes against none", {
      of: median(many.times),
      to: median(none.times),
      atMost: 1.2,
      details,
    }),
  ];
}
