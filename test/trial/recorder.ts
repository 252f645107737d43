import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { parseJson, readAnswer } from "./wire.ts";

/** These describe one connection, and each side of a proxy has its own. */
const PER_CONNECTION = ["host", "connection", "keep-alive", "transfer-encoding"];

const passedOn = (headers) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !PER_CONNECTION.includes(name)));

/**
 * Loopback proxies that pass everything on as it comes, and keep each chat request with its answer.
 * Headers and addresses are never kept, since either may hold a key.
 */
export class Recorder {
  /** The chat requests in the order sent. One without `endedAt` is still being answered. */
  calls = [];
  /** How many requests of any kind are being answered. */
  open = 0;
  lastEndedAt = 0;
  #servers = new Map();
  #onCall;
  #rewrite;

  /** `rewrite(body)` gives what to send in place of a chat request. The original is what is kept. */
  constructor(onCall = () => {}, rewrite = undefined) {
    this.#onCall = onCall;
    this.#rewrite = rewrite;
  }

  /** The address that reaches `address` through a proxy. Addresses of one origin share it. */
  async through(address) {
    const { origin, pathname, search } = new URL(address);
    if (!this.#servers.has(origin)) {
      const server = http.createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (from, to) =>
        this.#relay(origin, from, to),
      );
      await once(server.listen(0, "127.0.0.1"), "listening");
      this.#servers.set(origin, server);
    }
    return `http://127.0.0.1:${this.#servers.get(origin).address().port}${pathname}${search}`;
  }

  /** For how long no request has been open, counted from `since` at the earliest. */
  quietMs(since) {
    return this.open > 0 ? 0 : Date.now() - Math.max(since, this.lastEndedAt);
  }

  close() {
    for (const server of this.#servers.values()) server.close().closeAllConnections();
  }

  async #relay(origin, incoming, outgoing) {
    const left = new AbortController();
    outgoing.once("close", () => outgoing.writableFinished || left.abort());
    const call = { startedAt: Date.now() };
    const pieces = [];
    this.open++;
    try {
      const body = await buffer(incoming);
      const json = incoming.url.includes("/chat/completions") && parseJson(body.toString());
      if (json) this.calls.push(Object.assign(call, { number: this.calls.length + 1, body: json }));

      const sent = json && this.#rewrite ? Buffer.from(JSON.stringify(this.#rewrite(json))) : body;
      const response = await send(origin, incoming, sent, left.signal);
      call.status = response.statusCode;
      outgoing.writeHead(call.status, passedOn(response.headers)).flushHeaders();
      const decoder = new TextDecoder();
      response.on("data", (bytes) => {
        pieces.push({ at: Date.now(), text: decoder.decode(bytes, { stream: true }) });
      });
      await pipeline(response, outgoing);
    } catch (error) {
      call.broken = left.signal.aborted ? "cancelled" : (error.code ?? "failed");
      outgoing.destroy();
    }
    this.lastEndedAt = Date.now();
    this.open--;
    if (!call.body) return;
    this.#onCall(Object.assign(call, { endedAt: this.lastEndedAt, answer: readAnswer(pieces) }));
  }
}

/** Uses a new connection each time, so that one which the server has just closed is never reused. */
function send(origin, { method, url: path, headers }, body, signal) {
  const { request } = origin.startsWith("https:") ? https : http;
  const length = body.length > 0 && { "content-length": body.length };
  const options = {
    method,
    path,
    headers: { ...passedOn(headers), ...length },
    agent: false,
    signal,
  };
  return new Promise((resolve, reject) => {
    request(origin, options, resolve).on("error", reject).end(body);
  });
}
