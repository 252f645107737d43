import { once } from "node:events";
import type { Clock } from "../lib/clock.ts";
import { Refusal } from "../lib/refusal.ts";
import type { JudgeConfig } from "../models/judge/client.ts";
import { Clients } from "../servers/endpoints/clients.ts";
import { checkBot, connect } from "./checks/bot.ts";
import { examineJudge } from "./checks/judge.ts";
import { checkModel, modelsOf } from "./checks/model.ts";
import { listServers, noServerSentence } from "./checks/servers.ts";
import type { Config } from "./config.ts";
import type { Logger } from "./log.ts";
import { OPEN_TO_ALL } from "./variables/limits.ts";

interface Running {
  stop(): Promise<void>;
  failed: Promise<Error>;
}

export interface ServePorts {
  log: Logger;
  clock: Clock;
  /** `clients` are those of the host's models, which the checks at start use too. */
  start(clients: Clients): Promise<Running>;
  /** Aborted when the host asks Troupe to stop. */
  signal: AbortSignal;
}

/** Docker kills a container ten seconds after asking it to stop. */
const GRACE_MS = 8_000;

/** Checks, starts and runs the bot. Resolves once it has stopped; rejects with what ended it. */
export async function serve(config: Config, ports: ServePorts): Promise<void> {
  const { log, clock } = ports;
  const failing = new AbortController();
  const signal = AbortSignal.any([ports.signal, failing.signal]);
  const ending = signal.aborted ? Promise.resolve() : once(signal, "abort");

  async function run(): Promise<void> {
    const bot = await checkBot(config.discord);
    if (bot.kind !== "ready") throw new Refusal(bot.sentence);
    if (signal.aborted) return;
    if (bot.isPublic && !config.limits.allowedServers) log.warn(OPEN_TO_ALL);
    const clients = new Clients({ clock, firstTokenMs: config.firstTokenMs });
    advise(config, bot.applicationId, clients, { ...ports, signal });

    const running = await ports.start(clients);
    void running.failed.then((error) => failing.abort(error));
    await ending;
    log.info("Stopping.");
    await running.stop();
  }

  let cancelGrace = () => {};
  const overdue = ending.then(async () => {
    await new Promise<void>((resolve) => {
      cancelGrace = clock.after(GRACE_MS, resolve);
    });
    throw new Refusal(`Troupe did not stop within ${GRACE_MS / 1000} seconds, so it was cut off.`);
  });
  await Promise.race([run(), overdue]).catch((error: unknown) => failing.abort(error));
  await ending;
  cancelGrace();
  // Only the first abort counts, so a fault in stopping never hides the reason for it.
  failing.signal.throwIfAborted();
}

/** Runs beside the login and stops nothing: a model may come up later, an invite may follow. */
function advise(
  config: Config,
  applicationId: string,
  clients: Clients,
  { log, clock, signal }: ServePorts,
): void {
  const models = modelsOf(config).map(([role, endpoint]) =>
    checkModel(role, endpoint, { clock, signal, model: clients.chat(endpoint, config.context) }),
  );
  // The Judge has only seconds, and may share a server that is still loading its model.
  const judged = async (judge: JudgeConfig) => {
    if (judge.kind === "chat") await Promise.allSettled(models);
    return examineJudge(clients.judge(judge), { clock, signal });
  };
  const checks = [...models, ...(config.judge ? [judged(config.judge)] : [])].map(
    async (finding) => {
      const { level, sentence } = await finding;
      log[level === "ok" ? "info" : "warn"](sentence);
    },
  );
  const invite = listServers(connect(config.discord)).then((servers) => {
    if (servers.length === 0) log.warn(noServerSentence(applicationId));
  });
  for (const check of [...checks, invite]) {
    check.catch((err: unknown) => {
      if (!signal.aborted) log.warn({ err }, "A check at start could not be run.");
    });
  }
}
