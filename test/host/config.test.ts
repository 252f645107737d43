import { describe, expect, test } from "vitest";
import { readConfig, secretsOf } from "../../src/host/config.ts";
import { variableNames } from "../../src/host/variables/index.ts";
import { Refusal } from "../../src/lib/refusal.ts";
import { MODEL_ROLES } from "../../src/story/endpoints.ts";

const required = {
  DISCORD_TOKEN: "abc.def.ghi",
  MODEL_URL: "http://127.0.0.1:8080/v1",
  MODEL_NAME: "quill",
};
const read = (env) => readConfig({ ...required, ...env });

function refusalOf(env) {
  try {
    readConfig(env);
  } catch (error) {
    expect(error).toBeInstanceOf(Refusal);
    return error.message;
  }
  throw new Error("The configuration was accepted.");
}

test("three variables are enough", () => {
  expect(read({})).toEqual({
    discord: { token: "abc.def.ghi", apiUrl: undefined },
    pluralKitUrl: "https://api.pluralkit.me/v2",
    warms: true,
    shards: { ids: [0], count: 1 },
    writer: { url: "http://127.0.0.1:8080/v1", name: "quill", apiKey: undefined },
    agent: undefined,
    context: 8192,
    samplers: {},
    firstTokenMs: 300_000,
    endpoints: { secretKey: undefined, allowPrivate: false, characterModels: [] },
    limits: {
      allowedServers: undefined,
      hostTokens: 100_000_000,
      hostCost: Infinity,
      ceilings: { serverTokens: 20_000_000, playerTokens: 8_000_000, startsPerMinute: 30 },
      callsAtOnce: 8,
    },
    databaseUrl: "sqlite://data/troupe.db",
    requestsPerSecond: 50,
    logLevel: "info",
  });
});

test("values are taken as people paste them", () => {
  expect(
    read({
      DISCORD_TOKEN: " Bot abc.def.ghi\r",
      MODEL_URL: '"http://127.0.0.1:8080/v1/"',
      MODEL_API_KEY: "Bearer sk-1",
      MODEL_CONTEXT: "",
      DISCORD_API_URL: "http://127.0.0.1:9/api/v10/",
      LOG_LEVEL: "DEBUG",
    }),
  ).toMatchObject({
    discord: { token: "abc.def.ghi", apiUrl: "http://127.0.0.1:9/api" },
    writer: { url: "http://127.0.0.1:8080/v1", apiKey: "sk-1" },
    context: 8192,
    logLevel: "debug",
  });
});

test.each(["32768", "32k", "32 K", "32,768", "32.768", "32 768", "32_768"])(
  "a context of %s is 32768 tokens",
  (MODEL_CONTEXT) => expect(read({ MODEL_CONTEXT }).context).toBe(32768),
);

test.each([
  ["10", 10_000],
  ["90s", 90_000],
  ["10 M", 600_000],
  ["60m", 3_600_000],
])("a timeout of %s is %i ms", (MODEL_TIMEOUT, ms) => {
  expect(read({ MODEL_TIMEOUT }).firstTokenMs).toBe(ms);
});

test("samplers are read as a character's are", () => {
  const MODEL_SAMPLERS = "Temperature: .9; dry_penalty_last_n=-1 top_n_sigma = 1.5, seed=7";
  expect(read({ MODEL_SAMPLERS }).samplers).toEqual({
    temperature: 0.9,
    dry_penalty_last_n: -1,
    top_n_sigma: 1.5,
    seed: 7,
  });
});

test("an unknown sampler is pointed out by its place, since it may be a misplaced secret", () => {
  const message = refusalOf({ ...required, MODEL_SAMPLERS: "top_p=1, hunter2=1" });
  expect(message).toContain("MODEL_SAMPLERS cannot be used: name number 2 is not one of");
  expect(message).not.toContain("hunter2");
});

test.each([
  ["MODEL_SAMPLERS", "sk-a-key", "cannot be used: write them like"],
  ["MODEL_SAMPLERS", "max_tokens=9000", "cannot be used: name number 1"],
  ["MODEL_SAMPLERS", "mirostat=1.5", "cannot be used: `mirostat` takes a whole number from 0 to 2"],
  ["MODEL_SAMPLERS", "xtc_threshold=7", "cannot be used: `xtc_threshold` takes a number from 0"],
  ...["5", "61m", "300000", "-30", "1h", "off"].map((value) => [
    "MODEL_TIMEOUT",
    value,
    "must be from 10 seconds to 60 minutes",
  ]),
  ["SECRET_KEY", "hunter2", "must be at least 32"],
  ["ALLOWED_SERVERS", "all, 123456789012345678", "must be server ids"],
  ["ALLOWED_SERVERS", "The Playhouse", "must be server ids"],
  ["ALLOW_PRIVATE_ENDPOINTS", "sometimes", "must be true or false"],
  ["CONCURRENT_CALLS", "-4", "must be a whole number above 0, or off"],
  ["MODEL_CONTEXT", "2047", "must be at least 2048"],
  ["MODEL_CONTEXT", "32,76", "must be a number of tokens"],
  ["MODEL_CONTEXT", "-4096", "must be a number of tokens"],
  ["MODEL_URL", "localhost:8080", "must be an http:// or https:// address"],
  ["MODEL_URL", "no address", "must be an http:// or https:// address"],
  ["MODEL_URL", "http://ana:pw@127.0.0.1/v1", "must not hold a user name or password"],
  ["MODEL_API_KEY", "sk-1\u200b", "has a space or a stray character"],
  ["DISCORD_TOKEN", "abc def", "has a space or a stray character"],
  ["DATABASE_URL", "mysql://ana:pw@127.0.0.1/troupe", "must name a SQLite file"],
  ["DATABASE_URL", "sqlite://folder/", "must name a SQLite file"],
  ["JUDGE_KIND", "oracle", "must be systemone or chat"],
  ["JUDGE_PROXY", "socks5://ana:pw@127.0.0.1:1080", "must be an http:// or https:// address"],
  ["LOG_LEVEL", "loud", "must be one of trace, debug"],
])("%s=%s is refused by name and not repeated", (name, value, reason) => {
  const message = refusalOf({ ...required, [name]: value });
  expect(message).toContain(`${name} ${reason}`);
  expect(message).not.toContain(value);
});

