import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildIn } from "../support/build.ts";
import { startDiscord } from "../support/discord/index.ts";
import { startJudge } from "../support/judge/index.ts";
import { startModel } from "../support/model/index.ts";

/** Builds the bot in a folder of its own, which nothing else builds into meanwhile. */
export async function build() {
  const folder = await mkdtemp(join(tmpdir(), "troupe-build-"));
  await buildIn(folder);
  return { dist: join(folder, "dist"), remove: () => rm(folder, { recursive: true }) };
}

/** The simulator, scripted models and a database, for the built bot to be run between. */
export async function openRig(dist, settings = {}, nodeFlags = [], judged = false) {
  const [discord, model, judge, cwd] = await Promise.all([
    startDiscord(),
    startModel(),
    judged ? startJudge() : undefined,
    mkdtemp(join(tmpdir(), "troupe-")),
  ]);
  const env = {
    DISCORD_TOKEN: discord.token,
    DISCORD_API_URL: discord.apiUrl,
    MODEL_URL: model.url,
    MODEL_NAME: model.name,
    PLURALKIT_API_URL: "off",
    DATABASE_URL: `sqlite://${join(cwd, "troupe.db")}`,
    ...(judge && { JUDGE_URL: judge.url, JUDGE_NAME: judge.name }),
    ...settings,
  };
  const bots = [];

  function run(command, changes = {}) {
    const child = spawn(process.execPath, [...nodeFlags, join(dist, "main.js"), command], {
      cwd,
      env: { ...env, ...changes },
    });
    const bot = { child, stdout: "", stderr: "", exit: once(child, "close") };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].on("data", (text) => {
        bot[stream] += text;
      });
    }
    bots.push(bot);
    return bot;
  }

  async function start(changes) {
    const bot = run("start", changes);
    await new Promise((ready, failed) => {
      bot.child.stdout.on("data", () => bot.stdout.includes("Ready as") && ready());
      bot.exit.then(() => failed(new Error(`Troupe did not start:\n${bot.stdout}${bot.stderr}`)));
    });
    return bot;
  }

  async function close() {
    for (const { child } of bots) child.kill("SIGKILL");
    await Promise.all(bots.map(({ exit }) => exit));
    await Promise.all([
      discord.server.close(),
      model.close(),
      judge?.close(),
      rm(cwd, { recursive: true }),
    ]);
  }

  return { discord, model, judge, databaseUrl: env.DATABASE_URL, run, start, close };
}
