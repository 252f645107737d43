import KeyvSqlite from "@keyv/sqlite";
import { onTestFinished, vi } from "vitest";
import { openTable } from "./table.ts";

export const HISTORY = { method: "GET", path: /^\/channels\/\d+\/messages$/ };

/** A scene with Mirel, who says "Mm.", and ways to bring trouble on it. */
export async function openShakyTable(options) {
  // SQLite's size limit and patience belong to a connection, so the bot's own is needed.
  const spy = vi.spyOn(KeyvSqlite.prototype, "get");
  const table = await openTable({ cast: ["Mirel"], set: "stream:final", ...options });
  const { house, model, discord } = table;
  const [own] = spy.mock.contexts;
  spy.mockRestore();
  model.otherwise(() => "Mm.");
  const other = own && new KeyvSqlite({ uri: house.env.DATABASE_URL });
  onTestFinished(() => other?.close());
  const record = async (key) =>
    (await other.query("SELECT value FROM keyv WHERE key = ?", `keyv:${key}`))[0]?.value;

  return {
    ...table,
    record,
    damage: (key, text) =>
      other.query("UPDATE keyv SET value = ? WHERE key = ?", text, `keyv:${key}`),
    sceneId: async () => JSON.parse(await record(`channel/${table.channel.id}`)).value.data,

    /** What the players had written when the Writer was last asked, since its last reply. */
    round: () => model.writerRequests.at(-1).story.split(/\n+/),

    /** Stops the bot for as long as `meanwhile` takes. Nothing waits for what follows the start. */
    async down(meanwhile) {
      await house.troupe.stop();
      await meanwhile();
      discord.advance(10_000);
      await house.start();
    },

    /** Each resolves to its remedy. */
    async fill() {
      await own.query("VACUUM");
      await own.query("PRAGMA max_page_count = 1");
      return () => own.query("PRAGMA max_page_count = 1000000");
    },
    async protect() {
      await own.query("PRAGMA query_only = ON");
      return () => own.query("PRAGMA query_only = OFF");
    },
    async lock() {
      await own.query("PRAGMA busy_timeout = 1");
      await other.query("BEGIN IMMEDIATE");
      return () => other.query("ROLLBACK");
    },
  };
}