test("every problem is named at once", () => {
  const message = refusalOf({ MODEL_NAME: " ", LOG_LEVEL: "loud", AGENT_API_KEY: "sk-2" });
  expect(message.split("\n").map((line) => line.split(" ")[0])).toEqual([
    "DISCORD_TOKEN",
    "MODEL_URL",
    "MODEL_NAME",
    "LOG_LEVEL",
    "AGENT_NAME",
    "Set",
  ]);
});

test("every variable that holds a model's key is kept secret", () => {
  const names = variableNames.filter((name) => name.endsWith("_API_KEY"));
  const env = Object.fromEntries(
    names.flatMap((name) => [
      [name, `sk-${name}`],
      [name.replace("API_KEY", "URL"), "http://127.0.0.1:8080/v1"],
      [name.replace("API_KEY", "NAME"), "quill"],
    ]),
  );
  expect(names).toHaveLength(MODEL_ROLES.length);
  expect(secretsOf(read(env))).toEqual(expect.arrayContaining(names.map((name) => `sk-${name}`)));
});

describe("the Agent", () => {
  const withAgent = (env) => read({ MODEL_API_KEY: "sk-writer", AGENT_NAME: "prompter", ...env });

  test("is another model on the Writer's endpoint when only named", () => {
    expect(withAgent({}).agent).toEqual({
      url: required.MODEL_URL,
      name: "prompter",
      apiKey: "sk-writer",
    });
  });

  test.each([
    ["http://127.0.0.1:8080/other/v1", "sk-writer"],
    ["http://127.0.0.1:8081/v1", undefined],
    ["https://127.0.0.1:8080/v1", undefined],
  ])("at %s gets the key %s", (AGENT_URL, key) => {
    expect(withAgent({ AGENT_URL }).agent.apiKey).toBe(key);
  });

  test("has its own key kept secret too", () => {
    expect(secretsOf(withAgent({ AGENT_API_KEY: "sk-agent" }))).toEqual([
      "abc.def.ghi",
      "sk-writer",
      "sk-agent",
    ]);
  });
});

describe("the Judge", () => {
  const elsewhere = "http://127.0.0.1:8081";
  const writer = { url: required.MODEL_URL, name: "quill", apiKey: "sk-writer" };
  const agent = { AGENT_URL: elsewhere, AGENT_NAME: "prompter" };
  const classifier = { JUDGE_URL: elsewhere, JUDGE_NAME: "jev" };

  test.each([
    [{ JUDGE_KIND: "systemone" }, undefined],
    [{ JUDGE_KIND: "Chat" }, { kind: "chat", ...writer }],
    [
      { JUDGE_KIND: "chat", JUDGE_NAME: "small" },
      { kind: "chat", ...writer, name: "small" },
    ],
    [
      { JUDGE_KIND: "chat", ...agent },
      { kind: "chat", url: elsewhere, name: "prompter" },
    ],
    [classifier, { kind: "systemone", url: elsewhere, name: "jev" }],
    [
      { ...classifier, ...agent, AGENT_API_KEY: "sk-agent" },
      { kind: "systemone", url: elsewhere, name: "jev", apiKey: "sk-agent" },
    ],
    [
      { ...classifier, ...agent, JUDGE_URL: writer.url },
      { kind: "systemone", ...writer, name: "jev" },
    ],
  ])("%j gives %j", (env, judge) => {
    expect(read({ MODEL_API_KEY: "sk-writer", ...env }).judge).toEqual(judge);
  });

  test.each([
    [{ JUDGE_URL: elsewhere }, "JUDGE_NAME is not set"],
    [{ JUDGE_NAME: "jev" }, "JUDGE_URL is not set: set it, or remove JUDGE_NAME."],
    [{ JUDGE_KIND: "chat", JUDGE_API_KEY: "sk-judge" }, "or remove JUDGE_API_KEY."],
  ])("%j is refused", (env, reason) => {
    expect(refusalOf({ ...required, ...env })).toContain(reason);
  });

  test("has its key and its proxy's login kept secret", () => {
    const JUDGE_PROXY = "http://ana:p%40ss@127.0.0.1:3128";
    expect(secretsOf(read({ ...classifier, JUDGE_API_KEY: "sk-judge", JUDGE_PROXY }))).toEqual([
      "abc.def.ghi",
      "sk-judge",
      "ana",
      "p%40ss",
      "p@ss",
      btoa("ana:p@ss"),
    ]);
  });
});
