import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inviteLink } from "../../src/bot/permissions.ts";
import { runDoctor } from "../../src/host/doctor.ts";
import { deadUrl, hostJudge, hostWorld } from "./world.ts";

async function consult({ config, clock }, changes = {}) {
  const lines = [];
  const healthy = await runDoctor(config(changes), { clock, print: (line) => lines.push(line) });
  const marked = (mark) => lines.filter((line) => line.startsWith(mark));
  return { healthy, lines, failures: marked("FAIL"), warnings: marked("warn") };
}

const failing = (pattern) => ({ healthy: false, failures: [expect.stringMatching(pattern)] });

test("a sound installation passes, without a gateway login or a file made", async () => {
  const world = await hostWorld();
  world.discord.addGuild("Harbour").addChannel("tavern");

  const { healthy, lines } = await consult(world, { AGENT_NAME: "prompter" });
  expect(lines).toEqual([
    "ok    Discord accepts the token of Troupe, and Message Content Intent is on.",
    "ok    Harbour: Scenes can be played in 1 channel.",
    `ok    The database can be written at ${join(world.folder, "data", "troupe.db")}.`,
    "ok    The Writer's model, quill, answers.",
    "ok    The Agent's model, prompter, answers.",
    "ok    No Judge is set, so decisions are skipped. troupe setup can add one.",
  ]);
  expect(healthy).toBe(true);
  expect(world.discord.gateway.identifies).toBe(0);
  expect(await readdir(world.folder)).toEqual([]);
});

test.each([
  [{ DISCORD_TOKEN: "wrong.token" }, /refused the token: press Reset Token/],
  [{ MODEL_API_KEY: "wrong-key" }, /The Writer .* valid API key .*: correct MODEL_API_KEY/],
  [{ MODEL_API_KEY: "" }, /: set MODEL_API_KEY/],
  [{ MODEL_NAME: "quil" }, /no model of that name .*: correct MODEL_NAME/],
  [{ AGENT_NAME: "promter" }, /The Agent .*: correct AGENT_NAME/],
])("%j fails with its remedy", async (changes, pattern) => {
  const report = await consult(await hostWorld(), changes);
  expect(report).toMatchObject(failing(pattern));
  expect(report.lines.join()).not.toContain("wrong");
});

test("a Judge is asked, and fails with its remedy", async () => {
  const [world, { env }] = [await hostWorld(), await hostJudge()];
  expect((await consult(world, env)).lines.at(-1)).toMatch(/^ok +The Judge answered/);
  expect(await consult(world, { ...env, JUDGE_API_KEY: "" })).toMatchObject(
    failing(/The Judge .*JUDGE_API_KEY/),
  );
});

test("the intent being off names the page with its switch", async () => {
  const world = await hostWorld({ messageContent: false });
  expect(await consult(world)).toMatchObject(
    failing(`switch on Message Content Intent at .*/${world.discord.applicationId}/bot`),
  );
});

test("commands that Discord sends elsewhere are found out", async () => {
  const world = await hostWorld();
  world.discord.interactionsUrl = "https://example.com/interactions";
  expect(await consult(world)).toMatchObject(failing("clear Interactions Endpoint URL at"));
});

test("what cannot be reached is told from what refuses", async () => {
  const url = await deadUrl();
  const { failures } = await consult(await hostWorld(), { DISCORD_API_URL: url, MODEL_URL: url });
  expect(failures).toEqual([
    expect.stringContaining("cannot reach Discord (ECONNREFUSED): check DISCORD_API_URL"),
    expect.stringMatching(/nothing is listening .*: start its server, or correct MODEL_URL/),
  ]);
});

test.each([
  [{ status: 502, times: 2 }, /cannot reach Discord \(HTTP 502\)/],
  [{ status: 429, retryAfter: 3500 }, /limiting this bot's requests: try again in 59 min/],
])("Discord answering %j is no reason to reset the token", async (fault, pattern) => {
  const world = await hostWorld();
  world.discord.failNext(fault);
  expect(await consult(world)).toMatchObject(failing(pattern));
});

test("a model that never answers is given up on", async () => {
  const world = await hostWorld();
  const silent = world.model.streams();
  const report = consult(world);
  await silent.started;
  world.clock.advance(90_000);
  expect(await report).toMatchObject(failing(/let its server finish loading/));
});

test("a database path that is blocked fails", async () => {
  const world = await hostWorld();
  await writeFile(join(world.folder, "data"), "");
  expect(await consult(world)).toMatchObject(failing(/a file stands where a folder/));

  const folder = join(world.folder, "troupe.db");
  await mkdir(folder);
  expect(await consult(world, { DATABASE_URL: `sqlite://${folder}` })).toMatchObject(
    failing(/troupe.db is a folder/),
  );
});

describe("servers", () => {
  test("with none, the invite link is offered", async () => {
    const world = await hostWorld();
    expect(await consult(world)).toMatchObject({
      healthy: true,
      warnings: [expect.stringContaining(inviteLink(world.discord.applicationId))],
    });
  });

  test("channels that shut the bot out are passed over, and a gap is a warning", async () => {
    const world = await hostWorld();
    const guild = world.discord.addGuild("Harbour");
    guild.addChannel("staff").denyBot("ViewChannel");
    guild.addChannel("rules").deny(guild.everyone, "SendMessages");
    guild.addChannel("tavern").denyBot("ManageWebhooks");
    guild.addForum("tales").denyBot("SendMessages");
    const backstage = guild.addChannel("backstage");
    backstage.deny(guild.everyone, "ViewChannel");
    backstage.allow(guild.bot.roles[0], "ViewChannel");

    expect(await consult(world)).toMatchObject({
      healthy: true,
      lines: expect.arrayContaining(["ok    Harbour: Scenes can be played in 3 channels."]),
      warnings: [expect.stringContaining("Harbour: Troupe lacks Manage Webhooks in #tavern")],
    });
  });

  test("one with no playable channel fails, briefly", async () => {
    const world = await hostWorld();
    const guild = world.discord.addGuild("Harbour", { botPermissions: ["ViewChannel"] });
    for (const name of "abcde") guild.addChannel(name);

    const report = await consult(world);
    expect(report).toMatchObject(failing(/Harbour: No channel can host a scene/));
    expect(report.warnings).toHaveLength(4);
    expect(report.warnings[3]).toContain("also missing in 2 channels");
  });

  test("no overwrite holds an administrator back", async () => {
    const world = await hostWorld();
    const guild = world.discord.addGuild("Harbour", { botPermissions: ["Administrator"] });
    guild.addChannel("tavern").denyBot("ViewChannel", "Administrator");
    expect(await consult(world)).toMatchObject({ healthy: true, warnings: [] });
  });
});
