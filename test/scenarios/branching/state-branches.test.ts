import { expect, test } from "vitest";
import { openDatabase } from "../../../src/storage/database.ts";
import { compresses, EARLY, list, openStateTable, value } from "../../support/state.ts";

const fragments = [value("place", EARLY), value("trust"), list("threads")];
const cast = ["Brask", "Odile"];

test("a new take starts from its parent's state, and each branch keeps its own", async () => {
  const { ana, directs, records, held, told } = await openStateTable({ fragments });
  const state = async () => [...(await held("Place")), ...(await held("Threads"))];
  records({ threads: ["the key"] });
  await ana.says("One.");
  directs({ place: "the dock" });
  records({ threads: ["the ferry"] });
  await ana.says("Two.");

  records({ threads: ["the toll"], retire: ["e1"] });
  await ana.runs("/reply regenerate");
  expect(told()).toContain("the key");
  expect(told()).not.toMatch(/the dock|the ferry/);
  expect(await state()).toEqual(["the toll"]);
  expect((await ana.runs("/state history fragment:threads")).text).not.toContain("the ferry");

  await ana.runs("/reply take number:1");
  expect(await state()).toEqual(["the dock", "the key", "the ferry"]);
  await ana.runs("/reply undo");
  expect(await state()).toEqual(["the key"]);
  await ana.runs("/reply undo back:true");
  expect(await state()).toEqual(["the dock", "the key", "the ferry"]);
  await ana.runs("/reply replay");
  expect(await state()).toEqual(["the key"]);
});

