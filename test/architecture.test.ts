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

const files = readdirSync(source, { recursive: true })
  .filter((name) => name.endsWith(".ts"))
  .map((name) => ({ file: join(source, name), text: readFileSync(join(source, name), "utf8") }));

/** Imports of types count too: a reader has to follow them like any other. */
const importsIn = (files) =>
  files.flatMap(({ file, text }) => {
    const found = text.matchAll(/(?:from |import\(|^import )"([^"]+)"/gm);
    return [...found].map(([, specifier]) => ({ file, specifier }));
  });

const betweenFiles = (files) =>
  importsIn(files)
    .filter(({ specifier }) => specifier.startsWith("."))
    .map(({ file, specifier }) => [file, join(dirname(file), specifier)])
    .map((pair) => pair.map((path) => relative(source, path).split(sep).join("/")));

/** For each import that goes from one folder into a sibling, at whatever depth, those two folders. */
const betweenSiblings = (files) =>
  betweenFiles(files).flatMap((pair) => {
    const [from, to] = pair.map((path) => path.split("/").slice(0, -1));
    const depth = from.findIndex((folder, index) => folder !== to[index]);
    if (depth === -1 || depth >= to.length) return [];
    return [[from, to].map((folders) => folders.slice(0, depth + 1).join("/"))];
  });

/** A circle among the pairs, written as a path, or undefined if there is none. */
function findCircle(pairs) {
  const cleared = new Set();
  function follow(node, path) {
    if (path.includes(node)) return [...path.slice(path.indexOf(node)), node].join(" → ");
    if (cleared.has(node)) return undefined;
    for (const [, to] of pairs.filter(([from]) => from === node)) {
      const circle = follow(to, [...path, node]);
      if (circle) return circle;
    }
    cleared.add(node);
  }
  return pairs.map(([from]) => follow(from, [])).find(Boolean);
}

test("imports point one way", () => {
  const imports = importsIn(files);
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(({ file, specifier }) => !isAllowed(file, specifier))).toEqual([]);
});

test("no files import each other in a circle", () => {
  expect(findCircle(betweenFiles(files))).toBeUndefined();
});

test("no sibling folders import each other in a circle", () => {
  expect(findCircle(betweenSiblings(files))).toBeUndefined();
});

test("circles are found, even through imports of types", () => {
  const importing = (name, other) => ({
    file: join(source, name),
    text: `import type { T } from "${other}";`,
  });
  const ofFiles = [importing("a/x.ts", "./y.ts"), importing("a/y.ts", "./x.ts")];
  expect(findCircle(betweenFiles(ofFiles))).toBe("a/x.ts → a/y.ts → a/x.ts");

  const ofFolders = [importing("a/b/d/x.ts", "../../c/x.ts"), importing("a/c/y.ts", "../b/y.ts")];
  expect(findCircle(betweenFiles(ofFolders))).toBeUndefined();
  expect(findCircle(betweenSiblings(ofFolders))).toBe("a/b → a/c → a/b");
});

test("commands hand the store on, and never call it", () => {
  const commands = files.filter(({ file }) => folderOf(file) === "commands");
  const calling = commands.filter(({ text }) => /\bstore\s*\.(?!ts\b)\w/.test(text));
  expect(commands.length).toBeGreaterThan(50);
  expect(calling.map(({ file }) => file)).toEqual([]);
});

test("no name is exported twice", () => {
  const exported = /^export (?:async )?(?:function\*?|const|class|interface|type) (\w+)/gm;
  const names = files.flatMap(({ text }) => [...text.matchAll(exported)].map(([, name]) => name));
  expect(names.length).toBeGreaterThan(100);
  expect(names.filter((name, index) => names.indexOf(name) < index)).toEqual([]);
});

test.each([
  ["pipeline/exchange.ts", "../storage/store.ts"],
  ["pipeline/exchange.ts", "discord.js"],
  ["story/cast.ts", "../models/model.ts"],
  ["scenes/cast.ts", "../bot/client.ts"],
  ["newcomer/thing.ts", "../story/cast.ts"],
])("%s may not import %s", (file, specifier) => {
  expect(isAllowed(join(source, file), specifier)).toBe(false);
});
