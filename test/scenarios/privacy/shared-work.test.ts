import { expect, test } from "vitest";
import { openAsides } from "../../support/asides.ts";
import { EACH, SHOWN } from "../../support/company.ts";
import { avraeCheck } from "../../support/dice-bots.ts";
import { erases, jsonIn, onDisk } from "../../support/privacy.ts";
import { PLURALKIT, proxy } from "../../support/proxies.ts";
import { value } from "../../support/state.ts";

const exportOf = async (person) =>
  jsonIn(await person.presses((await person.runs("/privacy")).message, "Export my data"));

test("a player who uses everything gets it all in their export, and erasing leaves none of it", async () => {
  const table = await openAsides([value("health", { ...EACH, ...SHOWN })]);
  const { ana, ben, cy, guild, channel, discord, model, aside, round, wait, restart } = table;
  const avrae = guild.inviteBot("Avrae", discord.newId());
  await table.settled();
  await ana.runs("/server set dice-bots:Avrae");
  await ana.runs("/scene set own-state:true");
  await ana.runs("/scene players", { add: ben });
  await ben.runs("/persona set name:Quillon description:canarySaved");
  await ben.runs("/persona set name:Zorvath description:canaryPersona");
  await round({ ana: "We board.", ben: "Tilda is my canarySister.", cy: "Aye." });
  await ben.runs("/state set fragment:health text:canaryWound");
  await ben.runs("/roll dice:d20 canaryOpen");
  await ben.runs("/roll dice:d20 for:canarySecret secret:true");
  await aside(ben, "canaryWhisper", "canaryAnswer");
  await aside(cy, "Any news?", "The tide is turning.");
  ben.posts("!check stealth");
  channel.post({ member: avrae }, { embeds: [avraeCheck("canaryBot", "Stealth", 4)] });
  proxy(channel, PLURALKIT, ben, "Quillon", "canaryProxy");
  await wait(20);
  model.writes("Tilda is a canaryDraft.");
  await ana.runs("/cast npc name:Tilda");
  await ana.runs("/scene owner share:true", { member: ben });
  await ben.runs("/inspect follow:true");
  await ben.runs("/scene set note:canaryStanding");
  await ben.runs("/notify");
  await ben.runs("/initiative start", { order: "Ana, Zorvath, Cy" });
  await round({ ana: "I strike." });
  discord.expectRefusal("mentions");
  await wait(90);
  expect(channel.messages.at(-1).content).toContain(`<@${ben.id}>`);
  await ben.runs("/direct note:canaryWaiting");
  await ana.runs("/scene checkpoint title:Saved");

  const canaries = (names) => names.split(" ").map((it) => `canary${it}`);
  const own = canaries("Saved Persona Sister Wound Open Secret Whisper Bot Proxy Standing Waiting");
  const exported = JSON.stringify(await exportOf(ben));
  expect(own.filter((it) => !exported.includes(it))).toEqual([]);
  expect(exported).not.toMatch(/canaryAnswer|canaryDraft|We board|Any news/);
  expect(JSON.stringify(await exportOf(ana))).not.toContain("canary");

  const all = [...own, ...canaries("Answer Draft"), "Zorvath", "Quillon", ben.id];
  expect(await onDisk(table, all)).toEqual(all);
  await erases(ben);
  await restart();
  expect(await onDisk(table, all)).toEqual([]);
  await round({ cy: "My turn." });
  expect(model.writerRequests.at(-1).story).toContain("My turn.");
  expect(await table.inspectedWhispers()).toContain("The tide is turning.");
});

test.each([
  ["a co-owner", () => {}],
  ["a former co-owner", ({ ben }) => ben.runs("/scene owner share:false")],
  ["the owner", ({ ana, ben }) => ana.runs("/scene owner", { member: ben })],
])("erasing %s leaves the notes that another owner wrote over theirs", async (_, become) => {
  const table = await openAsides();
  const { ana, ben, cy, model, nextTold } = table;
  for (const member of [ben, cy]) await ana.runs("/scene owner share:true", { member });
  await ben.runs("/scene set note:Ben's plan");
  await ben.runs("/direct note:Ben's cue");
  await cy.runs("/scene set note:The ferry is sinking.");
  await cy.runs("/direct note:A bell rings.");
  await ben.runs("/scene set length:short");
  await become(table);
  await erases(ben);
  expect(await nextTold()).toContain("A bell rings.");
  expect(model.writerRequests.at(-1).text).toContain("The ferry is sinking.");
});

test("erasing a player leaves the private answers that have no word of theirs alone", async () => {
  const { ben, cy, model, aside, round, inspectedWhispers } = await openAsides();
  model.writes("The lantern gutters.");
  await round({ ben: "I lift the lantern, and think of Quince Lane." });
  await aside(cy, "What now?", "Mind the lantern.");
  await aside(cy, "Where is he from?", "Quince Lane.");
  await erases(ben);
  const left = await inspectedWhispers();
  expect(left).toContain("Mind the lantern.");
  expect(left).not.toContain("Quince");
});

test.each([
  ["whisper", ({ ben }) => ben.runs("/whisper character:Mirel text:I hid the canarySecret.")],
  [
    "persona",
    async ({ ben, round }) => {
      await ben.runs("/persona set name:Rook description:A canarySecret");
      await round({ ben: "Hello." });
    },
  ],
  [
    "line that was undone before a checkpoint",
    async ({ ana, round }) => {
      await round({ ben: "Hello." });
      await round({ ben: "I hid the canarySecret." });
      return () => ana.runs("/reply undo");
    },
  ],
])("an answer to someone else goes if it repeats the erased member's %s", async (_, tell) => {
  const table = await openAsides();
  const { ana, ben, cy, aside, round } = table;
  await round({ ana: "We board." });
  const later = await tell(table);
  await aside(cy, "What do you know?", "Ask about the canarySecret.");
  if (typeof later === "function") await later();
  await ana.runs("/scene checkpoint title:Saved");
  await round({ ana: "Onward." });
  await erases(ben);
  expect(await onDisk(table, ["canarySecret"])).toEqual([]);
});

test.each(["/leave", "/persona clear"])(
  "state under a persona that never wrote is exported and erased after %s",
  async (line) => {
    const table = await openAsides([value("health", { ...EACH, ...SHOWN })]);
    const { ana, ben, round } = table;
    await ana.runs("/scene set own-state:true");
    await round({ ben: "Hello." });
    await ben.runs("/persona set name:Zorvath");
    for (const text of ["One.", "Two.", "Three."]) await round({ ana: text });
    await ben.runs("/state set fragment:health text:canaryWound");
    await ben.runs(line);
    await round({ ana: "Four." });
    const theirs = ["canaryWound", "Zorvath"];
    expect(await onDisk(table, theirs)).toEqual(theirs);
    expect(JSON.stringify(await exportOf(ben))).toContain("canaryWound");
    await erases(ben);
    expect(await onDisk(table, theirs)).toEqual([]);
  },
);
