import { expect, test } from "vitest";
import { EACH, expectOnePrefix, openCompany, SHOWN } from "../../support/company.ts";
import { EARLY, list, MANUAL, value } from "../../support/state.ts";
import { fragmentFile } from "../../support/table.ts";

const HEALTH = value("health", { ...EACH, ...SHOWN });
const BOTH = { ana: "I charge.", ben: "I duck." };
const each = (values) => Object.entries(values).map(([player, value]) => ({ player, value }));
const boardIn = ({ channel }) =>
  channel.messages.filter(({ fromBot, content }) => fromBot && /Health|board/.test(content));

test("the Agent keeps a value for each player, and the Writer reads whose is whose", async () => {
  const { ana, round, records, told, model, reads } = await openCompany([HEALTH]);
  records({ health: [...each({ Ana: "Bruised", ben: "Unhurt", Zed: "Dead" }), "Poorly"] });
  await round(BOTH);
  expect(await reads(ana, "/inspect")).toMatch(/Zed.*No such player.*Poorly.*whose it is/s);
  await round({ cy: "I arrive." });

  expect(told()).toContain("Health (Ana): Bruised\nHealth (Ben): Unhurt\n");
  expect(told()).not.toMatch(/Dead|Poorly/);
  expect(model.requestsFor("update_state").at(-1).last).toContain(
    "Ana now: Bruised\nBen now: Unhurt\nCy now: (not set yet)",
  );
  expectOnePrefix(model.requests);
});

test("the Director sets each player's value before the Writer", async () => {
  const { round, model, told } = await openCompany([value("nerve", { ...EACH, ...EARLY })]);
  model.calls("direct_scene", { nerve: each({ Ana: "Bold", Ben: "Wary" }) });
  await round(BOTH);
  model.calls("direct_scene", { nerve: each({ Ben: "Shaken" }) });
  await round(BOTH);
  expect(told()).toContain("Nerve (Ana): Bold\nNerve (Ben): Wary -> Shaken");
});

test("each player's list has its own limits, and retiring touches one list", async () => {
  const { ana, round, records, reads } = await openCompany([list("pack", EACH)]);
  const stones = Array.from({ length: 13 }, (_, i) => ({ player: "Ana", value: `stone ${i + 1}` }));
  records({ pack: [...stones, ...each({ Ben: "stone 1" }), ...each({ Ben: "x".repeat(801) })] });
  await round(BOTH);
  const shown = await reads(ana, "/state show");
  expect(shown).toContain("**Pack (Ana)** · 12 of 12 · Full");
  expect(shown).toContain("**Pack (Ben)** · 1 of 12");

  records({ retire: ["e13"] });
  await round(BOTH);
  expect(await reads(ana, "/state show player:Ben")).toContain("**Pack (Ben)** · 0 of 12");
  expect(await reads(ana, "/state show player:Ana")).toContain("12 of 12");
});

test("a change for one player rests the fragment for all", async () => {
  const { round, records, model } = await openCompany([{ ...HEALTH, cooldown_turns: 1 }]);
  records({ health: each({ Ana: "Bruised" }) });
  await round(BOTH);
  await round({ ben: "I trip." });
  expect(model.requestsFor("update_state")).toHaveLength(1);
  await round({ ben: "I trip again." });
  expect(model.requestsFor("update_state")).toHaveLength(2);
});

test("the board is one message that follows the branch, across a restart", async () => {
  const table = await openCompany([HEALTH]);
  const { ana, round, records, restart } = table;
  records({ health: each({ Ana: "Bruised" }) });
  await round(BOTH);
  const [board] = boardIn(table);
  await ana.runs("/state set fragment:health text:Winded player:Ben");

  await restart();
  records({ health: each({ Ana: "Bleeding" }) });
  await ana.runs("/reply regenerate");
  expect(board.content).toBe("**Health (Ana)**: Bleeding\n**Health (Ben)**: Winded");
  await ana.runs("/reply take number:1");
  expect(board.content).toBe("**Health (Ana)**: Bruised\n**Health (Ben)**: Winded");
  await ana.runs("/reply undo");
  expect(board.content).toBe("-# Nothing is on the board.");
  expect(boardIn(table)).toEqual([board]);
});

