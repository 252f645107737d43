import { expect, test } from "vitest";
import { EACH, openCompany, withKeys } from "../../support/company.ts";
import { yesNo } from "../../support/decisions.ts";
import { avraeCheck } from "../../support/dice-bots.ts";

test("a dice bot's roll that is nobody's gets no player's ruling", async () => {
  const { ana, guild, discord, channel, judge, round, settled } = await openCompany([
    withKeys(yesNo("hit"), EACH),
  ]);
  const avrae = guild.inviteBot("Avrae", discord.newId());
  await settled();
  await ana.runs("/server set", { "dice-bots": `<@${avrae.id}>` });
  const before = judge.requests.length;
  channel.post({ member: avrae }, { embeds: [avraeCheck("A goblin", "Stealth", 3)] });
  await round({ ben: "I swing." });
  expect(judge.requests.slice(before).map(({ situation }) => situation)).toEqual(["I swing."]);
});
