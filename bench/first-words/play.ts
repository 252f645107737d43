import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { openRig } from "../../test/faults/rig.ts";
import { isWarming } from "../../test/trial/calls.ts";
import { Recorder } from "../../test/trial/recorder.ts";
import { roundOf } from "./story.ts";

/** The first rounds fill the cache and show Troupe what the server keeps, and are not measured. */
const COLD_ROUNDS = 2;

/** The server counts as quiet once it has had no request for this long. */
const QUIET_MS = 750;
const LOOK_EVERY_MS = 50;
/** Only a guard against hangs. */
const PATIENCE_MS = 600_000;

async function until(condition, failure) {
  for (const began = Date.now(); !(await condition()); await sleep(LOOK_EVERY_MS)) {
    assert(Date.now() - began < PATIENCE_MS, failure);
  }
}

function untilQuiet(recorder, bot) {
  const began = Date.now();
  const isQuiet = () => recorder.quietMs(began) >= QUIET_MS;
  // The bot is only looked at once the server is quiet, so that looking slows nothing that is timed.
  const atRest = async () => isQuiet() && !(await bot.isBusy()) && isQuiet();
  return until(atRest, "The bot never left the model's server alone");
}

/** The player types, posts and reads, and each time waits until the server is quiet. */
async function playRound({ player, channel, recorder, bot, server }, { speakers, message }) {
  const firstCall = recorder.calls.length;
  player.type(channel);
  await untilQuiet(recorder, bot);

  const before = channel.log.size;
  const first = {};
  const shown = channel.discord
    .until(() => [...channel.log.values()].slice(before).find(bot.isReply))
    .then((post) => {
      Object.assign(first, { post, at: Date.now() });
    });
  server.expect?.({ speakers, shown });
  const postedAt = Date.now();
  player.say(channel, message);
  const hasAsked = () => !recorder.calls.slice(firstCall).every(isWarming);
  await until(hasAsked, "The bot never asked the model for an answer");
  await untilQuiet(recorder, bot);
  const calls = recorder.calls.slice(firstCall);
  return { postedAt, shownAt: first.at, withdrawn: first.post?.deleted, calls };
}

/**
 * Plays a scene with one bot, through a proxy that records what it asks of `server`. Resolves to
 * its warm rounds, each `{ postedAt, shownAt, withdrawn, calls }`. An unanswered one has no `shownAt`.
 */
export async function playScene(dist, { startBot, server, cast, rounds, variables }) {
  const recorder = new Recorder(undefined, server.rewrite);
  const settings = {
    MODEL_URL: await recorder.through(server.url),
    MODEL_NAME: server.model,
    PLAYER_STARTS_PER_MINUTE: "off",
    ...server.variables,
    ...variables,
  };
  const rig = await openRig(dist, settings);
  try {
    const guild = rig.discord.addGuild("Harbour");
    const channel = guild.addChannel("inn");
    const player = guild.addMember("Ana", { permissions: ["ManageGuild", "ManageChannels"] });
    const bot = await startBot({ rig, settings, player, channel, cast });
    const table = { player, channel, recorder, bot, server };
    const played = [];
    while (played.length < COLD_ROUNDS + rounds) {
      played.push(await playRound(table, roundOf(cast, played.length)));
    }
    await bot.stop();
    assert.deepEqual(rig.discord.violations, [], "A rule of Discord's was broken");
    return played.slice(COLD_ROUNDS);
  } finally {
    await rig.close();
    recorder.close();
  }
}
