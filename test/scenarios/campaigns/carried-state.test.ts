import { expect, test } from "vitest";
import { seededDice } from "../../../src/story/dice.ts";
import { drops, gains, hurts, openCampaign, PACK } from "../../support/carrying.ts";
import { withKeys } from "../../support/company.ts";
import { value } from "../../support/state.ts";

const TWO = { cast: ["Mirel", "Oskar"] };
const CAMPAIGN = { span: "campaign" };

/** Ana has a sword in the tavern, and nobody has been to the dungeon. */
async function openWithSword(options) {
  const table = await openCampaign(options);
  const [tavern, dungeon] = [await table.place("tavern"), await table.place("dungeon")];
  await tavern.plays(table.ana, gains("Ana", "a sword"));
  return { ...table, tavern, dungeon };
}

const timesCarried = async (place) =>
  (await place.reads("/state history fragment:pack player:Ana")).match(/Carried/g)?.length ?? 0;

test("a pack and wounds arrive for that very exchange, and show as Carried", async () => {
  const { ana, model, tavern, dungeon, told } = await openWithSword(TWO);
  await tavern.plays(ana, hurts("Ana", "a split lip"));
  await dungeon.runs("/cast add character:Oskar");
  await dungeon.plays(ana, gains("Ana", "a gem"));

  for (const prompt of [model.requestsFor("direct_scene").at(-1).last, told()]) {
    expect(prompt).toContain("a sword");
    expect(prompt).toContain("a split lip");
  }
  expect(await dungeon.reads("/state show")).toContain("1. a sword\n-# Carried, exchange 1");
  const line = "added “a sword” · Carried, from another scene";
  expect(await dungeon.reads("/state history fragment:pack")).toContain(line);
  expect(await dungeon.reads("/inspect")).toContain(line);
  expect(dungeon.channel.messages.findLast((it) => it.viaWebhook).content).toContain(
    "Carried: Pack (Ana), Wounds (Ana) · Changed: Pack (Ana)",
  );
  expect(await tavern.holds("Pack (Ana)")).toEqual(["a sword"]);
});

test.each([
  ["Ana", "Ben"],
  ["Ben", "Ana"],
])("a party splits, and rejoins with %s before %s", async (...order) => {
  const { ana, ben, place, tavern, dungeon } = await openWithSword();
  const tower = await place("tower");
  await tavern.plays([ana, ben], gains("Ben", "a lute"), hurts("Ana", "a split lip"));
  await dungeon.plays(ana, drops("a sword"), gains("Ana", "a gem"));
  await tower.plays(ben, gains("Ben", "a map"), hurts("Ben", "a limp"));
  await dungeon.runs("/state clear fragment:wounds");

  for (const name of order) await tavern.plays({ Ana: ana, Ben: ben }[name]);
  expect(await tavern.holds("Pack (Ana)")).toEqual(["a gem"]);
  expect(await tavern.holds("Wounds (Ana)")).toEqual([]);
  expect(await tavern.holds("Pack (Ben)")).toEqual(["a lute", "a map"]);
  expect(await tavern.holds("Wounds (Ben)")).toEqual(["a limp"]);
  expect(await tower.reads("/state show")).not.toContain("Ana");
});

test("what is dropped stays dropped by way of a third scene, even once the second has left", async () => {
  const { ana, place, tavern, dungeon } = await openWithSword();
  const tower = await place("tower");
  await dungeon.plays(ana, drops("a sword"));
  await tower.plays(ana);
  await dungeon.runs("/campaign leave");
  await tavern.plays(ana);
  expect(await tavern.holds("Pack (Ana)")).toEqual([]);

  await tavern.plays(ana, gains("Ana", "a sword"));
  await tower.plays(ana);
  expect(await tower.holds("Pack (Ana)")).toEqual(["a sword"]);
});

