import { setTimeout as sleep } from "node:timers/promises";
import { mb, median, ms, ratio, spread } from "./support/figures.ts";
import { directScenes } from "./support/fragments.ts";
import { storePast } from "./support/past.ts";
import { MESSAGE, Prose } from "./support/prose.ts";
import { isFinal, openTestbed, timeReply } from "./support/testbed.ts";

const EXCHANGES = 150;
const PAUSE_MS = 80;

async function open(dist, length) {
  const testbed = await openTestbed(dist);
  const server = testbed.addServer(1);
  await testbed.withStore((store) => storePast(store, { ...server, length }));
  const bot = await testbed.start();
  await directScenes(server);
  return { ...testbed, ...server, length, bot, before: await bot.usage(), times: [] };
}

/** Both scenes begin with more history than the context holds, and with none of it in memory. */
export async function measureSize(dist) {
  const both = [await open(dist, 1000), await open(dist, 100_000)];
  const prose = new Prose("size");
  for (let turn = 0; turn < EXCHANGES; turn++) {
    const text = prose.of(MESSAGE);
    for (const { discord, player, channels, times } of both) {
      await sleep(PAUSE_MS);
      // Past the channel's own rate limits, which would be all that was timed.
      discord.advance(60_000);
      times.push(await timeReply(player, channels[0], text, isFinal));
    }
  }
  for (const it of both) {
    await sleep(PAUSE_MS);
    it.after = await it.bot.usage();
    await it.bot.stop().finally(it.close);
  }

  const [short, long] = both;
  const details = both.map(({ length, times, before, after, models }) => {
    const cpu = ms((after.cpuMs - before.cpuMs) / EXCHANGES);
    const largest = Math.round(Math.max(...models.promptSizes) / 1000);
    return `${length} messages: first ${ms(times[0])}, ${spread(times)}; ${cpu} of CPU each; prompts up to ${largest} kB`;
  });
  return [
    ratio("Exchange time with 100,000 messages against 1,000", {
      of: median(long.times),
      to: median(short.times),
      atMost: 1.2,
      details,
    }),
    ratio("Peak memory, the same", {
      of: long.after.peak,
      to: short.after.peak,
      atMost: 1.2,
      unit: mb,
    }),
  ];
}
