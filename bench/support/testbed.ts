import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openDatabase } from "../../src/storage/database.ts";
import { createStore } from "../../src/storage/store.ts";
import { startDiscord } from "../../test/support/discord/index.ts";
import { runChild } from "./child.ts";
import { startModels } from "./models.ts";

const NO_LIMITS = Object.fromEntries(
  [
    "HOST_DAILY_TOKENS",
    "SERVER_DAILY_TOKENS",
    "PLAYER_DAILY_TOKENS",
    "PLAYER_STARTS_PER_MINUTE",
    "CONCURRENT_CALLS",
  ].map((name) => [name, "1000000000000"]),
);

/** A simulator, models and a database on disk, for the built bot to run between. */
export async function openTestbed(dist, modelOptions) {
  const [discord, models, cwd] = await Promise.all([
    startDiscord(),
    startModels(modelOptions),
    mkdtemp(join(tmpdir(), "troupe-bench-")),
  ]);
  const env = {
    DISCORD_TOKEN: discord.token,
    DISCORD_API_URL: discord.apiUrl,
    PLURALKIT_API_URL: "off",
    DATABASE_URL: `sqlite://${join(cwd, "troupe.db")}`,
    MODEL_CONTEXT: "32768",
    ...models.env,
    ...NO_LIMITS,
  };
  return {
    discord,
    models,
    /** A server with one member, who manages it. */
    addServer(channelCount) {
      const guild = discord.addGuild("Harbour");
      const channels = Array.from({ length: channelCount }, (_, i) =>
        guild.addChannel(`room-${i}`),
      );
      const player = guild.addMember("Ana", { permissions: ["ManageGuild", "ManageChannels"] });
      return { player, channels };
    },
    /** Only while the bot is not running. */
    async withStore(work) {
      const database = await openDatabase(env.DATABASE_URL);
      return work(createStore(database)).finally(() => database.disconnect());
    },
    start: (more) => runChild(join(dist, "main.js"), { cwd, env: { ...env, ...more } }),
    /** Throws if the bot broke one of Discord's rules. */
    async close() {
      models.close();
      await rm(cwd, { recursive: true });
      await discord.close();
    },
  };
}

/** Has the player write, and resolves with the milliseconds until a reply shows that `counts`. */
export async function timeReply(player, channel, text, counts = () => true) {
  const before = channel.log.size;
  const isAnswer = (post) => post.viaWebhook && counts(post);
  const started = performance.now();
  player.say(channel, text);
  await channel.discord.until(() => [...channel.log.values()].slice(before).some(isAnswer));
  return performance.now() - started;
}

/** A reply has this button once it is whole and saved. */
export const isFinal = (post) => post.buttons.includes("Regenerate");
