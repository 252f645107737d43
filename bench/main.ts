import { existsSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { SCENES_PER_CAMPAIGN } from "../src/story/campaign.ts";
import { build } from "../test/faults/rig.ts";
import { measureLongScene } from "./cache/long-scene.ts";
import { measureWarmExchange } from "./cache/warm.ts";
import { measureCheckpoint } from "./checkpoint.ts";
import { measureDelay } from "./delay.ts";
import { measureFirstWords, readFirstWordsOptions } from "./first-words/index.ts";
import { measureLoad } from "./load.ts";
import { measureRecall } from "./recall/index.ts";
import { measureRecallSize } from "./recall/size.ts";
import { measureSize } from "./size.ts";
import { measureSmallHeap } from "./small-heap.ts";
import { measureStartUp } from "./start-up.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    minutes: { type: "string", default: "20" },
    context: { type: "string", default: "32768" },
    messages: { type: "string", default: "20000,200000" },
    scenes: { type: "string", default: "1" },
    llama: { type: "string" },
    ollama: { type: "string" },
    model: { type: "string" },
    scene: { type: "string" },
    rounds: { type: "string" },
    locomo: { type: "string" },
    "embedding-url": { type: "string" },
    "embedding-name": { type: "string" },
  },
});

function refuse(message) {
  console.error(message);
  process.exit(2);
}

const firstWords = readFirstWordsOptions(values, refuse);

const embedding = { url: values["embedding-url"], name: values["embedding-name"] };
if (!embedding.url !== !embedding.name) {
  refuse("Give --embedding-url and --embedding-name together.");
}
if (values.locomo ? !existsSync(values.locomo) : positionals.includes("recall")) {
  refuse("The recall benchmark needs the path of LoCoMo's JSON file: --locomo <path>.");
}

const lengths = values.messages.split(",").map(Number);
if (!lengths.every((length) => length >= 500 && length % 2 === 0)) {
  refuse("--messages takes even numbers from 500 up, such as 20000,200000.");
}

const scenes = Number(values.scenes);
if (!Number.isInteger(scenes) || scenes < 1 || scenes > SCENES_PER_CAMPAIGN) {
  refuse(`--scenes takes a number from 1 to ${SCENES_PER_CAMPAIGN}.`);
}

const BENCHMARKS = {
  "first-words": (dist) => measureFirstWords(dist, firstWords),
  warm: measureWarmExchange,
  "long-scene": (dist) => measureLongScene(dist, Number(values.context)),
  delay: measureDelay,
  size: measureSize,
  recall: (dist) => measureRecall(dist, { locomo: values.locomo, embedding, scenes }),
  "recall-size": (dist) => measureRecallSize(dist, lengths, scenes),
  checkpoint: measureCheckpoint,
  "small-heap": measureSmallHeap,
  "start-up": measureStartUp,
  load: (dist) => measureLoad(dist, Number(values.minutes)),
};

const names = positionals.length > 0 ? positionals : Object.keys(BENCHMARKS);
const unknown = names.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown) {
  refuse(`There is no benchmark "${unknown}". Choose from: ${Object.keys(BENCHMARKS).join(", ")}.`);
}

console.log(`Node ${process.version} on ${cpus().length} cores of ${cpus()[0].model}\n`);
const { dist, remove } = await build();
try {
  for (const name of names) {
    for await (const { measure, target, figure, met, details } of await BENCHMARKS[name](dist)) {
      const verdict = met ? "met   " : "MISSED";
      if (target) console.log(`${verdict} ${measure}: ${figure}. Target: ${target}.`);
      else console.log(`       ${measure}: ${figure}.`);
      for (const detail of details) console.log(`         ${detail}`);
      if (target && !met) process.exitCode = 1;
    }
  }
} finally {
  await remove();
}
process.exit();
