import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { z } from "zod";
import { seededDice } from "../../src/story/dice.ts";
import { handDriven, sendJson } from "./model/reply.ts";
import { countTokens } from "./model/request.ts";

/** What OpenAI accepts, less the optional fields that some other servers refuse. */
const requestSchema = z.strictObject({
  model: z.string(),
  input: z
    .array(
      z
        .string()
        .regex(/\S/)
        .refine((text) => text.isWellFormed()),
    )
    .min(1)
    .max(2048),
});

/** Starts a strict OpenAI-compatible embeddings server on loopback, until the test ends. */
export async function startEmbedder(options = {}) {
  const embedder = Object.assign(new ScriptedEmbedder(), options);
  await embedder.listen();
  onTestFinished(() => embedder.close());
  return embedder;
}

/**
 * A text's vector is the sum of one for each of its `meanings`, and some noise that depends on the
 * whole text. So texts with the same meaning are close, and words in common count for nothing.
 */
class ScriptedEmbedder {
  url;
  name = "scripted-embedder";
  apiKey;
  dimensions = 384;
  /** A text has each meaning whose pattern it matches. */
  meanings = [];
  /** How much all vectors share. At 2, any two have a cosine of about 0.8, as with e5. */
  shared = 0;
  /** It refuses more texts in a request, as Text Embeddings Inference does. */
  mostTexts = 2048;
  /** It refuses a longer text, as llama.cpp does. */
  mostBytes = Infinity;
  /** Every request that got past the route and the key, oldest first. */
  requests = [];
  #scripts = [];
  #violations = [];
  #server = createServer((incoming, response) => {
    readText(incoming).then(
      (text) => this.route(response, text),
      () => {},
    );
  });

  /** Answers a request. Put it among a scripted model's `routes` to have one server do both. */
  route = (response, text) => {
    try {
      this.#serve(response, text);
    } catch (error) {
      this.#violate(response, error.stack);
    }
  };

  /** The host's variables for it. */
  get env() {
    const { url, name, apiKey } = this;
    return {
      EMBEDDING_URL: url,
      EMBEDDING_NAME: name,
      ...(apiKey && { EMBEDDING_API_KEY: apiKey }),
    };
  }

  /** Every text that it has been sent. */
  get texts() {
    return this.requests.flatMap(({ input }) => input);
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
    const unused = this.#scripts.splice(0).filter(({ left }) => left !== Infinity);
    const problems = [...this.#violations.splice(0), ...unused.map((it) => `Unused ${it.label}.`)];
    if (problems.length > 0) throw new Error(`The scripted Embedder:\n${problems.join("\n")}`);
  }

  /** `times` counts requests, and may be Infinity. `when` picks them by their texts. */
  fails({ status, body = { error: { message: "Scripted failure" } }, ...which }) {
    return this.#script(
      `fails(${status})`,
      ({ response }) => sendJson(response, status, body),
      which,
    );
  }

  /** Answers with what `change` makes of the right answer. */
  garbles(change, which) {
    return this.#script("garbles()", ({ answer }) => answer(change), which);
  }

  hangsUp(which) {
    return this.#script("hangsUp()", ({ response }) => response.destroy(), which);
  }

  /** Keeps a request waiting until `release()`. */
  holds(which) {
    const { started, cancelled, step, play } = handDriven();
    this.#script("holds()", play, which);
    return { started, cancelled, release: () => step((reply) => reply.answer()) };
  }

  #script(label, play, { times = 1, when = () => true } = {}) {
    this.#scripts.push({ label, play, when, left: times });
    return this;
  }

  #serve(response, text) {
    const { headers, method, url: path } = response.req;
    const refuse = (status, message) => sendJson(response, status, { error: { message } });
    if (path !== "/v1/embeddings") return refuse(404, "Not Found");
    if (this.apiKey && headers.authorization !== `Bearer ${this.apiKey}`) {
      return refuse(401, `Incorrect API key provided: ${headers.authorization}`);
    }
    if (method !== "POST" || headers["content-type"] !== "application/json") {
      return this.#violate(response, "Bad request: it must be a POST of JSON.");
    }
    const { model, input } = requestSchema.parse(JSON.parse(text));
    const request = { model, input, headers };
    this.requests.push(request);
    if (model !== this.name) return refuse(404, `model "${model}" not found, try pulling it first`);
    if (input.length > this.mostTexts) {
      return refuse(
        422,
        `batch size ${input.length} > maximum allowed batch size ${this.mostTexts}`,
      );
    }
    if (input.some((it) => Buffer.byteLength(it) > this.mostBytes)) {
      return refuse(500, "input is too large to process. increase the physical batch size");
    }

    const answer = (change = (it) => it) => sendJson(response, 200, change(this.#answerTo(input)));
    const script = this.#scripts.find(({ when }) => when(input));
    if (!script) return answer();
    if (--script.left === 0) this.#scripts.splice(this.#scripts.indexOf(script), 1);
    script.play({ response, answer }, request);
  }

  /** Only `index` says which vector is whose, so they come in reverse. */
  #answerTo(input) {
    const tokens = countTokens(input.join(" "));
    const data = input.map((text, index) => ({
      object: "embedding",
      index,
      embedding: this.#vectorOf(text),
    }));
    const usage = { prompt_tokens: tokens, total_tokens: tokens };
    return { object: "list", data: data.reverse(), model: this.name, usage };
  }

  #vectorOf(text) {
    const meant = this.meanings.filter((pattern) => pattern.test(text));
    const parts = [["shared", this.shared], [text, 1], ...meant.map(({ source }) => [source, 1.2])];
    const dice = parts.map(([seed, weight]) => [seededDice(`${this.name} ${seed}`), weight]);
    return Array.from({ length: this.dimensions }, () =>
      Number(dice.reduce((sum, [draw, weight]) => sum + (draw() - 0.5) * weight, 0).toFixed(4)),
    );
  }

  #violate(response, message) {
    this.#violations.push(message);
    sendJson(response, 400, { error: { message: "The scripted Embedder refuses this." } });
  }
}
