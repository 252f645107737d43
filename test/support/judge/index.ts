import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { handDriven, sendJson } from "../model/reply.ts";
import { countTokens } from "../model/request.ts";
import { shuffled, wireAnswer } from "./answer.ts";
import { readRequest } from "./request.ts";

/** Starts a strict systemone Judge on loopback. It answers on `route` alone. */
export async function startJudge({ apiKey, route = "/v1/systemone" } = {}) {
  const judge = new ScriptedJudge(apiKey, route);
  await judge.listen();
  return judge;
}

class ScriptedJudge {
  url;
  name = "scripted-judge";
  /** Every request that got past the route, the key and the model name, oldest first. */
  requests = [];
  /** The path of every request, whatever became of it. */
  paths = [];
  #apiKey;
  #route;
  #answer;
  #scripts = [];
  #violations = [];
  #waiters = new Set();
  #server = createServer((incoming, response) => {
    this.#serve(incoming, response).catch((error) => {
      if (!incoming.complete) return;
      this.#violate(response, `The request could not be answered: ${error.stack}`);
    });
  });

  constructor(apiKey, route) {
    this.#apiKey = apiKey;
    this.#route = route;
  }

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
  }

  /** Stops the server. Throws if a request broke a rule or a script was never used. */
  async close() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
    const unused = this.#scripts.splice(0).filter(({ left }) => left !== Infinity);
    const problems = [
      ...this.#violations.splice(0),
      ...unused.map(({ label }) => `Unused ${label}.`),
    ];
    if (problems.length > 0) throw new Error(`The scripted Judge:\n${problems.join("\n")}`);
  }

  /**
   * From now on `answer(question, situation)` gives each answer: the odds of yes, a list of odds
   * in option order, `{ odds, confidence, score }`, `{ raw }` to send as it is, or undefined.
   */
  answers(answer) {
    this.#answer = answer;
    return this;
  }

  /** `times` counts requests, and may be Infinity. */
  fails({ status, body = { detail: "Scripted failure" }, times = 1 }) {
    const play = ({ response }) => sendJson(response, status, body);
    this.#scripts.push({ label: `fails(${status})`, play, left: times });
    return this;
  }

  /** Keeps the next request waiting. `release()` answers it as `answers` then says. */
  holds() {
    const { started, cancelled, step, play } = handDriven();
    this.#scripts.push({ label: "holds()", play, left: 1 });
    return { started, cancelled, release: () => step((reply) => reply.answer()) };
  }

  /** Resolves once `condition` holds. It is checked now and after each request. */
  async until(condition) {
    while (!condition()) await new Promise((resolve) => this.#waiters.add(resolve));
  }

  async #serve(incoming, response) {
    const { headers, method, url: path } = incoming;
    const text = await readText(incoming);
    this.paths.push(path);
    if (path.split("?")[0] !== this.#route) return sendJson(response, 404, { detail: "Not Found" });
    if (this.#apiKey && headers.authorization !== `Bearer ${this.#apiKey}`) {
      return sendJson(response, 401, { detail: "Invalid API key" });
    }
    if (method !== "POST" || headers["content-type"] !== "application/json") {
      return this.#violate(response, "Bad request: it must be a POST of JSON.");
    }
    const sent = readRequest(text);
    const { model, situation, questions, faults } = sent;
    if (typeof model === "string" && model !== this.name) {
      const detail = { error_type: "model_not_found", message: "Unknown model" };
      return sendJson(response, 400, { detail });
    }

    const request = { situation, questions, headers, path };
    const turn = this.requests.push(request);
    for (const wake of this.#waiters) wake();
    this.#waiters.clear();
    if (faults.length > 0) return this.#violate(response, `Bad request: ${faults.join("; ")}.`);

    const answer = () => this.#respond(response, sent, turn);
    const [script] = this.#scripts;
    if (!script) return answer();
    if (--script.left === 0) this.#scripts.shift();
    script.play({ response, answer }, request);
  }

  #respond(response, { situation, ids, questions }, turn) {
    if (response.destroyed) return;
    if (!this.#answer) {
      return this.#violate(response, `Unscripted request, asking "${questions[0].instructions}".`);
    }
    const answers = questions.flatMap((question, place) => {
      const given = this.#answer(question, situation);
      return given === undefined ? [] : [[ids[place], wireAnswer(question, given, turn + place)]];
    });
    sendJson(response, 200, {
      model: this.name,
      usage: { input_tokens: countTokens(situation), output_tokens: answers.length },
      answers: shuffled(answers, turn),
    });
  }

  #violate(response, message) {
    this.#violations.push(message);
    sendJson(response, 422, {
      detail: [{ loc: ["body"], msg: "The scripted Judge refuses this." }],
    });
  }
}

/** For `answers`: every option is as likely as the next. */
export const evenOdds = ({ options }) => options.map(() => 1 / options.length);
