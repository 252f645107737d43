import { setTimeout as sleep } from "node:timers/promises";
import { seededDice } from "../src/story/dice.ts";
import { isReply, isRound } from "../src/story/message.ts";
import { mb, median, ms, spread } from "./support/figures.ts";
import { directScenes } from "./support/fragments.ts";
import { READING_MS } from "./support/models.ts";
import { storePast } from "./support/past.ts";
import { MESSAGE, Prose } from "./support/prose.ts";
import { isFinal, openTestbed } from "./support/testbed.ts";

const SERVERS = 50;
const CHANNELS = 10;
const MINUTE = 60_000;
const STREAM_MS = 10_000;
/** Messages, by server: scenes are at every stage between two chapters, as they would be. */
const historyOn = (server) => 36 + 2 * (server % 28);
/** The last minutes' memory may be this much of that after the first quarter. */
const FLAT = 1.1;
const COMMANDS = ["/scene show", "/state show", "/inspect", "/help", "/cast list"];

/** The least of each minute, which leaves out garbage that was about to be collected. */
const byMinute = (samples, key) =>
  Array.from({ length: Math.floor(samples.length / 12) }, (_, minute) =>
    Math.min(...samples.slice(12 * minute, 12 * minute + 12).map((it) => it[key] >> 20)),
  ).join(" ");

const kindOf = ({ method, path }) => `${method} ${path.replace(/\d{17,}|[\w-]{64}/g, "…")}`;

