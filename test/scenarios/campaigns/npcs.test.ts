import { expect, test } from "vitest";
import { openVale } from "../../support/campaign-server.ts";

/** Gia adds Tilda to the scene in a channel, and resolves with all that she is told of it. */
async function addTilda({ gia, runIn }, channel) {
  const answer = await runIn(channel, gia, "/cast npc name:Tilda description:A smith.");
  await runIn(channel, gia, "/cast mute character:Narrator");
  return [answer.message, ...answer.followUps].map(({ text }) => text).join("\n");
}

/** Plays a round, and resolves with the request that Tilda answers it from. */
async function asks({ gia, model, wait }, channel, line) {
  gia.say(channel, line);
  await wait(5);
  return model.writerRequests.at(-1).text;
}

test("a scene's own character is the same one when another of the campaign's scenes adds them", async () => {
  const vale = await openVale();
  const { guild, startIn, endIn } = vale;
  const forge = await startIn(guild.addChannel("forge"));
  expect(await addTilda(vale, forge)).not.toContain("remember");
  await asks(vale, forge, "Tilda, I hid the crown under your anvil.");
  await endIn(forge);

  const fair = await startIn(guild.addChannel("fair"));
  const told = await addTilda(vale, fair);
  expect(await asks(vale, fair, "Tilda, where is the crown?")).toMatch(
    /"forge".*under your anvil/s,
  );
  expect(told).toMatch(/remember.*forge/);
});

test("one from a more private scene is not given away", async () => {
  const vale = await openVale();
  const crypt = await vale.startIn(vale.privateChannel("crypt", vale.party));
  await addTilda(vale, crypt);
  const fair = await vale.startIn(vale.guild.addChannel("fair"));
  expect(await addTilda(vale, fair)).not.toMatch(/remember|crypt/);
});
