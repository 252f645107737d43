import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { startDiscord } from "../../support/discord/index.ts";
import { addKnownServer, MANAGER, serverIdOn } from "../../support/known-server.ts";
import { startModel } from "../../support/model/index.ts";
import { contentsOf, newFile, newPostgres, POSTGRES, sqlOn } from "../../support/postgres.ts";
import { erases, erasesServer, openAviary } from "../../support/privacy.ts";
import { cardFile, openTable, setScene } from "../../support/table.ts";

const DAY = 86_400;
const tsx = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;
const troupe = ["--import", tsx, join(import.meta.dirname, "..", "..", "..", "src", "main.ts")];

async function startProcess(options) {
  const child = spawn(process.execPath, troupe, options);
  onTestFinished(() => void child.kill("SIGKILL"));
  const exit = once(child, "close");
  let output = "";
  await new Promise((ready, failed) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        output += text;
        if (output.includes("Ready as")) ready();
      });
    }
    exit.then(() => failed(new Error(output)));
  });
  return { stop: (signal) => child.kill(signal) && exit };
}

describe.skipIf(!POSTGRES)("on Postgres", () => {
  test("a member is erased, and then the server", async () => {
    const DATABASE_URL = await newPostgres();
    const { ana, ben, his } = await openAviary({ env: { DATABASE_URL } });
    const left = async () => {
      const stored = JSON.stringify(await contentsOf(DATABASE_URL));
      return his.filter((word) => stored.includes(word));
    };
    expect(await left()).toEqual(his);
    await erases(ben);
    expect(await left()).toEqual([]);
    await erasesServer(ana);
    const keys = Object.keys(await contentsOf(DATABASE_URL));
    // Today's token count stays, and so may a note that tidying up is due, which names no server.
    expect(keys.filter((key) => !/^keyv:(usage\/|chore\/rebuild$)/.test(key))).toEqual([]);
  });

  test("a shard neither takes another's server for departed nor finishes its erasures", async () => {
    const DATABASE_URL = await newPostgres();
    const { house, discord, model, restart, settled, wait } = await openTable({
      env: { DATABASE_URL },
    });
    const { guild, channel } = addKnownServer(discord, { serverId: serverIdOn(1) });
    await settled();
    model.otherwise(({ tool }) => (tool ? {} : "Aye."));
    const ana = house.member(guild, channel, "Ana", MANAGER);
    await setScene({ ana }, { cast: ["Mirel"] });
    await ana.says("canaryHello");
    const data = { kind: "member", memberId: ana.id, names: [] };
    const erasure = [
      `keyv:erasure/${guild.id}/${ana.id}`,
      JSON.stringify({ value: { format: 1, data } }),
    ];
    await sqlOn(DATABASE_URL, "INSERT INTO keyv VALUES ($1, $2)", ...erasure);
    const before = await contentsOf(DATABASE_URL);

    await restart({ SHARDS: "0", SHARD_COUNT: "2" });
    await wait(31 * DAY);
    await wait(31 * DAY);
    const after = await contentsOf(DATABASE_URL);
    expect(after).toMatchObject(before);
    expect(after).not.toHaveProperty([`keyv:departure/${guild.id}`]);

    await restart({ SHARDS: "1" });
    expect(JSON.stringify(await contentsOf(DATABASE_URL))).not.toContain("canaryHello");
  });

  test("two processes play a shard each, are backed up, and outlive each other", async () => {
    const [DATABASE_URL, file] = [await newPostgres(), await newFile("backup.db")];
    const [discord, model] = [await startDiscord({ shards: 2 }), await startModel()];
    onTestFinished(() => Promise.all([discord.close(), model.close()]));
    model.otherwise(({ tool }) => (tool ? {} : "Aye."));
    const cwd = dirname(file);
    const env = {
      ...{
        DISCORD_TOKEN: discord.token,
        DISCORD_API_URL: discord.apiUrl,
        PLURALKIT_API_URL: "off",
      },
      ...{ MODEL_URL: model.url, MODEL_NAME: model.name, DATABASE_URL, SHARD_COUNT: "2" },
    };
    const start = (SHARDS) => startProcess({ cwd, env: { ...env, SHARDS } });
    const run = (...args) =>
      promisify(execFile)(process.execPath, [...troupe, ...args], { cwd, env: { DATABASE_URL } });
    const tables = [0, 1].map((shard) => {
      const { guild, channel } = addKnownServer(discord, { serverId: serverIdOn(shard) });
      return { channel, ana: guild.addMember("Ana", MANAGER) };
    });
    async function plays({ ana, channel }, line) {
      ana.say(channel, line);
      await discord.until(() => channel.transcript().at(-2) === `Ana: ${line}`);
    }

    const [zero, one] = await Promise.all([start("0"), start("1")]);
    for (const { ana, channel } of tables) {
      await (await ana.run(channel, "/character import", { file: cardFile("Mirel") })).done();
      await (await ana.run(channel, "/scene start character:Mirel")).done();
      await (await ana.run(channel, "/scene set wait:0 stream:final")).done();
    }
    await Promise.all(tables.map((table) => plays(table, "Tea?")));
    const registrations = discord.requests.filter(({ path }) => path.endsWith("/commands"));
    expect(registrations).toHaveLength(1);
    expect((await run("backup", file)).stdout).toMatch(/: 0%.*: 100%\nSaved \d+ records/s);
    await expect(run("restore", file, "--replace")).rejects.toThrow("stop every process");

    await one.stop("SIGKILL");
    await plays(tables[0], "Cake?");
    discord.advance(10_000);
    const again = await start("1");
    await plays(tables[1], "Cake?");
    for (const it of [zero, again]) expect(await it.stop("SIGTERM")).toEqual([0, null]);

    for (const { channel } of tables) {
      expect(channel.transcript().slice(1)).toEqual([
        "Ana: Tea?",
        "Mirel: Aye.",
        "Ana: Cake?",
        "Mirel: Aye.",
      ]);
    }
    expect(Object.keys(await contentsOf(DATABASE_URL)).join()).not.toContain("departure");
  });
});
