import { expect, test } from "vitest";
import { CAMPAIGNS_PER_SERVER, SCENES_PER_CAMPAIGN } from "../../../src/story/campaign.ts";
import { openVale } from "../../support/campaign-server.ts";
import { erases, erasesServer, jsonIn, onDisk, sql } from "../../support/privacy.ts";

const JOINED = /is part of the campaign \*\*Vale\*\*/;
const LEFT = /has left the campaign \*\*Vale\*\*/;
const posted = (channel, pattern) => channel.messages.filter((it) => pattern.test(it.content));

const titlesIn = async (person, campaign = "Vale") =>
  Array.from(
    (await person.runs("/campaign show", { campaign })).text.matchAll(/^- (.+?):/gm),
    ([, title]) => title,
  );

async function storedServer(vale) {
  const [row] = await sql(vale, "SELECT key, value FROM keyv WHERE value LIKE '%\"campaigns\"%'");
  return row;
}

test("a campaign starts with or without a scene, and outlasts a restart", async () => {
  const { gia, ana, channel, startIn, restart } = await openVale();
  expect((await gia.runs("/campaign show")).text).toContain("No campaign is played here");
  expect((await gia.runs("/campaign start name:vale")).text).toContain("already a campaign");
  expect((await gia.runs("/campaign start", { name: "\u0085" })).text).toContain("a name");
  await startIn(channel, {});
  expect((await gia.runs("/scene show")).text).not.toContain("campaign");
  expect((await gia.runs("/privacy")).text).not.toContain("campaign");

  expect((await ana.runs("/campaign start name:Hers")).text).toContain("without this scene");
  const started = await gia.runs("/campaign start name:*Sea* @everyone");
  expect(started.ephemeral).toBe(false);
  expect(started.text).toContain("is part of the campaign **\\*Sea\\* @everyone**");
  expect((await gia.runs("/campaign start name:Third")).text).toContain("without this scene");

  await restart();
  expect((await gia.runs("/privacy")).text).toContain("can come up in its other scenes");
  expect((await gia.runs("/scene show")).text).toContain("Part of the campaign **\\*Sea");
  expect((await gia.runs("/campaign list")).text).toMatch(
    /Vale\*\*: 0 scenes.*\n.*Sea.*: 1 scene, with this one.*\n.*Third/,
  );
  expect((await gia.runs("/campaign join campaign:Vale")).text).toContain("Take it out first");
  expect((await gia.runs("/campaign join campaign:Moon")).text).toContain("no campaign “Moon”");
});

test("joining takes an owner of the scene who runs the campaign, and either side can end it", async () => {
  const { gia, ana, ben, join, gm, guild, channel, startIn, runIn } = await openVale();
  const hal = join("Hal", { roles: [gm] });
  await startIn(guild.addChannel("inn"));
  const onlyOwner = `Only the campaign's owner, <@${gia.id}>, or a manager`;
  expect((await hal.runs("/scene start campaign:Vale")).text).toContain(onlyOwner);
  expect(await hal.completes("/scene start campaign:")).toEqual([]);
  expect(await gia.completes("/campaign join campaign:")).toEqual(["Vale"]);

  await hal.runs("/scene start title:Road premise:Dust.");
  const joins = async (person) => (await person.runs("/campaign join campaign:val")).text;
  expect(await joins(hal)).toContain(onlyOwner);
  for (const person of [gia, ana, ben]) expect(await joins(person)).toContain("one of its owners");
  expect(posted(channel, JOINED)).toEqual([]);

  await hal.runs("/scene owner share:true", { member: gia });
  await hal.runs("/scene owner share:true", { member: ana });
  expect(await joins(ana)).toMatch(JOINED);
  expect(await joins(gia)).toContain("already part of");
  expect((await ben.runs("/campaign leave")).text).toContain("Taking a scene out is for");
  expect(await ben.completes("/campaign leave scene:")).toEqual([]);
  expect(await titlesIn(ben)).toEqual(["inn", "Road"]);

  for (const person of [hal, gia, ana]) {
    if (person !== hal) {
      await hal.runs("/scene owner share:true", { member: person });
      await joins(person);
      await hal.runs("/scene owner share:false", { member: person });
    }
    expect((await person.runs("/campaign leave")).text).toMatch(LEFT);
    expect(await titlesIn(ben)).toEqual(["inn"]);
  }
  expect([JOINED, LEFT].map((it) => posted(channel, it).length)).toEqual([3, 3]);
  expect((await runIn(channel, hal, "/campaign leave")).text).toContain("in no campaign");
});

