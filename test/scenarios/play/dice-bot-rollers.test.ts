import { expect, test } from "vitest";
import { EACH, openCompany, SHOWN, withKeys } from "../../support/company.ts";
import { yesNo } from "../../support/decisions.ts";
import { avraeCheck, avraeRoll, openDiceTable } from "../../support/dice-bots.ts";
import { PLURALKIT, proxy } from "../../support/proxies.ts";

test("a roll goes under whichever of the roller's characters the bot names", async () => {
  const { ben, cy, avrae, channel, avraeShows, round, wait, facts } = await openDiceTable();
  await round({ ben: "Here.", cy: "And I." });
  for (const name of ["Wren", "Wren Two", "Ash"]) {
    proxy(channel, PLURALKIT, ben, name, `I am ${name}.`);
    await wait(20);
  }
  for (const [face, name] of ["Wren", "Wren Two", "Ben", "Cy"].entries()) {
    ben.posts("!check stealth");
    avraeShows(avraeCheck(name, "Stealth", face + 1));
    await wait(60);
  }
  // As for a button on the bot's post, no command comes before this one.
  avraeShows(avraeCheck("Wren", "Stealth", 5));
  avrae.say(channel, avraeRoll(cy, "1d20 (11)", 11, "Wren is hit"));
  expect((await facts()).map((it) => it.replace(/ rolled.* got/, ""))).toEqual([
    ...["Wren 6", "Wren Two 7", "Ben 8"],
    // Nobody rolls under another player's name.
    ...["Ben 9", "Wren 10", "Cy 11"],
  ]);
});

test("a roll of nobody's is judged for no player", async () => {
  const table = await openCompany([withKeys(yesNo("luck"), EACH, SHOWN)]);
  const { ana, guild, discord, channel, round, settled, everShown } = table;
  const avrae = guild.inviteBot("Avrae", discord.newId());
  await settled();
  await ana.runs("/server set dice-bots:Avrae");
  channel.post({ member: avrae }, { embeds: [avraeCheck("A goblin", "Stealth", 5)] });
  await round({ ben: "I listen." });
  expect(everShown().match(/Luck for \w+/g)).toEqual(expect.arrayContaining(["Luck for Ben"]));
  expect(everShown()).not.toContain("Someone");
});
