import { mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Refusal } from "../../src/lib/refusal.ts";
import { seededDice } from "../../src/story/dice.ts";
import { mutator } from "./mutate.ts";

const SLOW_MS = 1000;
const HANG_MS = 10_000;

const all = readdirSync(join(import.meta.dirname, "targets"))
  .filter((file) => file.endsWith(".ts"))
  .map((file) => file.slice(0, -3));

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: "string", default: "60" }, seed: { type: "string", default: "1" } },
});
const isNumber = (word) => /^\d+$/.test(word);
const seconds = Number(positionals.find(isNumber) ?? values.seconds);
const chosen = positionals.filter((word) => !isNumber(word));

if (!(seconds > 0) || chosen.some((name) => !all.includes(name))) {
  console.error(`Usage: npm run fuzz -- [${all.join(" | ")}]... [seconds] [--seed text]`);
  process.exit(2);
}

/** How one read went: "read", "refused", or an error. */
async function attempt(target, bytes) {
  let timer;
  const hang = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error("The read never finished")), HANG_MS);
  });
  const start = performance.now();
  const outcome = await Promise.race([(async () => target.read(Buffer.from(bytes)))(), hang]).then(
    () => "read",
    (error) => (error instanceof Refusal ? "refused" : error),
  );
  clearTimeout(timer);
  return { outcome, ms: performance.now() - start };
}

function fail(name, run, bytes, error) {
  const file = join(mkdtempSync(join(tmpdir(), "troupe-fuzz-")), name);
  writeFileSync(file, bytes);
  console.error(`${name}: ${run} failed with seed ${values.seed}. Its input is ${file}\n`, error);
  process.exitCode = 1;
}

async function fuzz(name) {
  const { default: target } = await import(`./targets/${name}.ts`);
  const seeds = (await target.seeds()).map((seed) => Buffer.from(seed));
  // A seed that is refused as it stands would leave the rest of its reader untried.
  for (const [index, seed] of seeds.entries()) {
    const { outcome } = await attempt(target, seed);
    if (outcome !== "read") return fail(name, `unchanged input ${index + 1}`, seed, outcome);
  }

  const next = mutator(seeds, seededDice(`${values.seed}/${name}`));
  const counts = { read: 0, refused: 0 };
  let slowest = 0;
  for (let run = 1, end = Date.now() + seconds * 1000; Date.now() < end; run++) {
    const bytes = next();
    let { outcome, ms } = await attempt(target, bytes);
    // A busy machine is slow once; a bad input is slow every time.
    if (ms > SLOW_MS && typeof outcome === "string") ({ ms } = await attempt(target, bytes));
    if (outcome !== "read" && outcome !== "refused")
      return fail(name, `run ${run}`, bytes, outcome);
    if (ms > SLOW_MS) return fail(name, `run ${run}`, bytes, `It took ${Math.round(ms)} ms`);
    counts[outcome]++;
    slowest = Math.max(slowest, ms);
  }
  console.log(
    `${name}: ${counts.read} read, ${counts.refused} refused, slowest ${Math.round(slowest)} ms`,
  );
}

for (const name of chosen.length > 0 ? chosen : all) await fuzz(name);
