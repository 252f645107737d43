import { openTable } from "./table.ts";

export const EXECUTE = { method: "POST", path: /^\/webhooks\/\d+\/[^/]+$/ };

/** A scene in which Mirel's reply has begun to show. */
export async function midReply(options = {}) {
  const table = await openTable({ cast: ["Mirel"], ...options });
  const reply = table.model.streams();
  table.ana.posts("Tell me.");
  await table.tick(1);
  reply.send("It began at dusk.");
  const post = await table.discord.until(table.lastReply);
  const finish = async (text) => {
    reply.send(text);
    reply.end();
    await table.settled();
  };
  return { ...table, reply, post, finish };
}
