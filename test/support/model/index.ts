import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { handDriven, Reply, sendJson, words } from "./reply.ts";
import { createPrefixCache, readRequest, shapeFaults } from "./request.ts";

const WRITER = "the Writer";

const mannerOf = ({ way, body }) => way ?? (body.tools ? "with tools" : "without tools");

const answerWarming = (reply) => reply.write("The", "length");

/**
 * Starts a scripted OpenAI-compatible server on loopback.
 * `models` lists ids, or whole entries such as `{ id, context_length }`.
 */
export async function startModel({ apiKey, models = ["scripted-model"] } = {}) {
  const model = new ScriptedModel(apiKey, models);
  await model.listen();
  return model;
}

class ScriptedModel {
  url;
  name;
  /** Every completion request that got past the key and the model name, oldest first. */
  requests = [];
  /** The requests for one token that warm the cache. They answer themselves, and are not in `requests`. */
  warmings = [];
  /** What else the server answers, as `{ "GET /props": json }`. A function is given the response and the body. */
  routes = {};
  /** Whether a request for prose may end with the start of the reply. */
  continuesReply = false;
  #apiKey;
  #models;
  #queues = new Map();
  #repeats = new Map();
  #otherwise;
  #greets = false;
  #violations = [];
  #waiters = new Set();
  /** By model name, since each model has a cache of its own. */
  #caches = new Map();
  #keeps = 0;
  #heldWarmings = [];
  #server = createServer((incoming, response) => {
    this.#serve(incoming, response).catch((error) => {
      if (!incoming.complete) return;
      this.#violate(response, `The request could not be answered: ${error.stack}`);
    });
  });

  constructor(apiKey, models) {
    this.#apiKey = apiKey;
    this.#models = models.map((model) => (typeof model === "string" ? { id: model } : model));
    this.name = this.#models[0]?.id;
  }

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}/v1`;
  }

  /** Stops the server. Throws if a request broke a rule or a script was never used. */
  async close() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
    const unused = [...this.#queues].flatMap(([role, queue]) =>
      queue
        .filter(({ left }) => left !== Infinity)
        .map(({ label }) => `Unused ${label} for ${role}.`),
    );
    const problems = [...this.#violations.splice(0), ...unused];
    this.#queues.clear();
    if (problems.length > 0) throw new Error(`The scripted model:\n${problems.join("\n")}`);
  }

  writes(text, { cutShort = false } = {}) {
    return this.#script(WRITER, `writes(${JSON.stringify(text)})`, (reply) =>
      reply.write(text, cutShort ? "length" : "stop"),
    );
  }

  calls(tool, args) {
    return this.#script(tool, `calls(${JSON.stringify(args)})`, (reply) => reply.call(args));
  }

  /** Answers a chat Judge with logprobs: `{ token: chance }` for each token in turn. */
  weighs(...places) {
    return this.#script("letter", `weighs(${JSON.stringify(places)})`, (reply) =>
      reply.weigh(...places),
    );
  }

  /** Covers one whole call: a client that asks again in other ways hears the same prose. */
  answersInProse(tool, text) {
    const play = this.#forWholeCall((reply) => reply.write(text));
    return this.#script(tool, `answersInProse(${JSON.stringify(text)})`, play);
  }

  /**
   * `times` counts requests, the client's retries included, and may be Infinity.
   * A 400 or 422 without a `body` covers one whole call, in however many ways the client asks.
   */
  fails({ status, body, headers, tool, times = 1 }) {
    const error = body ?? { error: { message: "Scripted failure" } };
    const fail = ({ response }) => sendJson(response, status, error, headers);
    const vague = body === undefined && (status === 400 || status === 422);
    const play = vague ? this.#forWholeCall(fail) : fail;
    return this.#script(tool ?? WRITER, `fails(${status})`, play, times);
  }

  /** Hands the bare HTTP response to `respond(response, request)`. */
  raw(respond, { tool } = {}) {
    return this.#script(tool ?? WRITER, "raw()", ({ response }, request) =>
      respond(response, request),
    );
  }

  streams() {
    const { started, cancelled, step, play } = handDriven();
    this.#script(WRITER, "streams()", play);
    return {
      started,
      cancelled,
      send: (text) => step((reply) => reply.send(text)),
      end: () => step((reply) => reply.end()),
      breakOff: () => step((reply) => reply.breakOff()),
    };
  }

  holds(tool) {
    const { started, cancelled, step, play } = handDriven();
    this.#script(tool, "holds()", play);
    const answer = (args) => step((reply) => reply.call(args));
    return { started, cancelled, answer, weigh: (odds) => step((reply) => reply.weigh(odds)) };
  }

  /** Holds the next warming request, or the one after `skip` others, until `end` or `fail`. */
  holdsWarming({ skip = 0 } = {}) {
    const { started, cancelled, step, play } = handDriven();
    this.#heldWarmings.push(...Array(skip), play);
    return {
      started,
      cancelled,
      end: () => step(answerWarming),
      fail: (status, error) => step(({ response }) => sendJson(response, status, { error })),
    };
  }

  /** Empties the cache, which from now on keeps this many tokens of displaced prompts. */
  keepsPrompts(tokens) {
    this.#caches.clear();
    this.#keeps = tokens;
  }

  /**
   * Answers whatever has no script. `answer(request, reply)` returns prose or a tool's arguments,
   * or else drives `reply` itself and returns `reply`.
   */
  otherwise(answer, { wordDelayMs = 0 } = {}) {
    this.#otherwise = async (reply, request) => {
      const result = await answer(request, reply);
      if (result === reply) return;
      if (result === undefined) return this.#unscripted(reply, request);
      if (typeof result !== "string") return reply.call(result);
      for (const word of words(result)) {
        if (wordDelayMs > 0) await delay(wordDelayMs);
        if (reply.response.destroyed) return;
        reply.send(word);
      }
      reply.end();
    };
    return this;
  }

  /** Runs Troupe's check at start, whose one request is answered without being listed. */
  async greeting(check) {
    this.#greets = true;
    await check();
    this.#greets = false;
  }

  get writerRequests() {
    return this.requests.filter(({ way }) => way === undefined);
  }

  requestsFor(tool) {
    return this.requests.filter((request) => request.tool === tool);
  }

  /** Resolves once `condition` holds. It is checked now and after each request. */
  async until(condition) {
    while (!condition()) await new Promise((resolve) => this.#waiters.add(resolve));
  }

  #script(role, label, play, left = 1) {
    this.#queues.set(role, [...(this.#queues.get(role) ?? []), { label, play, left }]);
    return this;
  }

  async #serve(incoming, response) {
    const refuse = (status, code, message) =>
      sendJson(response, status, { error: { code, message } });
    const text = await readText(incoming);
    if (this.#apiKey && incoming.headers.authorization !== `Bearer ${this.#apiKey}`) {
      return refuse(401, "invalid_api_key", "Incorrect API key provided.");
    }
    const route = `${incoming.method} ${incoming.url}`;
    const extra = this.routes[route];
    if (extra)
      return typeof extra === "function" ? extra(response, text) : sendJson(response, 200, extra);
    if (route === "GET /v1/models") {
      return sendJson(response, 200, { object: "list", data: this.#models });
    }
    if (route !== "POST /v1/chat/completions") return refuse(404, "not_found", "No such route.");
    const body = JSON.parse(text);
    if (!this.#models.some(({ id }) => id === body.model)) {
      return refuse(404, "model_not_found", `The model ${body.model} does not exist.`);
    }

    const request = readRequest(body, incoming.headers);
    if (this.#greets) return new Reply(request, response, {}).write("Hello.");
    const warms = body.max_tokens === 1 && !body.logprobs;
    (warms ? this.warmings : this.requests).push(request);
    for (const wake of this.#waiters) wake();
    this.#waiters.clear();
    const faults = shapeFaults(request, this);
    if (faults.length > 0) return this.#violate(response, `Bad request: ${faults.join("; ")}.`);
    if (!this.#caches.has(body.model)) this.#caches.set(body.model, createPrefixCache(this.#keeps));
    request.tokens = this.#caches.get(body.model)(request);
    const play = warms ? (this.#heldWarmings.shift() ?? answerWarming) : this.#next(request);
    await play(new Reply(request, response, request.tokens), request);
  }

  #forWholeCall(play) {
    return (reply, request) => {
      this.#repeats.set(request.tool, { play, asked: new Set([mannerOf(request)]) });
      play(reply);
    };
  }

  #next(request) {
    const { tool } = request;
    const repeat = this.#repeats.get(tool);
    // Asking in the same manner as before means that a new call has begun.
    if (repeat && !repeat.asked.has(mannerOf(request))) {
      repeat.asked.add(mannerOf(request));
      return repeat.play;
    }
    this.#repeats.delete(tool);
    const queue = this.#queues.get(tool ?? WRITER) ?? [];
    const [script] = queue;
    if (script && --script.left === 0) queue.shift();
    return script?.play ?? this.#otherwise ?? this.#unscripted;
  }

  #unscripted = ({ response }, { tool, last }) => {
    const ending = JSON.stringify(last.slice(-200));
    this.#violate(response, `Unscripted request for ${tool ?? WRITER}, ending ${ending}.`);
  };

  #violate(response, message) {
    this.#violations.push(message);
    if (response.headersSent) response.destroy();
    else sendJson(response, 400, { error: { message: "The scripted model refuses this." } });
  }
}
