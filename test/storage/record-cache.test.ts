import { expect, onTestFinished, test, vi } from "vitest";
import { FairCache } from "../../src/lib/fair-cache.ts";
import { booksIn } from "../../src/scenes/books-in-scene.ts";
import { addBook } from "../../src/servers/library/lorebooks.ts";
import { serverOf } from "../../src/servers/library/servers.ts";
import { openDatabase } from "../../src/storage/database.ts";
import { createStore } from "../../src/storage/store.ts";
import { bookSchema } from "../../src/story/lore/book.ts";
import { newFile } from "../support/postgres.ts";

test("an owner within an equal share loses nothing to one who overflows the cache", () => {
  const cache = new FairCache(10, () => 0);
  cache.set("small", "a", "kept", 5);
  for (const key of "abcdefgh") cache.set("large", key, key, 2);
  cache.set("huge", "a", "too large", 11);
  expect(cache.get("small", "a")).toBe("kept");
  expect([..."abcdefgh"].flatMap((key) => cache.get("large", key) ?? [])).toEqual(["g", "h"]);
  expect(cache.get("huge", "a")).toBeUndefined();
});

test("an owner loses what they used longest ago, and an idle owner gives way first", () => {
  let now = 0;
  const cache = new FairCache(3, () => now);
  cache.set("idle", "a", 1);
  now = 601_000;
  for (const key of "abc") cache.set("busy", key, key);
  expect(cache.get("idle", "a")).toBeUndefined();
  cache.get("busy", "a");
  cache.set("busy", "d", "d");
  expect([..."abcd"].flatMap((key) => cache.get("busy", key) ?? [])).toEqual(["a", "c", "d"]);
});

test("two servers with all the lore that a scene may have read nothing twice", async () => {
  const database = await openDatabase(`sqlite://${await newFile()}`);
  onTestFinished(() => database.disconnect());
  const store = createStore(database);
  const entries = Array.from({ length: 55 }, (_, id) => ({ id, content: "x".repeat(100_000) }));
  const book = bookSchema.parse({ name: "Atlas", entries });
  await store.channels.set("stage", "a third server's scene");
  for (const serverId of ["1", "1", "1", "2", "2", "2"]) await addBook({ store, serverId }, book);

  const get = vi.spyOn(database, "get");
  for (const serverId of ["1", "2"]) {
    const server = await serverOf(store, serverId);
    const scene = { lorebooks: server.lorebooks.map(({ id }) => id) };
    expect((await booksIn(store, server, scene, [], [])).books).toHaveLength(3);
  }
  await store.channels.get("stage");
  expect(get).not.toHaveBeenCalled();
});
