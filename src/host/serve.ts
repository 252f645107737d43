import { once } from "node:events";
import type { Logger } from "pino";
import { type Clock, sleep } from "../lib/clock.ts";
import { Refusal } from "../lib/refusal.ts";
import { ROLES } from "../models/roles/index.ts";
import { ModelClients } from "../servers/endpoints/clients.ts";
import type { Troupe } from "../troupe.ts";
import { checkBot, discordRest } from "./checks/bot.ts";
import { listServers, noServerSentence } from "./checks/servers.ts";
import { type Config, hostedRoles } from "./config.ts";

interface ServePorts {
  log: Logger;
  clock: Clock;
  /** `clients` are those of the host's models, which the checks at start use too. */
  start(clients: ModelClients): Promise<Troupe>;
  /** Aborted when the host asks Troupe to stop. */
  signal: AbortSignal;
}

/** Docker kills a container ten seconds after asking it to stop. */
const GRACE_MS = 8_000;

/**
 * Runs the bot until the host stops it (resolves) or a fault does (rejects). Its states are
 * checking the token, starting, running and stopping. A stop is cut off after `GRACE_MS`.
 */
export async function serve(config: Config, ports: ServePorts): Promise<void> {
  const { log, clock } = ports;
  const failing = new AbortController();
  const signal = AbortSignal.any([ports.signal, failing.signal]);
  const ending = signal.aborted ? Promise.resolve() : once(signal, "abort");

  async function run(): Promise<void> {
    const bot = await checkBot(config.discord);
    if (bot.kind !== "ready") throw new Refusal(bot.sentence);
    if (signal.aborted) return;
    if (bot.inviteProblem) log.warn(bot.inviteProblem);
    const clients = new ModelClients({ clock, firstTokenMs: config.firstTokenMs });
    runStartChecks(config, bot.applicationId, clients, { ...ports, signal });

    const running = await ports.start(clients);
    void running.failed.then((error) => failing.abort(error));
    await ending;
    log.info("Stopping.");
    await running.stop();
  }

  const stopped = new AbortController();
  const overdue = ending.then(async () => {
    await sleep(clock, GRACE_MS, stopped.signal);
    throw new Refusal(`Troupe did not stop within ${GRACE_MS / 1000} seconds, so it was cut off.`);
  });
  await Promise.race([run(), overdue]).catch((error: unknown) => failing.abort(error));
  await ending;
  stopped.abort();
  // A signal keeps its first reason, so a fault while stopping never hides the original one.
  failing.signal.throwIfAborted();
}

/** Checks models and servers during login. It only logs, since either may be put right later. */
function runStartChecks(
  config: Config,
  applicationId: string,
  clients: ModelClients,
  { log, signal }: ServePorts,
): void {
  const checks: Promise<void>[] = [];
  for (const [role, endpoint] of hostedRoles(config)) {
    const check = async () => {
      if (ROLES[role].checksLate?.(endpoint)) await Promise.allSettled(checks);
      const { ok, sentence } = await clients.check(role, endpoint, signal);
      log[ok ? "info" : "warn"](sentence);
    };
    checks.push(check());
  }
  const invite = listServers(discordRest(config.discord)).then((servers) => {
    if (servers.length === 0) log.warn(noServerSentence(applicationId));
  });
  for (const check of [...checks, invite]) {
    check.catch((err: unknown) => {
      if (!signal.aborted) log.warn({ err }, "A check at start could not be run.");
    });
  }
}
