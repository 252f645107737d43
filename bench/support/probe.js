// Loaded into a process under measurement, which then answers questions about itself.
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const delay = monitorEventLoopDelay({ resolution: 2 });
const times = {};

const QUESTIONS = {
  usage() {
    const { user, system } = process.cpuUsage();
    const peak = process.resourceUsage().maxRSS * 1024;
    return { ...process.memoryUsage(), peak, cpuMs: (user + system) / 1000 };
  },

  /** The bytes that are in use once garbage has been collected. */
  liveBytes() {
    setFlagsFromString("--expose-gc");
    const collect = runInNewContext("gc");
    // Buffers are freed in the background, and the second collection waits for that.
    collect();
    collect();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return heapUsed + arrayBuffers;
  },

  /** The event loop's longest delay, in milliseconds, since this was last asked. */
  longestStall() {
    const longest = delay.max / 1e6;
    delay.reset();
    delay.enable();
    return longest;
  },

  /** Starts timing the calls of an async method, of a class that the module at `url` exports. */
  async time(url, className, method) {
    const { prototype } = (await import(url))[className];
    const timed = prototype[method];
    times[method] = [];
    prototype[method] = function (...given) {
      const started = performance.now();
      const note = () => times[method].push(performance.now() - started);
      return timed.apply(this, given).finally(note);
    };
    return true;
  },

  /** By method: the milliseconds that each finished call took. */
  times: () => times,
};

process.on("message", async ({ question, given }) => {
  process.send(await QUESTIONS[question](...given));
});
