import { join } from "node:path";
import { expect, test } from "vitest";
import { backUp, restore } from "../../../src/storage/backup.ts";
import { pngCard, upload, v3 } from "../../support/cards.ts";
import { erasesServer, jsonIn, onDisk, rowsOf, sql } from "../../support/privacy.ts";
import {
  bookOn,
  deletesSetup,
  endsScene,
  openTwoServers,
  pictureUrl,
  setupFile,
  stateItem,
} from "../../support/setups.ts";
import { cardFile } from "../../support/table.ts";

/** A set-up whose card, lore and fragment each hold `word`. */
const edition = async (word, colour = "#ff0000") =>
  setupFile({
    cast: [
      { card: { name: "Mirel", description: `card-${word}` }, picture: await pictureUrl(colour) },
    ],
    lorebooks: [bookOn("mill", `lore-${word}`)],
    fragments: { interactive: [stateItem("plot", { state_initial: `state-${word}` })] },
  });

/** The words of editions in the next reply's prompt. */
async function heard({ model }, { ben }) {
  await ben.says("To the mill.");
  return [...new Set(model.writerRequests.at(-1).text.match(/(card|lore|state)-\w+/g))].sort();
}

const all = (word) => [`card-${word}`, `lore-${word}`, `state-${word}`];

async function stored(table) {
  const keys = (await rowsOf(table)).map(({ key }) => key);
  const count = (pattern) => keys.filter((key) => pattern.test(key)).length;
  return { setups: count(/setup\//), pictures: count(/portrait\/.*full/) };
}

const deletesScene = async (owner, scene) =>
  owner.presses((await owner.runs("/scene delete", { scene })).message, "Delete for good");

test("replacing and deleting change no scene, checkpoint or campaign, and the last scene takes the record", async () => {
  const table = await openTwoServers();
  const { ana, restart } = table;
  await ana.runs("/setup import", await edition("one"));
  await ana.runs("/campaign start name:Saga");
  await ana.runs("/scene start setup:Tea title:First campaign:Saga");
  await ana.runs("/scene checkpoint title:Saved");
  expect((await ana.runs("/setup import", await edition("two", "#0000ff"))).text).toContain(
    "replaces",
  );
  expect((await ana.runs("/setup list")).text).toContain("(1 of 50)");
  expect(await heard(table, table)).toEqual(all("one"));

  const asked = await ana.runs("/setup delete setup:Tea");
  expect(await stored(table)).toEqual({ setups: 2, pictures: 2 });
  await ana.presses(asked.message, "Delete");
  expect(await stored(table)).toEqual({ setups: 1, pictures: 1 });
  await restart();
  await ana.runs("/cast remove character:Mirel");
  await ana.runs("/cast add character:Mirel");
  expect(await heard(table, table)).toEqual(all("one"));
  await endsScene(ana);
  expect((await ana.runs("/scene start setup:Tea")).text).toContain("There is no set-up");

  await ana.runs("/scene start title:Second premise:Later. campaign:Saga");
  expect(await heard(table, table)).toEqual(["lore-one", "state-one"]);
  await deletesScene(ana, "Second");
  await deletesScene(ana, "First");
  await ana.runs("/scene open scene:Saved");
  expect(await heard(table, table)).toEqual(all("one"));
  await deletesScene(ana, "Saved");
  expect(await stored(table)).toEqual({ setups: 0, pictures: 0 });
});

test("a scene's file brings its set-up, once, and does not make it a choice", async () => {
  const table = await openTwoServers();
  const { ana, other } = table;
  await ana.runs("/setup import", await edition("one"));
  await ana.runs("/scene start setup:Tea");
  await heard(table, table);
  const [file] = (await ana.runs("/scene export")).message.files;
  expect(String(file.data)).toContain('"format":2');

  const sol = other.join("Sol", { permissions: ["ManageChannels"] });
  await table.settled();
  expect((await sol.runs("/scene import", { file })).text).toContain("lacks the set-up “Tea”");
  await other.ana.runs("/scene import", { file });
  expect(await heard(table, other)).toEqual(all("one"));
  expect(await other.ana.completes("/scene start setup:")).toHaveLength(3);
  expect((await other.ana.runs("/character list")).text).not.toContain("Mirel");

  await endsScene(other.ana);
  await sol.runs("/scene import", { file });
  expect(await heard(table, other)).toEqual(all("one"));
  expect(await stored(table)).toEqual({ setups: 2, pictures: 2 });
});

test("a library's character in a scene's file is not taken for the set-up's namesake", async () => {
  const table = await openTwoServers();
  const { ana, other } = table;
  await ana.runs("/setup import", await edition("one"));
  await ana.runs("/character import", {
    file: cardFile({ name: "Mirel", description: "card-own" }),
  });
  await ana.runs("/campaign start name:Saga");
  await ana.runs("/scene start setup:Tea campaign:Saga");
  await endsScene(ana);
  await ana.runs("/scene start character:Mirel campaign:Saga");
  const [file] = (await ana.runs("/scene export")).message.files;
  await other.ana.runs("/scene import", { file });
  expect(await heard(table, other)).toEqual(["card-own", "lore-one", "state-one"]);
});

test("a picture stays while either the library or a set-up uses it", async () => {
  const table = await openTwoServers();
  const { ana } = table;
  const addBrask = async () =>
    ana.runs("/character import", upload(await pngCard(v3(), "#ff0000")));
  await addBrask();
  await ana.runs("/setup import", await edition("one"));
  await deletesSetup(ana, "Tea");
  expect(await stored(table)).toEqual({ setups: 0, pictures: 1 });

  await ana.runs("/setup import", await edition("one"));
  await ana.presses((await ana.runs("/character delete character:Brask")).message, "Delete");
  expect(await stored(table)).toEqual({ setups: 1, pictures: 1 });
});

test("a set-up is in a backup and the server's export, and goes when the server is erased", async () => {
  const table = await openTwoServers();
  const { ana, other, house, restart } = table;
  await ana.runs("/setup import", await edition("canary"));
  expect(JSON.stringify(jsonIn(await ana.runs("/server export")).setups)).toContain("lore-canary");
  expect(JSON.stringify(jsonIn(await other.ana.runs("/server export")))).not.toContain("canary");

  const [backup, copy] = ["backup", "copy.db"].map((name) => join(house.folder, name));
  await backUp(house.env.DATABASE_URL, backup, () => {});
  await erasesServer(ana);
  expect(await onDisk(table, all("canary"))).toEqual([]);
  expect(await stored(table)).toEqual({ setups: 0, pictures: 0 });

  await restore(`sqlite://${copy}`, backup, { now: () => 0, progress: () => {} });
  await restart({ DATABASE_URL: `sqlite://${copy}` });
  await ana.runs("/scene start setup:Tea");
  expect(await heard(table, table)).toEqual(all("canary"));
});

test("a server holds 50 set-ups of 100 MiB, and a full one can still replace one", async () => {
  const table = await openTwoServers();
  const { ana, restart } = table;
  await ana.runs("/setup import", setupFile({ title: "Huge" }));
  const huge = `"offered":true,"size":${100 * 2 ** 20},"was":`;
  await sql(table, `UPDATE keyv SET value = replace(value, '"offered":true,"size":', ?)`, huge);
  await restart();
  expect((await ana.runs("/setup import", setupFile())).text).toContain("100 MiB together");
  await deletesSetup(ana, "Huge");

  for (let n = 1; n <= 50; n++) await ana.runs("/setup import", setupFile({ title: `Act ${n}` }));
  expect((await ana.runs("/setup import", setupFile())).text).toContain("holds 50 set-ups");
  const again = await ana.runs("/setup import", setupFile({ title: "ACT 7", premise: "New." }));
  expect(again.text).toContain("replaces");
  expect((await ana.runs("/setup delete setup:mystery")).text).toContain("built in");
});