test("the story brings what spans the campaign, whoever writes, and nothing else", async () => {
  const fragments = [value("day", CAMPAIGN), value("mood"), withKeys(PACK, { span: "scene" })];
  const { ana, ben, tavern, dungeon } = await openWithSword({ fragments });
  await tavern.plays(ana, { day: "Monday", mood: "merry" });
  await dungeon.plays(ben, { day: "Tuesday" });
  expect(await dungeon.reads("/state history fragment:day")).toContain("“Monday” · Carried");
  await tavern.plays(ana);
  expect(await tavern.holds("Day")).toEqual(["Tuesday"]);
  await dungeon.plays(ana);
  expect(await dungeon.reads("/state show")).not.toMatch(/merry|sword/);
});

test("a set-up's opening state gives way to the story's, and wipes nothing", async () => {
  const { ana, place } = await openCampaign();
  const start = "setup:adventure";
  const [first, second] = [await place("first", { start }), await place("second", { start })];
  const inventory = [{ player: "Ana", value: ["a whistle"] }];
  await first.plays(ana, drops("a lantern"), { inventory, wagon: ["a goat"], hour: "1 am" });
  await second.plays(ana);
  await first.plays(ana);
  for (const scene of [first, second]) {
    expect(await scene.holds("Pack (Ana)")).toEqual(["a whistle"]);
    expect(await scene.holds("Time")).toEqual(["1 am"]);
    expect(await scene.holds("On the wagon")).toEqual([
      "40 hives",
      "a bee smoker",
      "60 feet of rope",
      "a crock of honey",
      "a goat",
    ]);
  }
});

test("of scenes that were played before the campaign, the last one counts, though it has ended", async () => {
  const { ana, place } = await openCampaign();
  const [one, two] = [await place("one", { alone: true }), await place("two", { alone: true })];
  await one.plays(ana, gains("Ana", "a stick"));
  await two.plays(ana, gains("Ana", "a sword"));
  await one.joins();
  await two.joins();
  await ana.presses((await two.runs("/scene end")).message, "End the scene");
  const three = await place("three");
  await three.plays(ana);
  expect(await three.holds("Pack (Ana)")).toEqual(["a sword"]);
  await one.plays(ana);
  expect(await one.holds("Pack (Ana)")).toEqual(["a sword"]);
});

test("a scene that joins after its first exchange adds to the campaign's state, and wipes none", async () => {
  const { ana, place } = await openCampaign();
  const tavern = await place("tavern", { alone: true });
  await tavern.plays(ana, gains("Ana", "a sword"));
  await tavern.joins();
  const late = await place("late", { alone: true });
  await late.plays(ana, gains("Ana", "an ale"));
  await late.joins();
  for (const scene of [late, tavern]) {
    await scene.plays(ana);
    expect((await scene.holds("Pack (Ana)")).sort()).toEqual(["a sword", "an ale"]);
  }
});

test("a checkpoint that takes its original's place brings back nothing that was dropped elsewhere", async () => {
  const { ana, tavern, dungeon } = await openWithSword();
  await tavern.runs("/scene checkpoint title:Spare");
  await tavern.plays(ana, gains("Ana", "a curse"));
  await dungeon.plays(ana, drops("a sword"), gains("Ana", "a gem"));
  await tavern.runs("/campaign leave");
  await ana.presses((await tavern.runs("/scene end")).message, "End the scene");
  await tavern.runs("/scene open scene:Spare");
  await tavern.joins();
  // What the original gave after the checkpoint has not happened in this story.
  for (const scene of [tavern, dungeon]) {
    await scene.plays(ana);
    expect(await scene.holds("Pack (Ana)")).toEqual(["a gem"]);
  }
});

test("a scene that has the fragment off wipes nothing, and catches up once it is on", async () => {
  const { ana, place, tavern, dungeon } = await openWithSword();
  const tower = await place("tower");
  await dungeon.runs("/scene fragments fragment:pack switch:off");
  await dungeon.runs("/scene fragments fragment:wounds switch:off");
  await dungeon.plays(ana);
  await tower.plays(ana);
  expect(await tower.holds("Pack (Ana)")).toEqual(["a sword"]);

  await dungeon.plays(ana);
  await dungeon.runs("/scene fragments fragment:pack switch:on");
  await dungeon.runs("/state add fragment:pack text:a torch");
  await tavern.plays(ana);
  expect(await tavern.holds("Pack (Ana)")).toEqual(["a sword", "a torch"]);
  await dungeon.plays(ana);
  expect(await dungeon.holds("Pack (Ana)")).toEqual(["a torch", "a sword"]);
});

