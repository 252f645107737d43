import { parseArgs } from "node:util";
import { killAt } from "./harness.ts";
import { build } from "./rig.ts";

const number = (value) => ({ type: "string", default: String(value) });
const { values } = parseArgs({
  options: { points: number(200), from: number(1), lanes: number(2) },
});
const [points, from, lanes] = [values.points, values.from, values.lanes].map(Number);
if (![points, from, lanes].every((it) => Number.isInteger(it) && it > 0)) {
  throw new Error("--points, --from and --lanes each take a whole number above 0.");
}

const started = Date.now();
const { dist, remove } = await build();
const seeds = Array.from({ length: points }, (_, index) => from + index).values();
let kept = 0;

async function lane() {
  for await (const { seed, where, broken } of killAt(dist, seeds)) {
    console.log(`${broken ? "FAIL" : "ok  "} ${seed}: ${where.style}, ${where.what}`);
    if (broken) console.log(broken);
    else kept++;
  }
}

// A lane that cannot go on costs its seed, and leaves the rest to the others.
const running = Array.from({ length: Math.min(lanes, points) }, () => lane().catch(console.log));
await Promise.all(running);
await remove();
const seconds = Math.round((Date.now() - started) / 1000);
console.log(`${kept} of ${points} kills kept every promise, in ${seconds} seconds.`);
process.exitCode = kept === points ? 0 : 1;