test("an ended scene stays, and can be taken out and added from elsewhere", async () => {
  const { gia, guild, startIn, endIn, attachLoreIn, loreIn } = await openVale();
  const inn = await startIn(guild.addChannel("inn"));
  const road = await startIn(guild.addChannel("road"));
  expect(posted(inn, JOINED)).toHaveLength(1);
  await attachLoreIn(inn);
  await endIn(inn);
  expect(await loreIn(road)).toEqual(["inn"]);

  expect((await gia.runs("/campaign leave")).text).toContain("Name the one to take out");
  expect(await gia.completes("/campaign leave scene:in")).toContainEqual(
    expect.stringMatching(/^inn \(ended/),
  );
  expect((await gia.runs("/campaign leave scene:inn")).ephemeral).toBe(true);
  expect(posted(inn, LEFT)).toHaveLength(1);
  expect(await loreIn(road)).toEqual([]);

  expect(await gia.completes("/campaign join campaign:Vale scene:")).toHaveLength(1);
  await gia.runs("/campaign join campaign:Vale scene:inn");
  expect(posted(inn, JOINED)).toHaveLength(2);
  expect(await loreIn(road)).toEqual(["inn"]);
});

test("deleting a campaign asks first, tells its tables and keeps their scenes", async () => {
  const { gia, ben, guild, startIn, runIn } = await openVale();
  const inn = await startIn(guild.addChannel("inn"));
  expect((await ben.runs("/campaign delete campaign:Vale")).text).toContain("can delete it");
  const { message } = await gia.runs("/campaign delete campaign:Vale");
  const { custom_id } = message.controls[0];
  const bens = async () => (await ben.pressesId((await ben.runs("/help")).message, custom_id)).text;
  expect(await bens()).toContain("can delete it");
  expect(await titlesIn(gia)).toEqual(["inn"]);

  await gia.presses(message, "Delete the campaign");
  expect(posted(inn, LEFT)).toHaveLength(1);
  expect((await gia.runs("/campaign list")).text).toContain("None yet");
  expect((await runIn(inn, gia, "/scene show")).text).toMatch(/Playing/);
  expect(await bens()).toContain("has been deleted");
});

test("a full campaign starts no scene, and a full server no campaign", async () => {
  const vale = await openVale();
  const { gia, restart } = vale;
  const { key, value } = await storedServer(vale);
  const many = (length, make) => Array.from({ length }, (_, n) => JSON.stringify(make(`x${n}`)));
  const scenes = many(SCENES_PER_CAMPAIGN - 1, (id) => id);
  const others = many(CAMPAIGNS_PER_SERVER - 2, (id) => ({
    id,
    name: id,
    ownerId: "",
    startedAt: 0,
    sceneIds: [],
  }));
  const filled = value.replace('"sceneIds":[]}]', `"sceneIds":[${scenes}]},${others}]`);
  await sql(vale, "UPDATE keyv SET value = ? WHERE key = ?", filled, key);
  await restart();

  expect((await gia.runs("/campaign start name:Last")).text).toContain("is started");
  expect((await gia.runs("/campaign start name:More")).text).toContain("can have 100 campaigns");
  await vale.startIn(vale.guild.addChannel("inn"));
  expect((await gia.runs("/scene start campaign:Vale")).text).toContain("can have 100 scenes");
  expect((await gia.runs("/scene show")).text).toContain("There is no scene");
  expect(await titlesIn(gia)).toEqual(["inn"]);
});

test.each(["checkpoint", "troupe", "sillytavern"])(
  "a %s copy joins only in its original's place",
  async (kind) => {
    const { gia, guild, startIn, runIn, loreIn, attachLoreIn } = await openVale();
    const inn = await startIn(guild.addChannel("inn"));
    await attachLoreIn(await startIn(guild.addChannel("road")));
    await loreIn(inn);
    const copies = [guild.addChannel("one"), guild.addChannel("two")];
    for (const channel of copies) {
      if (kind === "checkpoint") {
        const scene = channel.name;
        await runIn(inn, gia, "/scene checkpoint", { title: scene });
        const saved = await gia.runs("/campaign join campaign:Vale", { scene });
        expect(saved.text).toContain("only saved");
        await runIn(channel, gia, "/scene open", { scene });
      } else {
        const [{ name, data }] = (await runIn(inn, gia, "/scene export", { format: kind })).message
          .files;
        await runIn(channel, gia, "/scene import", { file: { name, data } });
      }
    }
    const joins = async (channel) =>
      (await runIn(channel, gia, "/campaign join campaign:Vale")).text;

    expect(await loreIn(copies[0])).toEqual([]);
    expect(await joins(copies[0])).toMatch(/“inn” is in that campaign.*\/campaign leave/);
    await runIn(inn, gia, "/campaign leave");
    expect(await joins(copies[0])).toMatch(JOINED);
    expect(await loreIn(copies[0])).toEqual(["road"]);
    for (const other of [copies[1], inn]) expect(await joins(other)).toContain("remember twice");
  },
);

test("deleting a scene, erasing the owner and erasing the server each take their part", async () => {
  const vale = await openVale();
  const { gia, ana, guild, startIn, runIn, attachLoreIn, loreIn } = vale;
  const inn = await startIn(guild.addChannel("inn"));
  const road = await startIn(guild.addChannel("road"));
  await attachLoreIn(inn);
  const exported = async () => Object.values(jsonIn(await ana.runs("/server export")).servers)[0];
  const exportOf = async (person) =>
    jsonIn(await person.presses((await person.runs("/privacy")).message, "Export my data"));

  const asked = await runIn(inn, gia, "/scene delete");
  expect(asked.text).toContain("no longer remember it");
  await gia.presses(asked.message, "Delete for good");
  expect(await loreIn(road)).toEqual([]);
  const { campaigns, sceneIds } = await exported();
  expect(sceneIds).toHaveLength(1);
  expect(campaigns).toEqual([
    {
      id: expect.any(String),
      name: "Vale",
      ownerId: gia.id,
      startedAt: expect.any(Number),
      sceneIds,
    },
  ]);
  expect((await exportOf(gia)).servers).toEqual({ ownedCampaigns: ["Vale"] });
  expect(await exportOf(vale.ben)).not.toHaveProperty("servers");

  await erases(gia);
  expect((await storedServer(vale)).value).not.toContain(gia.id);
  expect((await ana.runs("/campaign list")).text).toContain("**Vale**: 1 scene, owned by nobody");
  expect((await gia.runs("/scene start campaign:Vale")).text).toContain("Only a manager can");
  await ana.runs("/scene start campaign:Vale title:New");
  expect(await titlesIn(ana)).toEqual(["road", "New"]);

  expect(await onDisk(vale, ['"Vale"'])).toHaveLength(1);
  await erasesServer(ana);
  expect(await onDisk(vale, ['"Vale"'])).toEqual([]);
});