test("deleting a fragment from another channel does not reopen an archived thread", async () => {
  const table = await openCompany([HEALTH, value("gold", SHOWN)], { place: "thread" });
  const { ana, guild, channel, settled } = table;
  await ana.runs("/state set fragment:gold text:9");
  await ana.runs("/state set fragment:health text:Well player:Ana");
  channel.archive();
  await settled();

  const mia = table.house.member(guild, guild.addChannel("lobby"), "Mia", {
    permissions: ["ManageGuild"],
  });
  await settled();
  await mia.presses((await mia.runs("/fragment delete fragment:gold")).message, "Delete");
  expect(channel.archived).toBe(true);
});

test("a deleted board comes back, and one that turns owner-only goes", async () => {
  const table = await openCompany([HEALTH]);
  const { ana, round } = table;
  await round(BOTH);
  await ana.runs("/state set fragment:health text:Winded player:Ben");
  ana.delete(boardIn(table)[0]);
  await ana.runs("/state set fragment:health text:Well player:Ben");
  expect(boardIn(table).map(({ content }) => content)).toEqual(["**Health (Ben)**: Well"]);

  await ana.runs("/fragment import", { file: fragmentFile([value("health", EACH)]) });
  expect(boardIn(table)).toEqual([]);
});

test("a board too long for one message says where the rest is", async () => {
  const { ana, round, signs } = await openCompany([HEALTH]);
  await round({ ...BOTH, cy: "I hide." });
  for (const player of ["Ana", "Ben", "Cy"])
    await ana.runs("/state set fragment:health", { player, text: "a".repeat(800) });
  expect(signs().at(-1)).toMatch(/\(Ben\).*\n-# There is more: see `\/state show`\.$/);
});

test("`player` picks whose state a command changes, and a wrong one is explained", async () => {
  const { ana, round, reads } = await openCompany([HEALTH, list("pack", EACH)]);
  const says = async (line) => (await ana.runs(line)).text;
  expect(await says("/state set fragment:health text:Well")).toContain("nobody has written yet");
  await round(BOTH);

  expect(await says("/state set fragment:health text:Well")).toContain("one of: Ana, Ben.");
  expect(await says("/state set fragment:health text:Well player:Zed")).toContain("one of: Ana");
  expect(await says("/state add fragment:notes text:Hm player:Ben")).toContain("whole scene");
  expect(await ana.completes("/state set fragment:health player:")).toEqual(["Ana", "Ben"]);

  await ana.runs("/state add fragment:pack text:rope player:ben");
  await ana.runs("/state edit fragment:pack entry:1 text:chain player:Ben");
  expect(await ana.completes("/state retire fragment:pack player:Ben entry:")).toEqual([
    "1. chain",
  ]);
  expect(await reads(ana, "/state history fragment:pack player:Ben")).toMatch(/chain.*rope/s);
  expect(await reads(ana, "/state history fragment:pack player:Ana")).toContain("has not changed");
});

test("a deleted fragment's state is purged for every player at once", async () => {
  const { ana, round, records, reads } = await openCompany([HEALTH]);
  records({ health: each({ Ana: "Bruised", Ben: "Unhurt" }) });
  await round(BOTH);
  await ana.presses((await ana.runs("/fragment delete fragment:health")).message, "Delete");
  await ana.presses((await ana.runs("/state purge fragment:health")).message, "Delete saved state");
  expect(await reads(ana, "/state show")).not.toContain("Health");
});

test("owner-only state never reaches the channel or a player", async () => {
  const secret = value("curse", { ...EACH, ...MANUAL });
  const table = await openCompany([value("weather", SHOWN), secret]);
  const { ana, ben, cy, round, reads, everShown, told } = table;
  await round(BOTH);
  await ana.runs("/state set fragment:weather text:Sleet");
  await ana.runs("/state set fragment:curse text:Werewolf player:Ben");
  await ana.runs("/state add fragment:notes text:Traitor");
  await round(BOTH);
  expect(told()).toMatch(/Werewolf/);

  expect(await reads(ben, "/state show")).toBe("State\n**Weather**\nSleet");
  const seen = [everShown()];
  for (const line of ["show", "show player:Ben", "history fragment:curse player:Ben"])
    seen.push(await reads(ben, `/state ${line}`));
  seen.push(await reads(cy, "/recap"), await reads(cy, "/scene show"));
  expect(seen.join("\n")).not.toMatch(/curse|werewolf|traitor|notes/i);
  for (const line of ["show player:", "history fragment:", "edit fragment:notes entry:"])
    expect(await ben.completes(`/state ${line}`)).toEqual([]);
});
