import { expect, test } from "vitest";
import { features } from "../../../src/commands/index.ts";
import { alwaysDirects, field } from "../../support/directing.ts";
import { addServer, openTable, setScene } from "../../support/table.ts";

const OWNER_ONLY =
  /^Only the scene's owner, <@\d+>, can do that\. Ask them, or see `\/help` for what you can do\.$/;

const ACTIONS = features
  .flatMap(({ actions = [] }) => actions.map(({ name }) => name))
  .filter((name) => /^(inspect|state)/.test(name));

/** The one screen among them that is for players. It shows what the table may see. */
const BOARD = "state-board";

/** A played scene, with an Inspector of Ana's left open on each of its screens. */
async function inspected() {
  const table = await openTable({ cast: ["Mirel"], fragments: [field("omen")] });
  const { ana, model, lastReply } = table;
  alwaysDirects(model, { omen: "Secret crow. ".repeat(200) });
  await ana.says("One.");
  await ana.says("Two.");
  await ana.runs("/state add fragment:Notes text:Secret note.");
  const open = async (...path) => {
    const { message } = await ana.runs("/inspect");
    for (const step of path) {
      await (Array.isArray(step) ? ana.picks(message, ...step) : ana.presses(message, step));
    }
    return message;
  };
  const notes = ["State", ["Open a fragment", "Notes"]];
  const screens = [
    await open(),
    await open(["Look closer", "Direction and state"]),
    await open(["Look closer", "1. Director"]),
    await open("State"),
    await open(...notes),
    await open(...notes, "History"),
  ];
  const posted = screens.flatMap(({ controls }) => controls.map((it) => it.custom_id));
  const sceneId = posted[0].split(":")[1];
  const owners = ACTIONS.filter((name) => name !== BOARD);
  const ids = [...new Set([...posted, ...owners.map((name) => `${name}:${sceneId}:1:0:0`)])];
  return { ...table, screens, sceneId, ids, reply: lastReply() };
}

/** All that an answer gave away. */
function expectRefusal({ message, modal }, reason) {
  expect(modal).toBeUndefined();
  expect(message).toMatchObject({ ephemeral: true, embeds: [], components: [], files: [] });
  expect(message.text).toMatch(reason);
}

async function expectShutOut(person, { reply, ids, sceneId }) {
  for (const line of ["/inspect", "/inspect follow:true", `/inspect message:${reply.id}`]) {
    expectRefusal(await person.runs(line), OWNER_ONLY);
  }
  expectRefusal(await person.runsOn(reply, "Inspect"), OWNER_ONLY);
  expectRefusal(await person.presses(reply, "Inspect"), OWNER_ONLY);
  for (const id of ids) expectRefusal(await person.pressesId(reply, id), OWNER_ONLY);
  for (const line of [
    "/inspect message:Mirel",
    "/state history fragment:N",
    "/state edit fragment:Notes entry:S",
  ]) {
    expect(await person.completes(line)).toEqual([]);
  }
  await person.runs("/state show");
  expect((await person.pressesId(reply, `${BOARD}:${sceneId}:0`)).text).toMatch(
    /^State\nNo(thing| state) is sh/,
  );
}

test("a player and a manager are refused on every path, and get no content", async () => {
  const table = await inspected();
  const { ana, ben, join, channel, settled } = table;
  const max = join("Max", { permissions: ["Administrator"] });
  await settled();
  for (const person of [ben, max]) await expectShutOut(person, table);
  await ben.says("Three.");

  const seen = [...ben.inbox, ...max.inbox, ...channel.messages].map(({ text }) => text);
  expect(seen.join()).not.toMatch(/Secret|Inspector/);
  expect(await ana.completes("/inspect message:Mirel")).toHaveLength(3);
  expect(await ana.completes("/state edit fragment:Notes entry:S")).toEqual(["1. Secret note."]);
});

test("a former owner's open screens and form die, and the new owner's work", async () => {
  const table = await inspected();
  const { ana, ben, screens, reply } = table;
  const form = await ana.presses(screens[4], "Add");
  await ana.runs("/scene owner", { member: ben });

  const submitted = await form.submit({ Text: "Too late." });
  expect(submitted.text).toMatch(OWNER_ONLY);
  await expectShutOut(ana, table);
  for (const screen of screens) {
    const before = screen.text;
    for (const { placeholder, options } of screen.selects) {
      expectRefusal(await ana.picks(screen, placeholder, options[0].label), OWNER_ONLY);
    }
    for (const { label, disabled } of screen.controls) {
      if (label && !disabled) expectRefusal(await ana.presses(screen, label), OWNER_ONLY);
    }
    expect(screen.text).toBe(before);
  }

  expect((await ben.presses(reply, "Inspect")).text).toContain("Secret crow.");
  const { text } = await ben.runs("/state show");
  expect(text.match(/Secret note|Too late/g)).toEqual(["Secret note"]);
});

