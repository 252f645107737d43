import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { REST } from "discord.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { button, buttons } from "../../../src/bot/components.ts";
import { NO_PINGS } from "../../../src/bot/mentions.ts";
import { INVENTORY } from "../../../src/privacy/inventory.ts";
import { backUp, restore } from "../../../src/storage/backup.ts";
import { openDatabase } from "../../../src/storage/database.ts";
import { STORAGE_FORMAT } from "../../../src/storage/migrations.ts";
import { createStore } from "../../../src/storage/store.ts";
import { looks } from "../../support/cards.ts";
import { EXECUTE } from "../../support/mid-reply.ts";
import {
  copyOfFixture,
  FROZEN,
  markerOf,
  oldDatabase,
  storedIn,
} from "../../support/old-databases.ts";
import { openOldTable } from "../../support/old-table.ts";
import { openShakyTable } from "../../support/outages.ts";
import { contentsOf, ENGINES, newFile } from "../../support/postgres.ts";
import { entriesShown } from "../../support/state.ts";

async function playOn(url, options?) {
  const { model, discord, ana, ben, channel } = await openOldTable(url, options);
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

test("a server that had scenes in format 1 plays on a public bot's models", async () => {
  const url = `sqlite://${await copyOfFixture(1)}`;
  await playOn(url, { botIsPublic: true });
});

async function everyRecordOf(url) {
  const database = await openDatabase(url);
  const store = createStore(database);
  const read = {};
  try {
    // A restore adds its own records.
    for (const kind of Object.keys(INVENTORY).filter((it) => it !== "restores")) {
      for (const key of await store[kind].keys()) {
        read[`${kind}/${key}`] = await store[kind].require(key);
      }
    }
  } finally {
    await database.disconnect();
  }
  return read;
}

async function killInMidMigration(url) {
  const script = join(import.meta.dirname, "..", "..", "fixtures", "rewrite-until-killed.ts");
  const child = fork(script, [url], { execArgv: ["--import", "tsx"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const exited = once(child, "exit");
  await Promise.race([once(child, "message"), exited]);
  child.kill("SIGKILL");
  expect(await exited).toEqual([null, "SIGKILL"]);
}

const restoring = (url, file) => restore(url, file, { replace: false, progress() {} });

test("every format before today's has a frozen database", () => {
  for (let format = 1; format < STORAGE_FORMAT; format++) expect(FROZEN).toContain(format);
});

describe.each(FROZEN)("a format-%i database", (format) => {
  test("has no record that cannot be read", async () => {
    const url = `sqlite://${await copyOfFixture(format)}`;
    const stored = Object.keys(await contentsOf(url));
    expect(stored.length).toBeGreaterThan(40);
    expect(Object.keys(await everyRecordOf(url))).toHaveLength(stored.length);
    expect(stored.filter((key) => key.length > 255)).toEqual([]);
  });

  for (const { engine, skip, newDatabase } of ENGINES) {
    describe.skipIf(skip)(`on ${engine}`, () => {
      test("plays on", async () => playOn(await oldDatabase(format, await newDatabase())));

      test("is restored from its backup and plays on", async () => {
        const url = await newDatabase();
        await restoring(url, await copyOfFixture(format));
        await playOn(url);
      });

      test("that is killed in mid-migration opens whole, backs up whole and plays on", async () => {
        const whole = await everyRecordOf(`sqlite://${await copyOfFixture(format)}`);
        const url = await oldDatabase(format, await newDatabase());
        await killInMidMigration(url);

        const formats = Object.values(await storedIn(url)).map((record) => record.format);
        expect(new Set(formats)).toEqual(new Set([format, STORAGE_FORMAT]));
        expect(await markerOf(url)).toBe(STORAGE_FORMAT);
        expect(await everyRecordOf(url)).toEqual(whole);

        const [backup, elsewhere] = [await newFile(), await newDatabase()];
        await backUp(url, backup, () => {});
        await restoring(elsewhere, backup);
        expect(await everyRecordOf(elsewhere)).toEqual(whole);
        await playOn(url);
      });
    });
  }
});

test.each([
  ["is taken down", "Once"],
  ["need not have been sent", ""],
])("a draft that format 1 recorded only by its Stop button %s", async (_, firstWords) => {
  const cast = [{ name: "Mirel", first_mes: "Well met." }];
  const table = await openShakyTable({ cast, set: "wait:0" });
  const { ana, model, discord, story, lastReply, damage, down, settled } = table;
  const [sceneId, greeting] = [await table.sceneId(), lastReply()];
  const reply = model.streams();
  ana.posts("Tell me.");
  await reply.started;
  const buttonId = `stop:${sceneId}:1`;

  await down(async () => {
    // A clean stop takes its own draft down, so this posts the one that a crash would have left.
    const { path } = discord.requests.findLast((it) => EXECUTE.path.test(it.path));
    const components = buttons(button("Stop", buttonId));
    const body = { content: firstWords, username: "Mirel", components, allowed_mentions: NO_PINGS };
    if (firstWords) await new REST({ api: discord.apiUrl }).post(path, { auth: false, body });
    expect(story().slice(2)).toEqual(firstWords ? ["Mirel: Once"] : []);
    const data = {
      ...{ run: 1, first: 0, of: "", shown: 1, spare: [], withControls: [1] },
      ...{ lastPostId: greeting.id, sending: null, expecting: { buttonId } },
      ...{ notice: null, signs: {}, offBranch: [], aside: null, pastAsides: [] },
    };
    await damage(`picture/${sceneId}`, JSON.stringify({ value: { format: 1, data } }));
  });
  await settled();

  expect(story()).toEqual(["Mirel: Well met.", "Ana: Tell me.", "Mirel: Mm."]);
  expect(table.channel.messages.flatMap((it) => it.buttons)).not.toContain("Stop");
});
