import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startModel } from "../support/model/index.ts";
import { sharedBuild } from "../support/shared-build.ts";
import { isSummary } from "../support/state.ts";
import { readOptions } from "./options.ts";
import { replay } from "./replay.ts";
import { runTrial } from "./trial.ts";

const KEY = "key-for-the-trial";

test("a trial plays, counts and saves an evening, and a request can be replayed", async () => {
  const model = await startModel({ apiKey: KEY });
  const out = await mkdtemp(join(tmpdir(), "troupe-trial-"));
  onTestFinished(() => Promise.all([model.close(), rm(out, { recursive: true })]));
  model.otherwise(({ tool, last, text }, reply) => {
    if (tool) return { speaking_plan: [{ speaker: "Tobin Reed", cue: "Be glad." }] };
    if (!text.includes("I'm Cleo")) return last.includes("Say hello") ? "Hello." : "Not till dawn.";
    reply.response.writeHead(402).end(JSON.stringify({ error: { message: `${KEY} is spent` } }));
    return reply;
  });
  const settings = { MODEL_URL: model.url, MODEL_NAME: model.name, MODEL_API_KEY: KEY };
  const printed = [];

  const { total, checks } = await runTrial({
    dist: join(await sharedBuild(), "dist"),
    settings,
    out,
    names: ["group"],
    limit: 2,
    print: (line) => printed.push(line),
  });

  expect(checks.filter(({ passed }) => !passed)).toEqual([
    { name: "90% of rounds got a reply", passed: false, detail: "1 of 2" },
  ]);
  expect(Object.keys(total.causes)).toEqual([expect.stringContaining("credit")]);
  expect(total.tokensRead.median).toBeGreaterThan(0);
  expect(printed).toEqual([
    expect.stringContaining("group 1/2: answered by Tobin Reed"),
    expect.stringContaining("group 2/2: no reply"),
  ]);

  const read = (name) => readFile(join(out, name), "utf8");
  expect(await read("group.md")).toMatch(/\*\*Tobin Reed\*\*: Not till dawn.*Be glad.*Round 2/s);
  const requests = (await readdir(join(out, "requests"))).map((name) => `requests/${name}`);
  const saved = (await Promise.all([...requests, "report.json", "bot.log"].map(read))).join();
  expect(saved).toContain("[key] is spent");
  expect(saved).not.toContain(KEY);

  const writers = requests.find((name) => name.endsWith("writer.json"));
  expect(await read(writers)).toContain("The causeway is a mile long");
  expect(await replay(join(out, writers), settings)).toEqual({
    ok: true,
    text: expect.stringMatching(/^Not till dawn\.\n-- HTTP 200, finish: stop, \d+ tokens read/),
  });
});

test("the evening on memory has chapters written, and finds each planted passage recalled", async () => {
  const model = await startModel();
  const out = await mkdtemp(join(tmpdir(), "troupe-trial-"));
  onTestFinished(() => Promise.all([model.close(), rm(out, { recursive: true })]));
  let chapters = 0;
  model.otherwise((request) => {
    if (request.tool) return {};
    if (isSummary(request)) {
      return `In part ${++chapters}, Oda led Ana, Ben and Cleo along the salt road. They mended the wagon, paid their tolls, traded salt for supplies, forded streams and kept the load dry.`;
    }
    return /mule/.test(request.story) && /Parsnip/.test(request.notes)
      ? "Parsnip."
      : `Mm, ${model.requests.length}.`;
  });

  const { evenings, checks } = await runTrial({
    dist: join(await sharedBuild(), "dist"),
    settings: { MODEL_URL: model.url, MODEL_NAME: model.name },
    out,
    names: ["narrator", "memory"],
    limits: { narrator: 1 },
    print: () => {},
  });

  expect(checks.filter(({ passed }) => !passed)).toEqual([]);
  expect(chapters).toBeGreaterThan(2);
  expect(evenings.memory).toMatchObject({
    summaries: { count: chapters, of: chapters },
    recalled: { count: 6, of: 6 },
    answeredRightly: { count: 1, of: 6 },
    smallTalkWithRecall: { count: 0, of: 3 },
  });
  expect(await readFile(join(out, "memory.md"), "utf8")).toContain(`In part ${chapters},`);
}, 120_000);

const ENV = { MODEL_URL: "http://127.0.0.1:1/v1", MODEL_NAME: "small" };

test("flags outrank variables, and only the models' variables reach the bot", () => {
  const env = { ...ENV, JUDGE_KIND: "chat", DISCORD_TOKEN: "real", DATABASE_URL: "real" };
  expect(readOptions(["--model", "large"], env).settings).toEqual({
    ...ENV,
    MODEL_NAME: "large",
    JUDGE_KIND: "chat",
  });
});

test.each([
  [[], {}, "--url or MODEL_URL"],
  [["--url", "localhost:1"], ENV, "http://"],
  [["--rounds", "0"], ENV, "--rounds"],
  [["--evenings", "opera"], ENV, "adventure, mystery"],
  [["replay"], ENV, "replay FILE"],
])("the options %j are refused", (args, env, advice) => {
  expect(() => readOptions(args, env)).toThrow(advice);
});
