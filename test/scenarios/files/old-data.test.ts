import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { INVENTORY } from "../../../src/privacy/inventory.ts";
import { restore } from "../../../src/storage/backup.ts";
import { openDatabase } from "../../../src/storage/database.ts";
import { createStore } from "../../../src/storage/store.ts";
import { looks } from "../../support/cards.ts";
import { addFixtureServer } from "../../support/known-server.ts";
import { contentsOf, newFile, newPostgres, POSTGRES } from "../../support/postgres.ts";
import { entriesShown } from "../../support/state.ts";
import { openTable } from "../../support/table.ts";

async function copyOfFixture() {
  const file = await newFile();
  await copyFile(join(import.meta.dirname, "..", "..", "fixtures", "format-1.db"), file);
  return file;
}

async function playOn(url) {
  const { house, model, discord, restart } = await openTable();
  const { ana, ben, channel } = addFixtureServer(house);
  // New posts must be newer than the stored ones, whatever this machine's date.
  const posts = Object.keys(await contentsOf(url)).flatMap((it) => it.split("keyv:post/")[1] ?? []);
  const ahead = posts.map((id) => Number((BigInt(id) - BigInt(discord.newId())) >> 22n));
  discord.advance(Math.max(0, ...ahead));
  await restart({ DATABASE_URL: url });
  model.otherwise(({ tool }) => (tool ? {} : "Ashore."));

  expect(await entriesShown(ana, "Trust")).toEqual(["wary (Carried, exchange 1)"]);
  expect((await entriesShown(ana, "Threads")).join()).toMatch(/unpaid toll.*lantern/);
  expect((await ana.runs("/scene list")).text).toContain("Midstream");
  await ana.runs("/reply take number:1");
  await ben.says("To the mill!");

  const { text } = model.writerRequests.at(-1);
  for (const kept of ["night ferry", "with a button", "first take", "haunted", "Tobin: To the"]) {
    expect(text).toContain(kept);
  }
  expect(text).not.toContain("second take");
  const reply = channel.messages.at(-1);
  expect(reply).toMatchObject({ name: "Brask", content: "Ashore." });
  expect(await looks(discord.emojis.at(reply.avatarUrl).image)).toBe("128x128 #ff0000");
}

test("every record of a format-1 database can be read", async () => {
  const url = `sqlite://${await copyOfFixture()}`;
  const stored = Object.keys(await contentsOf(url));
  const database = await openDatabase(url);
  onTestFinished(() => database.disconnect());
  const store = createStore(database);

  const read = [];
  for (const kind of Object.keys(INVENTORY)) {
    for (const key of await store[kind].keys()) read.push(await store[kind].require(key));
  }
  expect(stored.length).toBeGreaterThan(40);
  expect(read).toHaveLength(stored.length);
  expect(stored.filter((key) => key.length > 255)).toEqual([]);
});

test("a format-1 database plays on", async () => playOn(`sqlite://${await copyOfFixture()}`));

test.skipIf(!POSTGRES)("a format-1 database moves to Postgres and plays on", async () => {
  const url = await newPostgres();
  await restore(url, await copyOfFixture(), { replace: false, progress() {} });
  await playOn(url);
});