test("every take keeps it, a restart does not repeat it, and undo takes it away", async () => {
  const { ana, tavern, dungeon, restart, told } = await openWithSword();
  await dungeon.plays(ana);
  await tavern.plays(ana, gains("Ana", "a shield"));
  await restart();
  await dungeon.runs("/reply regenerate");
  expect(told()).toContain("a sword");
  expect(told()).not.toContain("a shield");
  expect(await timesCarried(dungeon)).toBe(1);

  await dungeon.runs("/reply undo");
  expect(await dungeon.holds("Pack (Ana)")).toEqual([]);
  await dungeon.plays(ana);
  expect(await dungeon.holds("Pack (Ana)")).toEqual(["a sword", "a shield"]);
});

test("Retry neither loses nor repeats it", async () => {
  const { ana, model, dungeon, told } = await openWithSword();
  model.fails({ status: 401 });
  await dungeon.plays(ana);
  await dungeon.runs("/state retire fragment:pack entry:1");
  const notice = dungeon.channel.messages.findLast(({ buttons }) => buttons.includes("Retry"));
  await ana.presses(notice, "Retry");
  expect(told()).not.toContain("a sword");
  expect(await timesCarried(dungeon)).toBe(1);
});

test("corrections stand, and those made elsewhere wait until the player has been there", async () => {
  const { ana, ben, tavern, dungeon } = await openWithSword();
  await dungeon.plays(ana);
  await dungeon.runs("/state edit fragment:pack entry:1 text:a bent sword");
  await tavern.runs("/state add fragment:pack text:a letter");
  await tavern.plays(ben);
  await dungeon.plays(ana);
  expect(await dungeon.holds("Pack (Ana)")).toEqual(["a bent sword"]);
  await tavern.plays(ana);
  await dungeon.plays(ana);
  expect(await tavern.holds("Pack (Ana)")).toEqual(["a letter", "a bent sword"]);
  expect(await dungeon.holds("Pack (Ana)")).toEqual(["a bent sword", "a letter"]);
});

test("a round that was undone elsewhere is no visit", async () => {
  const { ana, tavern, dungeon } = await openWithSword();
  await dungeon.plays(ana);
  await tavern.plays(ana);
  await tavern.runs("/reply undo");
  await tavern.runs("/state add fragment:pack text:a letter");
  await dungeon.plays(ana);
  expect(await dungeon.holds("Pack (Ana)")).toEqual(["a sword"]);
});

test("an undo in one scene leaves the other alone, and never empties a value", async () => {
  const { ana, place, tavern, dungeon } = await openWithSword();
  const tower = await place("tower");
  await tavern.plays(ana, hurts("Ana", "a split lip"));
  await tower.plays(ana);
  await tavern.plays(ana, hurts("Ana", "a black eye"));
  await dungeon.plays(ana);
  await tavern.runs("/reply undo");
  await dungeon.plays(ana);
  expect(await dungeon.holds("Wounds (Ana)")).toEqual(["a black eye"]);
  await tavern.plays(ana);
  expect(await tavern.holds("Wounds (Ana)")).toEqual(["a split lip"]);
});

test("it arrives on a round that nobody answers", async () => {
  const { ana, ben, tavern, dungeon, told } = await openWithSword();
  await dungeon.runs("/scene set replies:manual");
  await dungeon.plays(ana);
  expect(await dungeon.holds("Pack (Ana)")).toEqual(["a sword"]);
  expect(dungeon.channel.messages.at(-1).text).toContain("a sword");
  await dungeon.runs("/state add fragment:pack text:a torch");
  await dungeon.plays(ben);
  await dungeon.runs("/reply continue");
  expect(told()).toMatch(/a sword.*a torch/s);
  expect(await dungeon.reads("/inspect")).toContain("“a sword” · Carried");
  await tavern.plays(ana);
  expect(await tavern.holds("Pack (Ana)")).toEqual(["a sword", "a torch"]);
});

