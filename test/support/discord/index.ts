import { Discord } from "./discord.ts";

export { INVITE_PERMISSIONS } from "./world/permissions.ts";

/**
 * Starts a strict local Discord on 127.0.0.1. Point discord.js at it with `rest: { api: apiUrl }`.
 * `openApi` is the path of Discord's OpenAPI file, to check requests against that as well.
 */
export async function startDiscord({
  messageContent = true,
  shards = 1,
  openApi = process.env.DISCORD_OPENAPI,
} = {}) {
  const discord = new Discord({ messageContent, shards, openApi });
  await discord.server.listen();
  return discord;
}
