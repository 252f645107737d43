import { createHash } from "node:crypto";
import { gunzipSync } from "node:zlib";
import Keyv from "keyv";
import { expect, onTestFinished, test, vi } from "vitest";
import { memberJson } from "../../../src/privacy/export-member.ts";
import { serverJson } from "../../../src/privacy/export-server.ts";
import { inParts } from "../../../src/privacy/parts.ts";
import { LenientReader } from "../../../src/privacy/reader.ts";
import { openDatabase } from "../../../src/storage/database.ts";
import { createStore } from "../../../src/storage/store.ts";
import { upload } from "../../support/cards.ts";
import { longChat } from "../../support/copies.ts";
import { jsonIn, openAviary } from "../../support/privacy.ts";
import { openTable } from "../../support/table.ts";

const joined = (parts) => gunzipSync(Buffer.concat(parts)).toString();

const messagesOf = (answer) => [answer.message, ...answer.followUps];

async function storeBeside({ house }) {
  const database = await openDatabase(house.env.DATABASE_URL);
  onTestFinished(() => database.disconnect());
  return createStore(database);
}

test("a server that no file can hold comes in parts, though one record is larger than a part", async () => {
  const table = await openTable({ cast: ["Mirel"] });
  const noise = createHash("shake256", { outputLength: 11 * 2 ** 20 }).digest("base64");
  await (await storeBeside(table)).portraits.set([table.guild.id, "hash", "full"], noise);

  const messages = messagesOf(await table.ana.runs("/server export"));
  const files = messages.flatMap(({ files }) => files);
  expect(files.map(({ name }) => name)).toEqual([
    "troupe-server.json.gz.001",
    "troupe-server.json.gz.002",
  ]);
  expect(messages.every(({ ephemeral }) => ephemeral)).toBe(true);
  expect(messages[1].content).toContain("cat troupe-server.json.gz.* > troupe-server.json.gz");
  const data = JSON.parse(joined(files.map(({ data }) => data)));
  expect(data.portraits[`${table.guild.id}/hash/full`] === noise).toBe(true);
  expect(Object.keys(data.scenes)).toHaveLength(1);

  const annex = table.guild.addChannel("annex");
  for (const file of [...files, { ...files[0], name: "renamed" }]) {
    for (const command of ["/scene import", "/character import"]) {
      const answer = await table.ana.run(annex, command, upload(file.data, file.name));
      await table.settled();
      expect(answer.text).toContain("no command imports it");
    }
  }
});

test("a later part of a scene's export is told from a file that is not text", async () => {
  const { ana } = await openTable();
  const part = upload(Buffer.from([0xc3, 0x28, 0xff]), "tea.troupe.jsonl.gz.002");
  expect((await ana.runs("/scene import", part)).text).toContain("Join all its parts");
});

test("an export that outlasts its interaction goes on at a button, even after a restart", async () => {
  const { ana, ben, clock, discord, restart } = await openTable();
  await ana.runs("/scene import", longChat());
  const whole = jsonIn(await ana.runs("/server export"));

  const { getMany } = Keyv.prototype;
  const slow = vi.spyOn(Keyv.prototype, "getMany").mockImplementation(async function (keys) {
    if (keys.some((key) => /^message\/\w+\/500$/.test(key))) {
      clock.advance(2000);
      await discord.until(() => [...discord.interactions.values()].at(-1).callback);
      for (const time of [clock, discord]) time.advance(11 * 60_000);
    }
    return getMany.call(this, keys);
  });
  const first = await ana.runs("/server export");
  slow.mockRestore();
  expect(first.text).toContain("There is more");
  await restart();
  discord.advance(10 * 60_000);

  const { custom_id } = first.message.controls[0];
  expect((await ben.pressesId((await ben.runs("/help")).message, custom_id)).text).toContain(
    "Manage Server",
  );
  const rest = await ana.presses(first.message, "Send the rest");
  const files = [first, rest].flatMap(messagesOf).flatMap(({ files }) => files);
  expect(files.map(({ name }) => name.slice(-3))).toEqual(["001", "002"]);
  expect(JSON.parse(joined(files.map(({ data }) => data)))).toEqual(whole);
});

test("wherever an export stops and goes on, its parts join into the same text", async () => {
  const table = await openAviary();
  const request = { store: await storeBeside(table), serverId: table.guild.id };
  const owner = { actor: { id: table.ana.id } };
  const exports = [(it) => serverJson(it, owner), (it) => memberJson(it, table.ben.id)];
  for (const pieces of exports) {
    const run = (packing) => {
      const reading = { ...request, reader: new LenientReader(), after: packing.from?.place };
      return inParts("data", pieces(reading), packing);
    };
    const { file } = (await run({}).next()).value;
    const parts = [];
    do {
      const from = parts.at(-1)?.next;
      for await (const part of run({ from, limit: 300, mustStop: () => true })) parts.push(part);
    } while (!parts.at(-1).last);

    expect(parts.filter(({ next }) => next).length).toBeGreaterThan(1);
    expect(parts.map(({ number }) => number)).toEqual(parts.map((_, index) => index + 1));
    expect(Math.max(...parts.map((it) => it.file.bytes.length))).toBeLessThanOrEqual(300);
    expect(joined(parts.map((it) => it.file.bytes))).toBe(file.bytes.toString());
  }
});

test("a fault in reading fails the export, and never passes for its end", async () => {
  async function* pieces() {
    yield { json: "{" };
    throw new Error("The disk is gone");
  }
  await expect(inParts("data", pieces(), {}).next()).rejects.toThrow("The disk is gone");
});
