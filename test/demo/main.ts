import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readConfig, secretsOf } from "../../src/host/config.ts";
import { createLogger } from "../../src/host/log.ts";
import { readableLog } from "../../src/host/terminal-log.ts";
import { Refusal } from "../../src/lib/refusal.ts";
import { seededDice } from "../../src/story/dice.ts";
import { startTroupe } from "../../src/troupe.ts";
import { skipWaits } from "../support/discord/client/waits.ts";
import { startDiscord } from "../support/discord/index.ts";
import { startJudge } from "../support/judge/index.ts";
import { startModel } from "../support/model/index.ts";
import { playOn } from "./keyboard.ts";
import { Room } from "./room.ts";
import { playScript } from "./script.ts";
import { stockOdds, understudy } from "./understudy.ts";

const pace = Number(process.env.DEMO_PACE ?? 1);
const folder = await mkdtemp(join(tmpdir(), "troupe-demo-"));
const discord = await startDiscord();
skipWaits(discord);
const model = process.env.MODEL_URL ? undefined : await startModel();
const judge = model && (await startJudge()).answers(stockOdds);
model?.otherwise(understudy(), { wordDelayMs: 15 * pace });

try {
  const config = readConfig({
    ...(model
      ? {
          MODEL_URL: model.url,
          MODEL_NAME: model.name,
          JUDGE_URL: judge.url,
          JUDGE_NAME: judge.name,
        }
      : { ...(!process.env.JUDGE_URL && { JUDGE_KIND: "chat" }), ...process.env }),
    DISCORD_TOKEN: discord.token,
    DISCORD_API_URL: discord.apiUrl,
    PLURALKIT_API_URL: "off",
    DATABASE_URL: `sqlite://${join(folder, "demo.db")}`,
  });
  console.log(
    model
      ? "The real bot, a simulated Discord and a scripted model. Set MODEL_URL and MODEL_NAME for a real one."
      : `The real bot, a simulated Discord and the model ${config.writer.name} at MODEL_URL.`,
  );

  const room = new Room(discord, pace);
  const log = createLogger("error", secretsOf(config), readableLog(process.stderr));
  const troupe = await startTroupe(config, {
    log,
    clock: room.clock,
    dice: model ? seededDice("quay") : Math.random,
  });
  room.open(troupe);
  try {
    await playScript(room);
    if (process.stdin.isTTY) await playOn(room);
    console.log("\nThe end.");
  } finally {
    await troupe.stop();
  }
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await Promise.all([
    discord.close(),
    model?.close(),
    judge?.close(),
    rm(folder, { recursive: true }),
  ]);
}
