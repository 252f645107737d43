import { randomBytes } from "node:crypto";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { exportServer } from "../../src/privacy/export.ts";
import { INVENTORY } from "../../src/privacy/inventory.ts";
import { openDatabase } from "../../src/storage/database.ts";
import { createStore } from "../../src/storage/store.ts";

async function newStore() {
  const database = await openDatabase("sqlite://:memory:");
  onTestFinished(() => database.disconnect());
  return createStore(database);
}

test("the inventory accounts for every collection", async () => {
  const collections = Object.entries(await newStore()).filter(([, it]) => "preload" in it);
  expect(Object.keys(INVENTORY).sort()).toEqual(collections.map(([name]) => name).sort());
});

test("keys are listed across pages, and never for a longer id", async () => {
  const { portraits } = await newStore();
  const keys = Array.from({ length: 1001 }, (_, n) => `1/${n}`);
  await Promise.all([...keys, "10/0", "1"].map((key) => portraits.set(key, `at ${key}.`)));
  expect(await portraits.keys({ under: "1" })).toEqual(keys.sort());
  expect(await portraits.keys({ holding: ["1/999.", "10/0"] })).toEqual(["1/999", "10/0"]);
  expect(await portraits.keys({ holding: [] })).toEqual([]);
});

test("a large export is gzipped, then sheds its pictures, and at last is refused", async () => {
  const store = await newStore();
  const picture = randomBytes(2 * 2 ** 20).toString("base64");
  await store.portraits.set(["1", "hash", "full"], picture);

  const { file } = await exportServer(store, "1");
  expect(file.name).toBe("troupe-server.json.gz");
  expect(JSON.parse(gunzipSync(file.bytes)).portraits["1/hash/full"] === picture).toBe(true);
  expect(await exportServer(store, "1", 1000)).toMatchObject({
    pictures: false,
    file: { name: "troupe-server.json" },
  });
  await expect(exportServer(store, "1", 10)).rejects.toThrow("more than Discord lets a bot send");
});
