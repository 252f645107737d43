import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { skipWaits } from "../support/discord/client/waits.ts";
import { many, openBot } from "./harness.ts";

async function openSkipping() {
  const bot = await openBot({ commands: [{ name: "ping", description: "Ping" }] });
  onTestFinished(skipWaits(bot.discord));
  const ahead = () => bot.discord.now() - Date.now();
  const send = async (count) => {
    for (const text of many(count, String)) await bot.room.send(text);
  };
  return { ...bot, ahead, send };
}

test("a wait that is skipped passes for Discord too", async () => {
  const { channel, ahead, send } = await openSkipping();
  await send(16);
  expect(channel.messages).toHaveLength(16);
  expect(ahead()).toBeGreaterThan(5000);
});

test("no wait is skipped while an interaction awaits its answer", async () => {
  const { client, channel, ana, receive, ahead, send } = await openSkipping();
  const { interaction, answer } = await receive(() => ana.run(channel, "/ping"));
  const limited = once(client.rest, "rateLimited");
  const sending = send(7);
  await limited;
  await delay(50);
  expect(ahead()).toBeLessThan(1);

  await interaction.reply("Pong.");
  await Promise.all([answer, sending]);
  expect(ahead()).toBeGreaterThan(0);
});
