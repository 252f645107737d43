import { expect, test } from "vitest";
import { readArguments } from "../../src/host/arguments.ts";
import { readConfig, secretsOf } from "../../src/host/config.ts";

const DATABASE_URL = "postgres://ana:p%40ss@127.0.0.1/troupe";
const required = { DISCORD_TOKEN: "a.b.c", MODEL_URL: "http://127.0.0.1/v1", MODEL_NAME: "quill" };
const read = (env) => readConfig({ ...required, ...env });

test.each([
  [{ SHARD_COUNT: "2" }, [0, 1]],
  [{ SHARD_COUNT: "2", SHARDS: "1,0" }, [0, 1]],
  [{ SHARD_COUNT: "8", SHARDS: "7, 0-2,1", DATABASE_URL }, [0, 1, 2, 7]],
])("%j runs shards %j", (env, ids) => {
  expect(read(env).shards).toEqual({ ids, count: Number(env.SHARD_COUNT) });
});

test.each([
  [{ SHARDS: "0" }, "SHARD_COUNT is not set"],
  [{ SHARDS: "0", SHARD_COUNT: "2" }, "cannot share SQLite"],
  [{ SHARDS: "0-2", SHARD_COUNT: "2" }, "from 0 to 1"],
  [{ SHARDS: "3-1", SHARD_COUNT: "4" }, "must be shard ids"],
  [{ SHARDS: "0,", SHARD_COUNT: "4" }, "must be shard ids"],
  [{ SHARDS: "0-99999999999", SHARD_COUNT: "4" }, "must be shard ids"],
  [{ SHARD_COUNT: "auto" }, "whole number"],
  [{ DATABASE_URL: "postgres://ana:12/34@127.0.0.1/troupe" }, "percent-encoded"],
  [{ DATABASE_URL: "postgres://127.0.0.1" }, "a Postgres database"],
])("%j is refused", (env, reason) => expect(() => read(env)).toThrow(reason));

test.each([DATABASE_URL, "postgresql://127.0.0.1/troupe?user=ana&password=p%40ss"])(
  "the password in %s is a secret",
  (url) => expect(secretsOf(read({ DATABASE_URL: url }))).toEqual(["a.b.c", "p%40ss", "p@ss"]),
);

test("backup and restore take one file", () => {
  const request = { command: "restore", file: "a.db", replace: true };
  expect(readArguments(["restore", "--replace", "a.db"])).toEqual(request);
  for (const args of [["backup"], ["backup", "a.db", "--replace"], ["restore", "--force"]]) {
    expect(() => readArguments(args)).toThrow("Name one file");
  }
});
