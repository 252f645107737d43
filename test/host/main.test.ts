import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readArguments } from "../../src/host/arguments.ts";
import { SHORT_LIVED } from "../support/build.ts";
import { sharedBuild } from "../support/shared-build.ts";
import { scratchFolder } from "./scratch.ts";
import { hostWorld } from "./world.ts";

const require = createRequire(import.meta.url);

/** Runs the built command, with no terminal and no inherited variables. */
async function troupe(args, cwd, env = {}) {
  const main = join(await sharedBuild(), "dist", "main.js");
  return new Promise((resolve) => {
    execFile(process.execPath, [...SHORT_LIVED, main, ...args], { cwd, env }, (error, out, err) =>
      resolve({ code: error?.code ?? 0, out, err }),
    );
  });
}

test.each([
  [[], "start"],
  [["doctor"], "doctor"],
  [["setup", "--help"], "help"],
  [["-v"], "version"],
])("%j asks for %s", (args, request) => expect(readArguments(args)).toBe(request));

test.each([
  [["docter"], '"docter"'],
  [["start", "--token=abc.def"], '"--token"'],
  [["-verbose"], '"-verbose"'],
  [["doctor", "--replace"], '"--replace"'],
  [["abc.def.ghi"], "that argument"],
])("%j is refused as %s", (args, named) => {
  expect(() => readArguments(args)).toThrow(`Troupe does not know ${named}: give it one of start,`);
});

test("--version prints the package's version", async () => {
  expect(await troupe(["--version"], await scratchFolder())).toEqual({
    code: 0,
    out: `${require("../../package.json").version}\n`,
    err: "",
  });
});

test("without a terminal, start names what is missing", async () => {
  const { code, err } = await troupe([], await scratchFolder(), { MODEL_NAME: "quill" });
  expect(err.match(/^\w+(?= is not set)/gm)).toEqual(["DISCORD_TOKEN", "MODEL_URL"]);
  expect(code).toBe(1);
});

test("a bad token ends start with one sentence", async () => {
  const { env, folder } = await hostWorld();
  expect(await troupe(["start"], folder, { ...env, DISCORD_TOKEN: "wrong.token" })).toEqual({
    code: 1,
    out: "",
    err: expect.stringMatching(/^Discord refused the token: .*\.\n$/),
  });
});

test("doctor reads .env, and its exit code follows its findings", async () => {
  const { env, folder } = await hostWorld();
  const lines = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  await writeFile(join(folder, ".env"), lines.join("\r\n"));

  expect(await troupe(["doctor"], folder)).toMatchObject({ code: 0, err: "" });
  expect(await troupe(["doctor"], folder, { MODEL_NAME: "quil" })).toMatchObject({
    code: 1,
    out: expect.stringContaining("correct MODEL_NAME"),
  });
});
