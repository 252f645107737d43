import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, test } from "vitest";

const source = join(import.meta.dirname, "..", "src");

/** Each may import itself and those before it. */
const LAYERS = [
  ["lib"],
  ["story"],
  ["content"],
  ["models"],
  ["pipeline", "storage", "formats"],
  ["servers"],
  ["scenes"],
  ["privacy"],
  ["bot"],
  ["commands"],
  ["host", "troupe.ts", "main.ts"],
];

/** Packages that belong to some folders alone. */
const KEPT_TO = {
  "discord.js": ["bot", "commands", "host", "troupe.ts"],
  "prom-client": ["host"],
  keyv: ["storage"],
  "@keyv/sqlite": ["storage"],
  "@keyv/postgres": ["storage"],
  sqlite3: ["storage"],
  pg: ["storage"],
};

const folderOf = (path) => relative(source, path).split(sep)[0];
const layerOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));

function isAllowed(file, specifier) {
  const from = folderOf(file);
  if (!specifier.startsWith(".")) return KEPT_TO[specifier]?.includes(from) ?? true;
  const to = folderOf(join(dirname(file), specifier));
  const wiring = layerOf(from) === LAYERS.length - 1;
  return layerOf(to) >= 0 && (from === to || wiring || layerOf(to) < layerOf(from));
}

test("imports point one way", () => {
  const imports = readdirSync(source, { recursive: true })
    .filter((name) => name.endsWith(".ts"))
    .flatMap((name) => {
      const file = join(source, name);
      const found = readFileSync(file, "utf8").matchAll(/(?:from |import\(|^import )"([^"]+)"/gm);
      return [...found].map(([, specifier]) => ({ file, specifier }));
    });

  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(({ file, specifier }) => !isAllowed(file, specifier))).toEqual([]);
});

test.each([
  ["pipeline/exchange.ts", "../storage/store.ts"],
  ["pipeline/exchange.ts", "discord.js"],
  ["story/cast.ts", "../models/chat.ts"],
  ["scenes/cast.ts", "../bot/answer.ts"],
  ["newcomer/thing.ts", "../story/cast.ts"],
])("%s may not import %s", (file, specifier) => {
  expect(isAllowed(join(source, file), specifier)).toBe(false);
});
