import { countTokens } from "./request.ts";

export function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

export const words = (text) => text.match(/\s*\S+|\s+$/g) ?? [];

/** One completion on its way out, streamed or whole as the request asked. */
export class Reply {
  #request;
  #prompt;
  #message = { role: "assistant", content: "" };
  response;
  brokenOff = false;
  #logprobs;

  constructor(request, response, prompt) {
    this.#request = request;
    this.#prompt = prompt;
    this.response = response;
  }

  send(text) {
    this.#message.content += text;
    this.#delta({ content: text });
  }

  /** Answers with a tool's arguments, in the form that the request asked for. */
  call(args) {
    const json = typeof args === "string" ? args : JSON.stringify(args);
    const { body, tool } = this.#request;
    if (body.response_format || !body.tools) return this.write(json);
    const call = { id: "call_1", type: "function" };
    this.#message.tool_calls = [{ ...call, function: { name: tool, arguments: json } }];
    const half = Math.floor(json.length / 2);
    this.#delta({ tool_calls: [{ index: 0, ...call, function: { name: tool, arguments: "" } }] });
    for (const piece of [json.slice(0, half), json.slice(half)]) {
      this.#delta({ tool_calls: [{ index: 0, function: { arguments: piece } }] });
    }
    this.end("tool_calls");
  }

  /** Writes the first token of each `{ token: chance }`, and gives them all as its logprobs. */
  weigh(...places) {
    const content = places.map((chances) => {
      const top = Object.entries(chances).map(([token, p]) => ({ token, logprob: Math.log(p) }));
      return { ...top[0], top_logprobs: top };
    });
    this.#logprobs = { content };
    this.write(content.map(({ token }) => token).join(""));
    return this;
  }

  write(text, finish = "stop") {
    for (const word of words(text)) this.send(word);
    this.end(finish);
  }

  end(finish = "stop") {
    const { body } = this.#request;
    const message = this.#message;
    const written = message.content + (message.tool_calls?.[0].function.arguments ?? "");
    const usage = {
      prompt_tokens: this.#prompt.prompt,
      completion_tokens: countTokens(written),
      prompt_tokens_details: { cached_tokens: this.#prompt.cached },
    };
    if (!body.stream) {
      const choices = [{ index: 0, message, logprobs: this.#logprobs, finish_reason: finish }];
      return sendJson(this.response, 200, { object: "chat.completion", choices, usage });
    }
    this.#delta({}, finish);
    if (body.stream_options?.include_usage) this.#event({ choices: [], usage });
    this.response.end("data: [DONE]\n\n");
  }

  /** Drops the connection, after what was sent so far has left. */
  breakOff() {
    this.brokenOff = true;
    this.response.socket?.end();
  }

  #delta(delta, finish = null) {
    if (this.#request.body.stream) {
      this.#event({ choices: [{ index: 0, delta, finish_reason: finish }] });
    }
  }

  #event(chunk) {
    if (!this.response.headersSent) {
      this.response.writeHead(200, { "content-type": "text/event-stream" });
    }
    const event = { object: "chat.completion.chunk", ...chunk };
    this.response.write(`data: ${JSON.stringify(event)}\n\n`);
  }
}

function deferred() {
  let resolve;
  const promise = new Promise((done) => {
    resolve = done;
  });
  return { promise, resolve };
}

/** A reply that a test drives. Steps taken before its request arrives are played then. */
export function handDriven() {
  const started = deferred();
  const cancelled = deferred();
  const early = [];
  let live;
  return {
    started: started.promise,
    cancelled: cancelled.promise,
    step: (action) => void (live ? action(live) : early.push(action)),
    play(reply, request) {
      live = reply;
      const { response } = reply;
      response.once("close", () => {
        if (!response.writableEnded && !reply.brokenOff) cancelled.resolve();
      });
      for (const action of early) action(reply);
      started.resolve(request);
    },
  };
}
