import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { RateLimitError } from "discord.js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startDiscord } from "../support/discord/index.ts";
import { logIn, many, openBot, openServer, option, QUIET } from "./harness.ts";

const hello = { content: "Hello.", ...QUIET };

describe("rate limits", () => {
  /** Discord's time then moves only by `advance`, so a slow machine cannot refill a bucket. */
  function freezeTime() {
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => vi.useRealTimers());
  }

  async function openFrozen() {
    freezeTime();
    const server = await openServer();
    const { raw, channel } = server;
    const { body } = await raw("POST", `/channels/${channel.id}/webhooks`, { name: "Troupe" });
    const paths = {
      webhook: `/webhooks/${body.id}/${body.token}?wait=true`,
      send: `/channels/${channel.id}/messages`,
    };
    return { ...server, post: (bucket) => raw("POST", paths[bucket], hello) };
  }

  test.each([
    ["webhook", 2],
    ["send", 5],
  ])("the %s bucket holds five, and refills in %i seconds", async (bucket, seconds) => {
    const { discord, post, broke } = await openFrozen();
    for (const remaining of "43210") {
      expect((await post(bucket)).headers.get("x-ratelimit-remaining")).toBe(remaining);
    }
    expect(await post(bucket)).toMatchObject({ status: 429, body: { retry_after: seconds } });
    broke(/bucket was empty/);
    discord.advance(seconds * 1000);
    expect((await post(bucket)).status).toBe(200);
  });

  test("the 31st webhook post of a minute is refused unannounced, without blame", async () => {
    const { discord, channel, post } = await openFrozen();
    for (let n = 0; n < 30; n++) {
      await post("webhook");
      discord.advance(1000);
    }
    const { status, headers, body } = await post("webhook");
    expect([status, headers.get("x-ratelimit-scope"), body.retry_after]).toEqual([
      429,
      "shared",
      30,
    ]);
    expect(headers.get("x-ratelimit-remaining")).toBe("4");
    expect(channel.messages).toHaveLength(30);
  });

  test("the global limit is fifty a second", async () => {
    const { discord, raw, broke } = await openFrozen();
    discord.advance(1000);
    const answers = await Promise.all(many(101, () => raw("GET", "/users/@me")));
    expect(answers.filter(({ status }) => status === 200)).toHaveLength(50);
    expect(answers.filter(({ body }) => body.global)).toHaveLength(51);
    broke(/over 50 requests/);
  });

  test("discord.js, pacing itself, is never blamed", async () => {
    freezeTime();
    const { discord, client, room, channel } = await openBot();
    const hook = await room.createWebhook({ name: "Troupe" });
    for (let n = 0; n < 4; n++) await hook.send("a");
    const { id } = channel.messages[0];
    await hook.editMessage(id, "b");
    // Its second queue for this bucket still believes that one request is left.
    client.rest.options.rejectOnRateLimit = () => true;
    await expect(hook.editMessage(id, "c")).rejects.toBeInstanceOf(RateLimitError);
    expect(discord.requests.at(-1).status).toBe(429);
    expect(discord.violations).toEqual([]);
  });
});

describe("faults", () => {
  test.each([500, 429, "reset"])("a %s is ridden out by the client", async (status) => {
    const { discord, room, channel } = await openBot();
    discord.failNext({ method: "POST", path: /messages$/, status });
    await room.send("Hello.");
    expect(discord.requests.slice(-2).map((it) => it.status)).toEqual([status, 200]);
    expect(channel.messages).toHaveLength(1);
  });

  test("an injected error carries its code, and no blame", async () => {
    const { discord, room } = await openBot();
    discord.failNext({ path: /messages$/, status: 403, code: 50013 });
    await expect(room.send("Hello.")).rejects.toMatchObject({ status: 403, code: 50013 });
  });

  test.each([false, true])("a held request waits (applied: %s)", async (applied) => {
    const { discord, room, channel } = await openBot();
    const hold = discord.holdNext({ method: "POST", path: /messages$/, applied });
    const sending = room.send("Hello.");
    expect((await hold.arrived).body.content).toBe("Hello.");
    expect(channel.messages).toHaveLength(applied ? 1 : 0);
    hold.release();
    const message = await discord.until(() => channel.messages[0]);
    expect((await sending).id).toBe(message.id);
  });
});

describe("closing", () => {
  test("lists every violation, and every declared refusal that never came", async () => {
    const discord = await startDiscord();
    const guild = discord.addGuild("Harbour");
    const [channel, ana] = [guild.addChannel("tavern"), guild.addMember("Ana")];
    const client = await logIn(discord);
    await client.application.commands.set([option("help", 1)]);
    discord.expectRefusal(50006);
    discord.expectRefusal(50013);
    await expect(client.channels.cache.get(channel.id).send(" ")).rejects.toThrow(/empty/);
    await expect(client.rest.get("/nowhere")).rejects.toMatchObject({ status: 404 });
    client.once("interactionCreate", (interaction) => interaction.deferReply());
    await ana.run(channel, "/help");
    const ignored = expect(ana.run(channel, "/help")).rejects.toThrow(/did not answer/);
    await client.destroy();

    const error = await discord.close().catch((thrown) => thrown);
    await ignored;
    expect(error.message.split("\n- ").slice(1)).toEqual([
      "[route] GET /nowhere: no such route",
      "[unfilled] /help was deferred and never filled in",
      "[10062] /help was not acknowledged within 3 seconds",
      "[50013] was expected, but never happened",
    ]);
  });
});

test("a client without a gateway can read the bot's standing", async () => {
  const { discord, guild, raw } = await openServer();
  const get = async (path) => (await raw("GET", path)).body;
  expect(await get("/users/@me/guilds")).toMatchObject([{ permissions: "275414895616" }]);
  expect(await get(`/guilds/${guild.id}/channels`)).toMatchObject([{ name: "tavern" }]);
  const { roles } = await get(`/guilds/${guild.id}/members/${discord.botId}`);
  const role = (await get(`/guilds/${guild.id}/roles`)).find(({ id }) => id === roles[0]);
  expect(role.permissions).toBe("275414895616");
});

test("an OpenAPI file adds its routes and schemas to the rules", async () => {
  const folder = mkdtempSync(join(tmpdir(), "troupe-openapi-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const openApi = join(folder, "openapi.json");
  const schema = { $ref: "#/components/schemas/Post" };
  const post = { requestBody: { content: { "application/json": { schema } } } };
  const components = { schemas: { Post: { properties: { tts: { type: "boolean" } } } } };
  writeFileSync(
    openApi,
    JSON.stringify({ paths: { "/channels/{id}/messages": { post } }, components }),
  );

  const { raw, channel, broke } = await openServer({ openApi });
  await raw("POST", `/channels/${channel.id}/messages`, hello);
  await raw("POST", `/channels/${channel.id}/messages`, { ...hello, tts: "yes" });
  await raw("GET", "/users/@me");
  broke(/tts must be boolean/, /no such route/);
});