test("owning a scene, here or on another server, opens no other scene's Inspector", async () => {
  const { house, guild, ids, reply, sceneId, settled } = await inspected();
  const abroad = addServer(house);
  const annex = guild.addChannel("annex");
  const cy = house.member(guild, annex, "Cy", { permissions: ["ManageChannels"] });
  await settled();
  await setScene(abroad, { cast: ["Mirel"] });
  await cy.runs("/scene start character:Mirel");

  for (const [person, reason] of [
    [abroad.ana, /no scene on this server/],
    [cy, OWNER_ONLY],
  ]) {
    const { message } = await person.runs("/inspect");
    for (const id of ids) expectRefusal(await person.pressesId(message, id), reason);
    expect((await person.pressesId(message, `${BOARD}:${sceneId}:0`)).text).not.toContain("Secret");
    expectRefusal(await person.runs(`/inspect message:${reply.id}`), /no message of this scene/);
    expect(await person.completes("/inspect message:Mirel")).toEqual([]);
  }
});

test("the owner's own stale and malformed ids get a plain answer, never a fault", async () => {
  const { ana, reply, sceneId } = await inspected();
  const tails = ["", ":999:999:999", ":-1:-1:-1", ":x:y:z", ":1.5:1e99:0"];
  for (const name of ACTIONS) {
    for (const id of [name, `${name}:gone:1:0`, ...tails.map((it) => `${name}:${sceneId}${it}`)]) {
      const { ephemeral, text } = await ana.pressesId(reply, id);
      expect({ id, ephemeral }).toEqual({ id, ephemeral: true });
      expect(text).not.toMatch(/^$|went wrong|NaN|undefined/);
    }
  }
});

/** `sent` plays a round, and gives the titles of what it brought to Ana alone. */
async function following() {
  const table = await openTable({ cast: ["Mirel"], set: "stream:final" });
  const { ana, ben, model } = table;
  model.otherwise(() => "So it goes.");
  await ana.runs("/inspect follow:true");
  const sent = async () => {
    const had = ana.inbox.length;
    await ben.says("On we go.");
    return ana.inbox.slice(had).map(({ embeds }) => embeds[0].title);
  };
  return { ...table, sent };
}

test("follow sends the owner alone one Inspector after each exchange, until told to stop", async () => {
  const { ana, ben, model, channel, sent } = await following();
  expect(await sent()).toEqual(["Inspector: exchange 1"]);
  model.fails({ status: 402 });
  expect(await sent()).toEqual(["Inspector: exchange 2"]);
  expect(ben.inbox).toEqual([]);
  expect(channel.messages.map(({ text }) => text).join()).not.toContain("Inspector");

  const last = ana.inbox.at(-1);
  await ana.presses(last, "Stop following");
  expect(await sent()).toEqual([]);
  await ana.presses(last, "Follow");
  expect(await sent()).toHaveLength(1);
  await ana.runs("/inspect follow:false");
  expect(await sent()).toEqual([]);
});

test.each([
  ["the button on the last one", ({ ana }) => ana.presses(ana.inbox.at(-1), "Keep following")],
  ["a private command", ({ ana }) => ana.runs("/cast list")],
  ["a public command", ({ ana }) => ana.runs("/cast add character:Hesper Quill")],
  ["a button in the channel", ({ ana, lastReply }) => ana.presses(lastReply(), "Regenerate")],
  [
    "a form",
    async ({ ana }) => (await ana.runs("/cast sheet character:Mirel")).submit({ Description: "A" }),
  ],
  ["a form that is left unsent", ({ ana }) => ana.runs("/cast sheet character:Mirel")],
  ["a menu", ({ ana }) => ana.picks(ana.inbox.at(-1), "Look closer", "Direction and state")],
  ["a command that fails", ({ ana }) => ana.runs("/cast mute character:Nobody")],
])("follow lapses after 15 minutes, and %s renews it", async (_, renew) => {
  const table = await following();
  const { ana, ben, wait, sent } = table;
  await ana.runs("/scene set replies:rotate");
  await wait(14 * 60);
  expect(await sent()).toHaveLength(1);
  await ben.runs("/cast list");
  await wait(60);
  expect(await sent()).toEqual([]);

  await wait(2);
  await renew(table);
  await wait(14 * 60);
  expect(await sent()).toHaveLength(1);
});

test("a command that the owner may not use renews follow, and is still refused", async () => {
  const { ana, ben, wait } = await following();
  await ana.runs("/scene owner", { member: ben });
  await ben.runs("/inspect follow:true");
  await wait(16 * 60);
  expect((await ben.runs("/server show")).text).toBe("That takes Manage Server. Ask a manager.");
  await ben.says("On we go.");
  expect(ben.inbox.at(-1).text).toContain("Inspector: exchange 1");
});

test("after a restart, follow resumes with the owner's next interaction", async () => {
  const { ana, restart, sent } = await following();
  await restart();
  expect(await sent()).toEqual([]);
  await ana.runs("/cast list");
  expect(await sent()).toHaveLength(1);
});

test("handing a scene over ends follow, even for the exchange that is running", async () => {
  const { ana, ben, model, channel, tick, settled, sent } = await following();
  const reply = model.streams();
  ben.posts("Well?");
  await tick(1);
  await reply.started;
  await ana.run(channel, "/scene owner", { member: ben });
  const had = ana.inbox.length;
  reply.send("Done.");
  reply.end();
  await settled();

  await ben.runs("/cast list");
  await sent();
  expect([ana.inbox.length, ben.inbox.length]).toEqual([had, 1]);
});
