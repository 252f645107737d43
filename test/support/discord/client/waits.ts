import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { compileFunction } from "node:vm";

/** A wait is cut short only once nothing has happened for this long. */
const LULL_MS = 10;

const simulators = new Set();
const sleepers = new Set();
let skipped = 0;
let watch;

/**
 * While a simulator is open, time jumps over the lulls in which discord.js waits out a rate limit.
 * It jumps equally for both, so every limit holds as it would in real time. Returns the undoing.
 */
export function skipWaits(discord) {
  simulators.add(discord);
  return () => void simulators.delete(discord);
}

/** The simulator's time, with waits that are skipped like discord.js's. */
export const clockOf = (discord) => ({
  now: () => discord.now(),
  after(ms, action) {
    let wanted = true;
    sleep(ms).then(() => wanted && action());
    return () => {
      wanted = false;
    };
  },
});

const now = () => Date.now() + skipped;
const activity = () =>
  [...simulators].map(({ requests, sequence }) => `${requests.length} ${sequence}`).join();

function sleep(ms) {
  return new Promise((wake) => {
    sleepers.add({ until: now() + Math.ceil(ms), wake });
    if (!watch) watchForLull();
  });
}

function watchForLull() {
  const before = activity();
  watch = setTimeout(() => {
    const ms = Math.min(...[...sleepers].map(({ until }) => until)) - now();
    // An interaction's three seconds run in real time, so that only the bot can miss them.
    const free = simulators.size > 0 && ![...simulators].some((it) => it.awaitsAnswer);
    if (ms > 0 && free && activity() === before) {
      skipped += ms;
      for (const discord of simulators) discord.advance(ms);
    }
    for (const sleeper of sleepers) {
      if (sleeper.until <= now() && sleepers.delete(sleeper)) sleeper.wake();
    }
    watch = undefined;
    if (sleepers.size > 0) watchForLull();
  }, LULL_MS);
}

/** Loads one of discord.js's own packages with other globals in scope, and one more statement. */
function loadWith(name, globals, statement) {
  const { resolve, cache } = createRequire(createRequire(import.meta.url).resolve("discord.js"));
  const filename = resolve(name);
  if (cache[filename]?.clock === now) return;
  if (cache[filename]) throw new Error("discord.js was loaded before it could be given a clock.");
  const module = { exports: {}, filename, loaded: true, clock: now };
  const scope = { module, exports: module.exports, require: createRequire(filename), ...globals };
  const source = `${readFileSync(filename, "utf8")}\n${statement}`;
  compileFunction(source, Object.keys(scope), { filename })(...Object.values(scope));
  cache[filename] = module;
}

/** discord.js has no option for a clock. If it renames what is replaced here, loading throws. */
export function loadDiscordJsWithClock() {
  const rest = {
    Date: Object.assign(class extends Date {}, { now }),
    ourSleep: sleep,
    // Its hourly sweeps are never due in a test, and would keep each test's whole bot in memory.
    setInterval: () => ({ unref() {} }),
  };
  loadWith("@discordjs/rest", rest, "sleep = ourSleep;");
  // Only the five seconds between two logins use this import.
  loadWith("@discordjs/ws", { sleep }, "import_promises = { setTimeout: sleep };");
}
