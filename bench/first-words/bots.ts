import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { openDatabase } from "../../src/storage/database.ts";
import { savedIn } from "../../test/faults/saved.ts";
import { jsonFile } from "../../test/support/lore.ts";
import { errorsIn } from "../../test/trial/trial.ts";
import { runChild } from "../support/child.ts";
import { PREMISE } from "./story.ts";

// Each starts a bot that is ready to answer `player` in `channel`, as the characters in `cast`.

export async function startRelay({ rig: { discord }, settings, cast }) {
  const SYSTEM_TEXT = [
    "This is a roleplay. Reply as the character who is spoken to.",
    PREMISE,
    ...cast.map(({ name, sheet }) => `## ${name}\n${sheet}`),
  ].join("\n\n");
  const relay = await runChild(fileURLToPath(new URL("../support/relay.js", import.meta.url)), {
    env: {
      ...settings,
      SYSTEM_TEXT,
      DISCORD_TOKEN: discord.token,
      DISCORD_API_URL: discord.apiUrl,
    },
  });
  return { isReply: (post) => post.fromBot, isBusy: () => false, stop: relay.stop };
}

export async function startTroupe({ rig, player, channel, cast }, wait = 0) {
  const bot = await rig.start();
  const run = async (line, options) => (await player.run(channel, line, options)).done();
  for (const { name, sheet, profile } of cast) {
    const data = { name, description: sheet, extensions: { troupe: { profile } } };
    const file = jsonFile({ spec: "chara_card_v2", spec_version: "2.0", data });
    await run("/character import", { file });
  }
  await run("/scene start", { character: cast[0].name, premise: PREMISE });
  for (const { name } of cast.slice(1)) await run("/cast add", { character: name });
  await run("/scene set", { wait });

  const database = await openDatabase(rig.databaseUrl);
  return {
    isReply: (post) => post.ours && post.viaWebhook,
    // Warming begins only once the exchange is saved and the channel shows all of it.
    isBusy: async () => !(await savedIn(database, channel)).quiet,
    async stop() {
      await database.disconnect();
      assert.deepEqual(errorsIn(bot), [], "Troupe logged errors");
    },
  };
}
