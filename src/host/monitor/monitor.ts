import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Logger } from "pino";
import { collectDefaultMetrics, Registry } from "prom-client";
import { Refusal } from "../../lib/refusal.ts";
import { faultCode } from "../../storage/faults.ts";
import { type HealthSources, healthProblems } from "./health.ts";
import { meterDiscord, meterScenes } from "./metrics.ts";

type MonitorPorts = HealthSources & { log: Logger };

/** Keeps the metrics and, once told to listen, serves them and the bot's health. */
export class Monitor {
  readonly #ports: MonitorPorts;
  readonly #registry = new Registry();
  readonly metrics = meterScenes(this.#registry);
  readonly #server = createServer((request, response) => {
    this.#answer(request, response).catch((err: unknown) => {
      this.#ports.log.error({ err }, "Health or metrics could not be served.");
      response.writeHead(500).end();
    });
  });

  constructor(ports: MonitorPorts) {
    this.#ports = ports;
  }

  async listen({ host, port }: { host: string; port: number }): Promise<void> {
    const { client, log } = this.#ports;
    await once(this.#server.listen(port, host), "listening").catch((cause: unknown) => {
      const code = faultCode(cause);
      throw new Refusal(
        code === "EADDRINUSE"
          ? `Port ${port} on ${host} is already in use: stop what holds it, or change METRICS_PORT.`
          : `Port ${port} on ${host} cannot be opened (${code}): change METRICS_PORT or METRICS_HOST.`,
        { cause },
      );
    });
    collectDefaultMetrics({ register: this.#registry });
    meterDiscord(this.#registry, client);
    const address = this.#server.address();
    const bound = typeof address === "object" ? address?.port : port;
    log.info({ host, port: bound }, `Serving /health and /metrics on port ${bound}.`);
  }

  async close(): Promise<void> {
    if (!this.#server.listening) return;
    const closed = once(this.#server.close(), "close");
    this.#server.closeAllConnections();
    await closed;
  }

  async #answer({ url = "" }: IncomingMessage, response: ServerResponse): Promise<void> {
    const send = (status: number, text: string, type = "text/plain; charset=utf-8") =>
      void response.writeHead(status, { "content-type": type }).end(text);
    switch (url.split("?")[0]) {
      case "/health": {
        const found = await healthProblems(this.#ports);
        return found.length > 0 ? send(503, `${found.join("\n")}\n`) : send(200, "ok\n");
      }
      case "/metrics":
        return send(200, await this.#registry.metrics(), this.#registry.contentType);
      default:
        return send(404, "Try /health or /metrics.\n");
    }
  }
}