test("corrections carry over every regeneration, and those left with nothing are listed", async () => {
  const { ana, records, held, entries, told, inspected } = await openStateTable({ fragments });
  records({ threads: ["the key", "the fog"] });
  await ana.says("One.");
  records({ trust: "total", threads: ["the ferry", "the toll"] });
  await ana.says("Two.");
  for (const correction of [
    "set fragment:trust text:wary",
    "edit fragment:threads entry:the key text:the brass key",
    "retire fragment:threads entry:the fog",
    "add fragment:threads text:the bell",
    "edit fragment:threads entry:the ferry text:the barge",
    "retire fragment:threads entry:the toll",
  ]) {
    await ana.runs(`/state ${correction}`);
  }

  await ana.runs("/reply regenerate");
  expect(told()).toContain("Trust: wary\nThreads:\n- the brass key\n- the bell\n</troupe>");
  const report = await inspected();
  expect(report).toMatch(/the bell” · You/);
  expect(report).toMatch(/the barge.*dropped/);
  expect(report).toMatch(/the toll.*dropped/);

  await ana.runs("/reply rewrite instruction:Shorter.");
  expect(await held("Threads")).toEqual(["the brass key", "the bell"]);
  expect(await entries("Trust")).toEqual([expect.stringMatching(/^wary \(You/)]);
});

test("a cleared value stays cleared in a new take, and corrections on later exchanges stay behind", async () => {
  const { ana, lastReply, held } = await openStateTable({ fragments });
  await ana.runs("/state set fragment:trust text:wary");
  await ana.says("One.");
  const first = lastReply();
  await ana.runs("/state clear fragment:trust");
  await ana.says("Two.");
  await ana.runs("/state add fragment:threads text:the bell");

  await ana.presses((await ana.runsOn(first, "Regenerate")).message, "Write a new take");
  expect([await held("Trust"), await held("Threads")]).toEqual([[], []]);
});

test("an edited reply starts from its parent's state, with the owner's corrections", async () => {
  const { ana, model, directs, records, held } = await openStateTable({ fragments });
  directs({ place: "the dock" });
  records({ threads: ["the key"] });
  await ana.says("One.");
  await ana.runs("/state set fragment:trust text:wary");
  const calls = model.requests.length;

  records({ threads: ["the search"] });
  expect((await ana.runs("/reply edit text:No key here.")).text).toContain("2 changes");
  expect(model.requests.slice(calls).map(({ tool }) => tool)).toEqual(["update_state"]);
  expect([await held("Place"), await held("Threads"), await held("Trust")]).toEqual([
    [],
    ["the search"],
    ["wary"],
  ]);
});

test("regenerating a later speaker keeps the direction's changes and updates afresh", async () => {
  const { ana, model, channel, directs, records, held, told } = await openStateTable({
    cast,
    fragments,
  });
  await ana.runs("/state set fragment:place text:the inn");
  directs({ place: "the dock" }, "Brask", "Odile");
  records({ threads: ["the key"] })
    .writes("Aye.")
    .writes("Nay.");
  await ana.says("Vote.");
  await ana.runs("/state set fragment:trust text:wary");

  records({ threads: ["the toll"] });
  await ana.runs("/reply regenerate");
  expect(model.requestsFor("direct_scene")).toHaveLength(1);
  expect(told()).toContain("Place: the inn -> the dock\nTrust: wary");
  expect(await held("Threads")).toEqual(["the toll"]);

  await ana.runsOn(
    channel.messages.find(({ content }) => content === "Aye."),
    "Regenerate",
  );
  expect(told()).toContain("Place: the inn\nTrust: wary");
  expect(await held("Threads")).toEqual([]);
});

test("Stop keeps the before-Writer changes of partial text, and none without text", async () => {
  const { ana, model, channel, discord, story, directs, held, begins, settled } =
    await openStateTable({ fragments, set: "stream:live" });
  async function stops(place, text) {
    directs({ place });
    const reply = model.streams();
    await begins("Go on.");
    await reply.started;
    if (text) {
      reply.send(text);
      await discord.until(() => story().at(-1).startsWith("Mirel:"));
    }
    await ana.run(channel, "/reply stop");
    await settled();
  }
  await stops("the dock", "She steps onto the boards, and then she ");
  await stops("the moon", "");

  expect(await held("Place")).toEqual(["the dock"]);
  expect(model.requestsFor("update_state")).toEqual([]);
});

test("a failed Writer changes no state, and its Retry applies what was directed", async () => {
  const { ana, model, directs, held, retries } = await openStateTable({ fragments });
  directs({ place: "the dock" }).fails({ status: 401 });
  await ana.says("One.");
  expect(await held("Place")).toEqual([]);
  expect(model.requestsFor("update_state")).toEqual([]);

  await retries();
  expect(await held("Place")).toEqual(["the dock"]);
});

test("a value corrected while Retry waits is not overruled by the older direction", async () => {
  const { ana, directs, held, told, retries } = await openStateTable({ fragments });
  directs({ place: "the dock" }).fails({ status: 401 });
  await ana.says("One.");
  await ana.runs("/state set fragment:place text:the inn");

  await retries();
  expect(told()).toContain("Place: the inn\n");
  expect(await held("Place")).toEqual(["the inn"]);
});

test("when a later speaker fails, state is updated for the rest, and once after Retry", async () => {
  const { ana, plans, records, held, inspected, retries } = await openStateTable({
    cast,
    fragments,
  });
  plans("Brask", "Odile").writes("Aye.").fails({ status: 401 });
  records({ threads: ["Brask is for it"] });
  await ana.says("Vote.");
  expect(await held("Threads")).toEqual(["Brask is for it"]);

  records({ threads: ["the vote is tied"] });
  await retries();
  expect(await held("Threads")).toEqual(["the vote is tied"]);
  expect(await inspected()).not.toContain("Brask is for it");
});

test("a correction that Retry leaves with nothing to apply to is listed", async () => {
  const { ana, plans, records, held, inspected, retries } = await openStateTable({
    cast,
    fragments,
  });
  plans("Brask", "Odile").writes("Aye.").fails({ status: 401 });
  records({ threads: ["the key"] });
  await ana.says("Vote.");
  await ana.runs("/state edit fragment:threads entry:1 text:the brass key");
  await ana.runs("/state add fragment:threads text:the bell");

  await retries();
  expect(await held("Threads")).toEqual(["the bell"]);
  expect(await inspected()).toMatch(/the brass key.*dropped/);
});

test("a correction made after a silence carries over when that is regenerated", async () => {
  const { ana, plans, held, told } = await openStateTable({ cast, fragments });
  plans();
  await ana.says("Anyone?");
  await ana.runs("/state set fragment:trust text:wary");

  plans("Brask");
  await ana.runs("/reply regenerate");
  expect(told()).toContain("Trust: wary");
  expect(await held("Trust")).toEqual(["wary"]);
});

test("an update that a restart interrupts is made afterwards, once", async () => {
  const { ana, model, records, held, begins, restart, story } = await openStateTable({ fragments });
  const update = model.holds("update_state");
  await begins("One.");
  await update.started;

  records({ threads: ["the key"] });
  await restart();
  expect(await held("Threads")).toEqual(["the key"]);
  expect(story()).toEqual(["Ana: One.", "Mirel: Mm."]);
  await ana.says("Two.");
  expect(model.requestsFor("update_state")).toHaveLength(3);
});

test("a correction far up the story reaches all that follows it", async () => {
  const { ana, held } = await openStateTable();
  await ana.says("One.");
  await ana.runs("/reply regenerate");
  for (let i = 0; i < 9; i++) await ana.says("On.");
  for (let i = 0; i < 9; i++) await ana.runs("/reply undo");
  await ana.runs("/state add fragment:notes text:winter");
  for (let i = 0; i < 9; i++) await ana.runs("/reply undo back:true");
  expect(await held("Notes")).toEqual(["winter"]);
});

test("state is read and changed without the story's old messages", async () => {
  const { ana, house, model, channel, held, told, restart } = await openStateTable();
  await ana.runs("/state add fragment:notes text:winter");
  await ana.runs("/scene set replies:manual");
  for (let i = 0; i < 150; i++) await ana.says("On.");
  await ana.runs("/scene set replies:director");
  for (let i = 0; i < 3; i++) await ana.says("On.");
  model.writes("Ana went on and on through the winter, and Mirel hardly said a word.");
  await compresses(ana);

  // Any walk that went this far back would now fail. The root is read, as where the chapter starts.
  const database = await openDatabase(house.env.DATABASE_URL);
  const { data: sceneId } = await database.get(`channel/${channel.id}`);
  for (let id = 1; id < 20; id++) {
    expect(await database.delete(`message/${sceneId}/${id}`)).toBe(true);
  }
  await database.disconnect();
  await restart();

  await ana.runs("/state add fragment:notes text:dusk");
  await ana.says("Still here?");
  await ana.runs("/reply regenerate");
  expect(told()).toContain("- winter\n- dusk");
  expect(await held("Notes")).toEqual(["winter", "dusk"]);
});