test("it arrives for all of a round during which a character left the room", async () => {
  const { ana, ben, dungeon, told, settled } = await openWithSword(TWO);
  await dungeon.runs("/cast add character:Oskar");
  ana.say(dungeon.channel, "Leave us.");
  await settled();
  await dungeon.runs("/cast exit character:Oskar");
  await dungeon.plays(ben);
  expect(dungeon.channel.messages.some(({ text }) => /Oskar.*(left|leaves)/.test(text))).toBe(true);
  expect(told()).toContain("a sword");
});

test("a player who leaves during the after-reply update gets its result", async () => {
  const { ana, model, tavern, dungeon, told, settled } = await openWithSword();
  const update = model.holds("update_state");
  await tavern.begins(ana);
  await update.started;
  await dungeon.begins(ana);
  update.answer(gains("Ana", "a shield"));
  await settled();
  expect(model.writerRequests).toHaveLength(3);
  expect(told()).toContain("a shield");
});

test("one who leaves during the reply is not held up, and gets the result a round later", async () => {
  const { ana, model, tavern, dungeon, settled } = await openWithSword();
  const reply = model.streams();
  await tavern.begins(ana);
  await reply.started;
  await dungeon.begins(ana);
  await model.until(() => model.requestsFor("update_state").length === 2);
  model.calls("update_state", gains("Ana", "a shield"));
  reply.send("Take this.");
  reply.end();
  await settled();
  await dungeon.plays(ana);
  expect(await dungeon.holds("Pack (Ana)")).toEqual(["a sword", "a shield"]);
});

test("an entry that finds the list full is reported, and comes when there is room", async () => {
  const { ana, tavern, dungeon } = await openWithSword();
  const coins = Array.from({ length: 11 }, (_, n) => `coin ${n}`);
  await dungeon.plays(ana, gains("Ana", ...coins));
  await tavern.runs("/state add fragment:pack text:a letter");
  await tavern.plays(ana);
  expect(await tavern.holds("Pack (Ana)")).toHaveLength(12);
  expect(await tavern.reads("/inspect")).toMatch(/coin 10.*full/);

  await tavern.runs("/state retire fragment:pack entry:a letter");
  await dungeon.plays(ana);
  await tavern.plays(ana);
  expect(await tavern.holds("Pack (Ana)")).toEqual(["a sword", ...coins]);
});

test("a player who has been silent for over a hundred messages is still found", async () => {
  const { ana, ben, tavern, dungeon } = await openWithSword();
  for (let round = 0; round < 52; round++) await tavern.plays(ben);
  await dungeon.plays(ana);
  expect(await dungeon.holds("Pack (Ana)")).toEqual(["a sword"]);
});

test("wherever two players wander, each has one pack and one set of wounds", async () => {
  const { ana, ben, place } = await openCampaign();
  const places = [];
  for (const name of ["tavern", "dungeon", "tower", "mill"]) places.push(await place(name));
  const dice = seededDice("wandering");
  const pick = (all) => all[Math.floor(dice() * all.length)];
  const players = [ana, ben].map((person) => ({ person, pack: [], wounds: [] }));
  for (let step = 0; step < 50; step++) {
    const [player, here] = [pick(players), pick(places)];
    const { name } = player.person;
    const thing = `${name}'s ${pick(["rope", "torch", "coin", "key"])}`;
    const has = player.pack.includes(thing);
    const wounds = pick([[], [], ["bruised"], ["well"]]);
    const hurt = wounds.map((it) => hurts(name, it));
    await here.plays(player.person, has ? drops(thing) : gains(name, thing), ...hurt);
    player.pack = has ? player.pack.filter((it) => it !== thing) : [...player.pack, thing];
    if (wounds.length > 0) player.wounds = wounds;
    expect((await here.holds(`Pack (${name})`)).toSorted()).toEqual(player.pack.toSorted());
    expect(await here.holds(`Wounds (${name})`)).toEqual(player.wounds);
  }
});
