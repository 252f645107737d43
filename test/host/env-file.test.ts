import { lstat, mkdir, readdir, readFile, stat, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadEnvironment, parseEnv, saveEnvFile, updateEnv } from "../../src/host/env-file.ts";
import { scratchFolder } from "./scratch.ts";

async function envFile(content) {
  const path = join(await scratchFolder(), ".env");
  if (content !== undefined) await writeFile(path, content);
  return path;
}

test.each([
  ["KEY=a=b", "a=b"],
  ["  export KEY \t= a b  ", "a b"],
  ["set KEY=a", "a"],
  ['$env:KEY = "a"', "a"],
  ["key: a", "a"],
  ['KEY="a # b" # "why"', "a # b"],
  ["KEY='a'#why", "a"],
  ["KEY=“a”", "a"],
  ["KEY=a#b # why", "a#b"],
  ["KEY= # fill this in", undefined],
  ["# KEY=a", undefined],
  ['KEY="C:\\new\\$troupe"', "C:\\new\\$troupe"],
  ["KEY=a\nKEY=b\nKEY=", "b"],
  ['KEY=a\nPEM="one\nKEY=b\nthree"', "a"],
])("%j gives %j", (text, value) => expect(parseEnv(text).KEY).toBe(value));

test.each([
  ["A=1\r\n\r\nsk-stray-key", "Line 3 of .env is not NAME=value: mend or remove it."],
  ['A="sk-open\nB="2"', "Line 1 of .env has unmatched quotes: mend them."],
])("%j is refused by its line number alone", (text, message) => {
  expect(() => parseEnv(text)).toThrow(expect.objectContaining({ name: "Refusal", message }));
});

const sample = "# Troupe\r\nMODEL_NAME=plume-é\r\nMODEL_CONTEXT=32k\r\n";

test.each([
  ["UTF-8 with a BOM", Buffer.from(`\ufeff${sample}`)],
  ["UTF-16LE", Buffer.from(`\ufeff${sample}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\ufeff${sample}`, "utf16le").swap16()],
  ["bare carriage returns", sample.replaceAll("\n", "")],
])("a file saved in %s is read", async (_, content) => {
  expect(await loadEnvironment(await envFile(content), {})).toEqual({
    MODEL_NAME: "plume-é",
    MODEL_CONTEXT: "32k",
  });
});

test("the real environment wins, unless it is blank", async () => {
  const path = await envFile("A=file\nB=file");
  expect(await loadEnvironment(path, { A: "real", B: "" })).toEqual({ A: "real", B: "file" });
});

test("no file is fine, but one that cannot be read is not", async () => {
  const path = await envFile();
  expect(await loadEnvironment(path, { A: "real" })).toEqual({ A: "real" });
  await mkdir(path);
  await expect(loadEnvironment(path, {})).rejects.toThrow(/cannot read .*\.env \(EISDIR\)/);
});

test("saving keeps other lines, drops stale copies and makes the file private", async () => {
  const path = await envFile('# mine\nexport A="old"\n\nPEM="x\nA=y"\nA=older');
  await saveEnvFile(path, { A: "new", B: "two words" });

  expect(await readFile(path, "utf8")).toBe(`# mine\nA=new\n\nPEM="x\nA=y"\nB='two words'\n`);
  expect((await stat(path)).mode & 0o777).toBe(0o600);
  expect(await readdir(join(path, ".."))).toEqual([".env"]);
});

test("saving writes through a link", async () => {
  const [target, link] = [await envFile("A=old"), await envFile()];
  await symlink(target, link);
  await saveEnvFile(link, { A: "new" });

  expect(await readFile(target, "utf8")).toBe("A=new\n");
  expect((await lstat(link)).isSymbolicLink()).toBe(true);
});

test("what is saved is read back", () => {
  const value = fc.string({ minLength: 1, unit: fc.constantFrom(..."a1 #=$\\'\"“é:") });
  fc.assert(
    fc.property(value, (KEY) => {
      expect(parseEnv(updateEnv("A=1", { KEY }))).toEqual({ A: "1", KEY });
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("a file in an encoding that would be a guess is refused by its path", async () => {
  const path = join(await scratchFolder(), ".env");
  await writeFile(path, "MODEL_NAME=café", "latin1");
  await expect(loadEnvironment(path, {})).rejects.toThrow(path);
});
