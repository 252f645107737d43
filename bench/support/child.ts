import { fork } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const probe = new URL("probe.js", import.meta.url).href;

/** Runs a bot in its own process, and resolves once it has logged that it is ready. */
export async function runChild(entry, { cwd, env }) {
  const { BENCH_PROFILE } = process.env;
  const profiling = BENCH_PROFILE ? ["--cpu-prof", "--cpu-prof-dir", BENCH_PROFILE] : [];
  const execArgv = ["--import", probe, ...profiling];
  const child = fork(entry, { cwd, env, execArgv, stdio: ["ignore", "pipe", "inherit", "ipc"] });
  const exit = once(child, "exit");
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  exit.then(() => process.off("exit", kill));
  const [complaints, warnings] = [[], []];
  await new Promise((ready, failed) => {
    createInterface(child.stdout).on("line", (line) => {
      if (line.includes("Ready as")) ready();
      if (/"level":("error"|"fatal"|50|60)/.test(line)) complaints.push(line);
      if (/"level":("warn"|40)/.test(line)) warnings.push(JSON.parse(line).msg);
    });
    exit.then(() => failed(new Error(`${entry} did not start.`)));
  });
  return {
    /** Resolves when the process has ended, for whatever reason. */
    exit,
    /** The warnings that it has logged so far. */
    warnings,
    /** Its memory in bytes (`rss`, `heapUsed`, `peak`), and `cpuMs` so far. */
    async usage() {
      child.send("usage");
      return (await once(child, "message"))[0];
    },
    /** Throws if it has logged an error, since figures taken meanwhile would mean nothing. */
    async stop() {
      child.kill("SIGTERM");
      await exit;
      const [first] = complaints;
      if (first) throw new Error(`It logged ${complaints.length} errors, beginning with ${first}`);
    },
  };
}