/** Counts requests as they come, and keeps the simulator from hoarding them. */
function watchRequests(discord) {
  const seen = { kinds: {}, limited: 0, busiest: 0 };
  let lastSecond = [];
  discord.requests.push = (request) => {
    const kind = kindOf(request);
    seen.kinds[kind] = (seen.kinds[kind] ?? 0) + 1;
    if (request.status === 429) seen.limited++;
    if (/^\/interactions\//.test(request.path) || request.path.includes(discord.applicationId))
      return;
    const now = performance.now();
    lastSecond = [...lastSecond.filter((at) => now - at < 1000), now];
    seen.busiest = Math.max(seen.busiest, lastSecond.length);
  };
  return seen;
}

/** Writes once a minute, at a second of its own. Each message ends in a tag that names it. */
async function play(table, { started, first, final }) {
  const { player, channel, offset, said } = table;
  for (const [minute, text] of said.entries()) {
    await sleep(started + offset + minute * MINUTE - performance.now());
    const { posted, done } = followReply(channel);
    player.say(channel, text);
    first.push((await posted) - READING_MS);
    final.push((await done) - READING_MS - STREAM_MS);
  }
}

/** The milliseconds until a reply's first words show, and until all of it does. */
function followReply(channel) {
  const started = performance.now();
  const before = channel.log.size + 1;
  const reply = () => [...channel.log.values()].slice(before).find((it) => it.viaWebhook);
  const when = async (shows) => {
    await channel.discord.until(() => channel.log.size > before && reply() && shows(reply()));
    return performance.now() - started;
  };
  return { posted: when(() => true), done: when(isFinal) };
}

/** Someone, somewhere, uses a command every second. */
async function ask(tables, until) {
  const times = [];
  const answers = [];
  for (let turn = 0; performance.now() < until; turn++) {
    const { player, channel } = tables[(turn * 7) % tables.length];
    const started = performance.now();
    const answer = player.run(channel, COMMANDS[turn % COMMANDS.length]);
    answers.push(
      answer.then(
        () => times.push(performance.now() - started),
        () => {},
      ),
    );
    await sleep(1000);
  }
  await Promise.all(answers);
  return { times, late: answers.length - times.length };
}

/** How many exchanges the channel or the database lacks, or has otherwise than they were written. */
async function countLost(store, { sceneId, channel, said, length }, written) {
  const expected = said.flatMap((text) => [text, written.get(tagIn(text))]);
  const { head } = await store.scenes.require(sceneId);
  const branch = await store.tree(sceneId).branchBackTo(head, ({ id }) => id <= length + 1);
  const saved = branch.flatMap((it) => (isRound(it) ? it.lines : isReply(it) ? [it] : []));
  const shown = channel.messages.slice(1).map(({ content }) => content);
  const differences = (found) =>
    Math.abs(found.length - expected.length) + expected.filter((it, i) => it !== found[i]).length;
  return differences(saved.map(({ text }) => text)) + differences(shown);
}

/** The round's own tag is the last, since recalled posts stand before it with theirs. */
const tagIn = (text) => text.match(/Tag \d+-\d+/g)?.at(-1);

export async function measureLoad(dist, minutes) {
  const written = new Map();
  const wrote = ({ last }, text) => written.has(tagIn(last)) || written.set(tagIn(last), text);
  const testbed = await openTestbed(dist, { streamMs: STREAM_MS, wrote });
  const servers = Array.from({ length: SERVERS }, () => testbed.addServer(CHANNELS));
  const dice = seededDice("load");
  const prose = new Prose("load");
  const tables = [];
  await testbed.withStore(async (store) => {
    for (const [number, { player, channels }] of servers.entries()) {
      const length = historyOn(number);
      const scenes = await storePast(store, { player, channels, length });
      for (const [index, channel] of channels.entries()) {
        const offset = dice() * MINUTE;
        const said = Array.from(
          { length: minutes },
          (_, minute) => `${prose.of(MESSAGE)} Tag ${channel.id}-${minute}.`,
        );
        tables.push({ player, channel, sceneId: scenes[index].id, offset, said, length });
      }
    }
  });
  const bot = await testbed.start();
  for (const server of servers) await directScenes(server);

  const seen = watchRequests(testbed.discord);
  const run = { started: performance.now(), first: [], final: [] };
  const memory = [];
  const sampler = setInterval(async () => memory.push(await bot.usage()), 5000);
  const before = await bot.usage();
  const playing = Promise.all(tables.map((table) => play(table, run)));
  const commands = await ask(tables, run.started + minutes * MINUTE);
  // A reply that never comes must not hold up the count.
  await Promise.race([playing, sleep(MINUTE)]);
  clearInterval(sampler);
  const seconds = (performance.now() - run.started) / 1000;
  const after = await bot.usage();
  const broken = [];
  const noteBroken = ({ message }) => broken.push(message);
  await bot.stop().catch(noteBroken);
  let lost = 0;
  await testbed.withStore(async (store) => {
    for (const table of tables) lost += await countLost(store, table, written);
  });
  await testbed.close().catch(noteBroken);

  const quarter = (n) => memory.slice((memory.length * n) / 4, (memory.length * (n + 1)) / 4);
  const [, early, , late] = [0, 1, 2, 3].map((n) => median(quarter(n).map(({ rss }) => rss)));
  const faultless = seen.limited + commands.late + lost + broken.length === 0;
  const replies = tables.length * minutes;
  return [
    {
      measure: `Load of ${tables.length} scenes for ${minutes} minutes`,
      target: `no 429, none late or lost, under 512 MB, and flat to ${FLAT} times`,
      figure: `${seen.limited} 429s, ${commands.late} late, ${lost} lost, ${mb(after.peak)} at most, ${mb(early)} in the second quarter and ${mb(late)} in the last`,
      met: faultless && after.peak < 512 * 2 ** 20 && late <= early * FLAT,
      details: [
        ...broken,
        `First words, less the model: ${spread(run.first)}`,
        `Whole reply, less the model: ${spread(run.final)}`,
        `Commands: ${spread(commands.times)}, slowest ${ms(Math.max(...commands.times))}`,
        `CPU: ${Math.round((after.cpuMs - before.cpuMs) / seconds / 10)}% of a core`,
        ...["rss", "heapUsed", "external"].map((key) => `${key} in MB: ${byMinute(memory, key)}`),
        `Busiest second: ${seen.busiest} requests. Model calls: ${JSON.stringify(testbed.models.calls)}`,
        ...Object.entries(seen.kinds).map(
          ([kind, n]) => `${(n / replies).toFixed(2)} a reply: ${kind}`,
        ),
      ],
    },
  ];
}
