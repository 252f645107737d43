import { expect, test } from "vitest";
import { openVale } from "../../support/campaign-server.ts";

/** Starts a scene of the campaign in each channel, with a lorebook that shows where it reaches. */
async function playIn({ startIn, attachLoreIn }, ...channels) {
  for (const channel of channels) await attachLoreIn(await startIn(channel));
}

const lookUpsOf = ({ discord }, { id }) =>
  discord.requests.filter(
    ({ method, path }) => method === "GET" && path.endsWith(`/channels/${id}`),
  ).length;

test("a public channel reaches all, and a party's channels reach each other", async () => {
  const vale = await openVale();
  const { guild, party, gia, privateChannel, loreIn } = vale;
  const tavern = guild.addChannel("tavern");
  const [crypt, tower] = [privateChannel("crypt", party), privateChannel("tower", party)];
  const study = privateChannel("study", gia);
  // Neither bots nor administrators make one channel more open than another.
  const avrae = guild.inviteBot("Avrae", vale.discord.newId());
  tower.allow(avrae.roles.at(-1), "ViewChannel");
  tower.allow(guild.addRole("Admins", ["Administrator"]), "ViewChannel");
  const camp = guild.addChannel("camp");
  camp.allow(guild.bot.roles[0], "ViewChannel");
  camp.deny(guild.everyone, "ViewChannel");
  camp.allow(party, "ViewChannel");
  await playIn(vale, tavern, crypt, tower, study, camp);

  expect(await loreIn(tavern)).toEqual(["tavern"]);
  for (const channel of [crypt, tower, camp]) {
    expect(await loreIn(channel)).toEqual(["camp", "crypt", "tavern", "tower"]);
  }
  // Troupe would not be told if Gia lost the Party role.
  expect(await loreIn(study)).toEqual(["study", "tavern"]);
});

