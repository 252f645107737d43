import { providerAt } from "../../src/models/providers.ts";
import { build } from "../faults/rig.ts";
import { withoutKeys } from "./folder.ts";
import { readOptions, USAGE } from "./options.ts";
import { replay } from "./replay.ts";
import { reportText } from "./report.ts";
import { runTrial } from "./trial.ts";

async function replayOften({ file, times, settings }) {
  for (let left = times; left > 0; left--) {
    const { ok, text } = await replay(file, settings);
    console.log(`${withoutKeys(text, settings)}\n`);
    if (!ok) process.exitCode = 1;
  }
}

async function play(options) {
  const { settings, out } = options;
  const provider = providerAt(new URL(settings.MODEL_URL));
  if (provider !== "unknown") {
    console.log(
      `Behind the trial's recorder, Troupe cannot tell that this is ${provider}, so it sends none of that provider's own fields for caching and reasoning.`,
    );
  }
  const interrupted = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) {
    process.on(name, () => interrupted.abort(new Error("It was interrupted.")));
  }
  const { dist, remove } = await build();
  console.log(`Saving in ${out}`);
  const report = await runTrial({ ...options, dist, signal: interrupted.signal }).finally(remove);
  console.log(`\n${withoutKeys(reportText(report), settings)}`);
  if (report.checks.some(({ passed }) => !passed)) process.exitCode = 1;
}

try {
  const options = readOptions(process.argv.slice(2), process.env);
  if (options.help) console.log(USAGE);
  else await (options.file ? replayOften(options) : play(options));
} catch (error) {
  console.error(error.message || error);
  process.exitCode = 2;
}
