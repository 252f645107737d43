import type { Client } from "discord.js";
import { Counter, Gauge, Histogram, type Registry } from "prom-client";
import { ROLES } from "../../models/roles/index.ts";
import type { Metrics } from "../../scenes/ports.ts";
import type { ModelStep } from "../../story/exchange.ts";
import { isConnected } from "./health.ts";

/** Histogram bounds in seconds, from a classifier's answer to a long reply on a slow machine. */
const buckets = [0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 320];

const LABELS = [...Object.values(ROLES).map(({ title }) => title), "Summary"];

/** A step's label. Its full name may hold a character's or a fragment's, which is private. */
const kindOf = ({ tool, name }: ModelStep): string =>
  tool ?? LABELS.find((label) => name.startsWith(label))?.toLowerCase() ?? "other";

export function meterScenes(registry: Registry): Metrics {
  const registers = [registry];
  const seconds = (name: string, label: string, help: string) =>
    new Histogram({ name, help, labelNames: [label], buckets, registers });
  const exchanges = seconds(
    "troupe_exchange_seconds",
    "result",
    "How long exchanges took, by result.",
  );
  const steps = seconds("troupe_step_seconds", "step", "How long model steps took.");
  const tokens = new Counter({
    name: "troupe_step_tokens_total",
    help: "The tokens that endpoints reported: cached and uncached prompt, and completion.",
    labelNames: ["step", "kind"],
    registers,
  });
  const dollars = new Counter({
    name: "troupe_step_dollars_total",
    help: "The cost that endpoints reported, servers' own included.",
    labelNames: ["step"],
    registers,
  });
  const faults = new Counter({
    name: "troupe_step_faults_total",
    help: "Model steps that gave nothing usable, by the Inspector's code.",
    labelNames: ["step", "code"],
    registers,
  });

  // A counter throws on a negative value, which an endpoint or a clock change could give.
  const atLeastZero = (value: number) => (Number.isFinite(value) ? Math.max(0, value) : 0);
  return {
    exchange: (result, ms) => exchanges.observe({ result }, atLeastZero(ms) / 1000),
    step(done) {
      const step = kindOf(done);
      steps.observe({ step }, atLeastZero(done.ms) / 1000);
      if (done.problem) faults.inc({ step, code: done.problem.code });
      if (!done.usage) return;
      const { prompt = 0, cached = 0, completion = 0, cost } = done.usage;
      if (cost !== undefined) dollars.inc({ step }, atLeastZero(cost));
      const counts = { cached, uncached: prompt - cached, completion };
      for (const [kind, count] of Object.entries(counts)) {
        tokens.inc({ step, kind }, atLeastZero(count));
      }
    },
  };
}

export function meterDiscord(registry: Registry, client: Client): void {
  const registers = [registry];
  const gauge = (name: string, help: string, read: () => number) =>
    new Gauge({
      name,
      help,
      registers,
      collect() {
        this.set(read());
      },
    });
  gauge("troupe_servers", "The servers that this process serves.", () => client.guilds.cache.size);
  gauge("troupe_gateway_connected", "1 while every shard is connected.", () =>
    Number(isConnected(client)),
  );
  gauge("troupe_gateway_ping_seconds", "The shards' mean ping. NaN before a heartbeat.", () => {
    const pings = client.ws.shards.map(({ ping }) => ping).filter((ping) => ping >= 0);
    return pings.reduce((sum, ping) => sum + ping, 0) / pings.length / 1000;
  });

  const limits = new Counter({
    name: "troupe_discord_rate_limits_total",
    help: "Requests that waited for a known limit, or that Discord refused with a 429.",
    labelNames: ["kind"],
    registers,
  });
  for (const kind of ["waited", "refused"]) limits.inc({ kind }, 0);
  client.rest.on("rateLimited", () => limits.inc({ kind: "waited" }));
  client.rest.on("response", (_request, { status }) => {
    if (status === 429) limits.inc({ kind: "refused" });
  });
}