test("a change of overwrites, roles or age limit counts in the next exchange", async () => {
  const vale = await openVale();
  const { guild, gia, ben, party, loreIn, runIn } = vale;
  const [inn, road] = [guild.addChannel("inn"), guild.addChannel("road")];
  await playIn(vale, inn, road);
  const both = ["inn", "road"];
  const shown = async () => (await runIn(road, gia, "/campaign show")).text;
  expect(await loreIn(road)).toEqual(both);
  expect(await shown()).toMatch(/inn: playing in <#\d+>. Remembered here.\n.*road.*This scene/);

  const banned = guild.addRole("Banned");
  for (const [who, permission] of [
    [banned, "ViewChannel"],
    [ben, "ViewChannel"],
    [ben, "ReadMessageHistory"],
  ]) {
    inn.deny(who, permission);
    expect(await loreIn(road)).toEqual(["road"]);
    expect(await loreIn(inn)).toEqual(both);
    expect(await shown()).toContain("Not remembered here: a role or member");
    inn.allow(who, permission);
    expect(await loreIn(road)).toEqual(both);
  }

  inn.restrictByAge();
  expect(await loreIn(road)).toEqual(["road"]);
  expect(await loreIn(inn)).toEqual(both);
  expect(await shown()).toContain("age-restricted");
  road.restrictByAge();
  road.allow(party, "ViewChannel");
  expect(await loreIn(road)).toEqual(both);

  // Now someone with the Party role alone could read the road, but not the inn.
  guild.setPermissions(guild.everyone, []);
  expect(await loreIn(road)).toEqual(["road"]);
  inn.allow(party, "ViewChannel");
  expect(await loreIn(road)).toEqual(both);
});

test("threads and forum posts have their parent's readers, and private threads keep to themselves", async () => {
  const vale = await openVale();
  const { guild, gia, party, privateChannel, loreIn, runIn } = vale;
  const crypt = privateChannel("crypt", party);
  const post = guild.addForum("tales").addPost("post", gia, "Here.");
  const adult = guild.addForum("late", { nsfw: true }).addPost("adult", gia, "Here.");
  const stair = crypt.addThread("stair");
  const [cell, vault] = ["cell", "vault"].map((it) => crypt.addThread(it, { private: true }));
  for (const thread of [cell, vault]) thread.addBot();
  await playIn(vale, crypt, post, adult, stair, cell, vault);

  expect(await loreIn(post)).toEqual(["post"]);
  expect(await loreIn(adult)).toEqual(["adult", "post"]);
  expect(await loreIn(crypt)).toEqual(["crypt", "post", "stair"]);
  expect(await loreIn(cell)).toEqual(["cell", "crypt", "post", "stair"]);
  expect((await runIn(crypt, gia, "/campaign show")).text).toMatch(/cell.*in a private thread/);

  await vale.endIn(cell);
  await vale.startIn(cell);
  expect(await loreIn(cell)).toContain("cell");
});

test("archived, deleted and hidden channels are each looked up once, and changes are followed", async () => {
  const vale = await openVale();
  const { guild, gia, ben, discord, loreIn, endIn, restart, runIn } = vale;
  const [inn, hall, wing, ruin] = ["inn", "hall", "wing", "ruin"].map((it) => guild.addChannel(it));
  const [old, attic] = [hall.addThread("old"), wing.addThread("attic")];
  await playIn(vale, inn, old, attic, ruin, wing);
  for (const channel of [old, attic, ruin, wing]) await endIn(channel);
  old.archive();
  attic.archive();
  ruin.delete();
  wing.denyBot("ViewChannel");
  await restart();
  discord.requests.length = 0;

  discord.expectRefusal(50001);
  for (let round = 0; round < 3; round++) expect(await loreIn(inn)).toEqual(["inn", "old"]);
  const { text } = await runIn(inn, gia, "/campaign show");
  expect(text).toMatch(/attic.*cannot see its channel.*\n.*ruin.*is deleted.*\n.*wing.*cannot see/);
  expect([old, attic, ruin, wing, inn].map((it) => lookUpsOf(vale, it))).toEqual([1, 1, 1, 0, 0]);

  wing.allowBot("ViewChannel");
  hall.deny(ben, "ViewChannel");
  expect(await loreIn(inn)).toEqual(["attic", "inn", "wing"]);
  attic.delete();
  expect(await loreIn(inn)).toEqual(["inn", "wing"]);
  expect([old, attic, ruin].map((it) => lookUpsOf(vale, it))).toEqual([1, 2, 1]);
});

test.each([500, 429, "reset"])(
  "a look-up that fails with %s only keeps that scene out once",
  async (status) => {
    const vale = await openVale();
    const inn = vale.guild.addChannel("inn");
    const old = inn.addThread("old");
    await playIn(vale, inn, old);
    await vale.endIn(old);
    old.archive();
    vale.discord.failNext({ method: "GET", path: `/channels/${old.id}$`, status, times: 20 });
    await vale.restart();

    expect(await vale.loreIn(inn)).toEqual(["inn"]);
    expect(inn.messages.at(-1).content).toBe("Hm.");
    vale.discord.faults.recover();
    expect(await vale.loreIn(inn)).toEqual(["inn", "old"]);
  },
);

test("a lorebook of several scenes acts once, and /lore says through which", async () => {
  const vale = await openVale();
  const { guild, gia, loreIn, runIn } = vale;
  const [inn, road] = [guild.addChannel("inn"), guild.addChannel("road")];
  await playIn(vale, inn);
  await vale.startIn(road);
  const lore = async (line) => (await runIn(road, gia, `/lore ${line}`)).text;
  const through = "acts here through the campaign's scene **inn**";
  expect(await lore("list")).toContain(through);
  expect(await lore("detach book:Book of inn")).toContain(through);

  await lore("attach book:Book of inn");
  expect(await loreIn(road)).toEqual(["inn"]);
  expect(await lore("list")).toContain("attached to this scene");
  expect(await lore("detach book:Book of inn")).toMatch(/is detached.*still acts here/);
  expect(await loreIn(road)).toEqual(["inn"]);

  await runIn(inn, gia, "/campaign leave");
  expect(await loreIn(road)).toEqual([]);
  expect(await lore("list")).not.toContain("acts here");
});
