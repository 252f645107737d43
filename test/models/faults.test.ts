import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { clockWaits } from "../support/clock-waits.ts";
import { connect, delta, events, never, request, says, sse, stop, wire } from "./setup.ts";

const error = (message, more) => ({ error: { message, ...more } });

describe("naming the fault", () => {
  test.each([
    [400, error("Too long.", { code: "context_length_exceeded" }), "overflow"],
    [
      400,
      { object: "error", message: "'max_tokens' is over the maximum context length" },
      "overflow",
    ],
    [400, [error("The input token count exceeds the maximum.")], "overflow"],
    [400, { error: "tokens to keep is greater than the context length" }, "overflow"],
    [
      400,
      error("Provider returned error", { metadata: { raw: "prompt is too long" } }),
      "overflow",
    ],
    [500, error("the request exceeds the available context size"), "overflow"],
    [413, "<html>Too large</html>", "overflow"],
    [401, "", "unauthorized"],
    [403, error("Forbidden"), "unauthorized"],
    [400, [error("API key not valid.")], "unauthorized"],
    [400, [error("Please pass a valid API key")], "unauthorized"],
    [400, [error("Missing Authorization header.")], "unauthorized"],
    [400, { error: "This model's maximum prompt length is 8192" }, "overflow"],
    [404, error("No endpoints found matching your data policy"), "filtered"],
    [400, error("Bad call.", { failed_generation: "She flagged down a cart." }), "rejected"],
    [200, events(delta({}, "content_filter: PROHIBITED_CONTENT")), "filtered"],
    [429, error("Request too large for this model on tokens per min"), "overflow"],
    [402, error("Pay up."), "no_credit"],
    [429, error("Over quota.", { code: "insufficient_quota" }), "no_credit"],
    [403, error("Your input was flagged by moderation."), "filtered"],
    [404, error('model "x" not found, try pulling it first'), "unknown_model"],
    [400, error("x/y is not a valid model ID"), "unknown_model"],
    [404, "404 page not found", "unreachable"],
    [308, "", "unreachable"],
    [501, "", "server_error"],
    [422, { message: { detail: [{ msg: "Bad", input: "prompt is too long" }] } }, "rejected"],
    [200, error("Lost.", { code: 402 }), "no_credit"],
    [200, "<!doctype html><title>Log in</title>", "bad_response"],
    [200, { status: "ok" }, "bad_response"],
    [200, "OK", "bad_response"],
    [200, events(delta({}, "content_filter")), "filtered"],
  ])("%i %j is %s, and is not retried", async (status, body, fault) => {
    const { model, write } = await connect();
    model.fails({ status, body });
    await expect(write({ tools: [] })).rejects.toMatchObject({ name: "ModelError", fault });
  });

  test("a wrong key, name or address each has its own sentence", async () => {
    const messageOf = async (options) =>
      (await (await connect(options)).write().catch((error) => error)).message;

    expect(await messageOf({ server: { apiKey: "a" }, endpoint: { apiKey: "b" } })).toBe(
      "The model's server wants a valid API key with access to it (HTTP 401).",
    );
    expect(await messageOf({ endpoint: { apiKey: "sk-…" } })).toBe(
      "The model's API key holds a character that no key has.",
    );
    expect(await messageOf({ endpoint: { name: "other" } })).toBe(
      "The model's server has no model of that name (HTTP 404).",
    );
    expect(await messageOf({ endpoint: { url: "not a url" } })).toBe(
      "The model's address is not a valid http or https URL.",
    );
  });

  test("a server that is down", async () => {
    const { model, write, waits } = await connect();
    await model.close();
    await expect(write()).rejects.toThrow("Nothing is listening at the model's address.");
    expect(waits).toHaveLength(2);
  });

  test("the provider's words are nowhere on the error", async () => {
    const { model, write } = await connect();
    model.fails({ status: 401, body: error("Bad key sk-secret") });
    const thrown = await write().catch((error) => error);
    expect(thrown.fault).toBe("unauthorized");
    expect(inspect(thrown, { showHidden: true, depth: 9 })).not.toContain("sk-secret");
  });
});

describe("retries", () => {
  test.each([
    [0, [1000, 2000]],
    [0.5, [750, 1500]],
  ])("back off with a draw of %d, then give up", async (draw, expected) => {
    const { model, write, waits } = await connect({ random: () => draw });
    model.fails({ status: 503, times: 3 });
    await expect(write()).rejects.toMatchObject({ fault: "server_error", status: 503 });
    expect(waits).toEqual(expected);
  });

  test.each([
    [{ "retry-after": "7" }, [7000]],
    [{ "retry-after": "7", "retry-after-ms": "250" }, [250]],
    [{ "retry-after": "Mon, 05 Jan 2026 19:30:20 GMT" }, [20_000]],
    [{ "retry-after": "soon" }, [1000]],
    [{ "retry-after": "0" }, []],
  ])("follow %j", async (headers, expected) => {
    const { model, write, waits } = await connect();
    model.fails({ status: 429, headers }).writes("Tea?");
    expect((await write()).text).toBe("Tea?");
    expect(waits).toEqual(expected);
  });

  test("do not wait for more than a minute", async () => {
    const { model, write } = await connect();
    model.fails({ status: 429, headers: { "retry-after": "61" } });
    await expect(write()).rejects.toMatchObject({ fault: "rate_limited" });
  });

  const breaks = [
    ["an error chunk", events(error("Lost.", { code: 502 })), "server_error"],
    ["an error beside choices", events({ ...says("x"), error: "Lost." }), "server_error"],
    ["an error finish", events(delta({}, "error"), "[DONE]"), "server_error"],
    ["an error event", "event: error\ndata: overloaded\n\n", "server_error"],
    ["an error field", 'error: {"code":500}\n\n', "server_error"],
    ["an early end", "", "unreachable"],
    ["half a chunk", 'data: {"choices":[{"del', "unreachable"],
  ];

  test.each(breaks)("follow %s while nothing has been shown", async (_, ending) => {
    const { model, write } = await connect();
    model.raw(wire(events(says("<think>Hm")) + ending)).writes("Tea?");
    expect((await write()).text).toBe("Tea?");
  });

  test.each(breaks)("do not follow %s after text", async (_, ending, fault) => {
    const { model, write } = await connect();
    model.raw(wire(events(says("Tea")) + ending));
    await expect(write()).rejects.toMatchObject({ fault });
  });
});

describe("fields that an endpoint refuses", () => {
  const extra = (field) => ({
    detail: [{ loc: ["body", field], msg: "Extra inputs are not permitted" }],
  });

  test("are dropped or renamed, and remembered", async () => {
    const { model, write } = await connect();
    model
      .fails({ status: 422, body: extra("stream_options") })
      .fails({
        status: 400,
        body: error("'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
      })
      .writes("One.")
      .writes("Two.");
    await write();
    await write();

    const { messages, tools, ...rest } = model.requests[3].body;
    expect(rest).toEqual({
      model: model.name,
      tool_choice: "none",
      stream: true,
      max_completion_tokens: 200,
    });
  });

  test("a cap that is too large is left out only once", async () => {
    const { model, write } = await connect();
    model.fails({ status: 400, body: error("max_tokens must be at most 100") });
    model.writes("One.").writes("Two.");
    await write();
    await write({ maxTokens: 50 });

    const caps = model.requests.map(({ body }) => body.max_tokens ?? body.max_completion_tokens);
    expect(caps).toEqual([200, undefined, 50]);
  });

  test("a cap is known by any of its names", async () => {
    const { model, write } = await connect();
    model
      .fails({ status: 400, body: error("Unsupported parameter: 'max_tokens'") })
      .fails({ status: 400, body: error("Could not finish: try a higher max_tokens.") })
      .writes("Tea?");
    expect((await write({ tools: [] })).text).toBe("Tea?");
    expect(model.requests[2].body).not.toHaveProperty("max_completion_tokens");
  });

  test("a field is kept when leaving it out did not help", async () => {
    const { model, write } = await connect();
    model.fails({ status: 400, body: error("Could not open a stream."), times: 2 }).writes("Tea?");
    await expect(write({ tools: [] })).rejects.toMatchObject({ fault: "rejected" });
    await write();
    expect(model.requests.map(({ body }) => body.stream)).toEqual([true, undefined, true]);
  });

  test("a model that may not stream answers whole", async () => {
    const { model, write } = await connect();
    model.fails({ status: 400, body: error("You may not stream this model.") }).writes("Some tea?");
    expect((await write()).events).toMatchObject([{ text: "Some tea?" }, { type: "done" }]);
  });

  test("a complaint that outlives its field ends the request", async () => {
    const { model, write } = await connect();
    model.fails({ status: 422, body: extra("stream_options"), times: 2 });
    await expect(write({ tools: [] })).rejects.toMatchObject({ fault: "rejected" });
  });
});

describe("limits", () => {
  async function midReply(options, signal = never) {
    const table = await connect(options);
    const reply = table.model.streams();
    const stream = table.client.write(request, signal);
    reply.send("Tea");
    await stream.next();
    return { ...table, reply, stream };
  }

  test("the first token may take five minutes, and no longer", async () => {
    const { model, write, clock } = await connect();
    const reply = model.streams();
    const written = write();
    await reply.started;
    expect(clock.waiting).toEqual([300_000]);
    clock.advance(300_000);

    await expect(written).rejects.toThrow("The model did not start to answer within 5 minutes.");
    await reply.cancelled;
    expect(clock.waiting).toEqual([]);
  });

  test("silence mid-answer times out, but a slow reader does not", async () => {
    const { clock, reply, stream } = await midReply();
    clock.advance(400_000);
    reply.send("?");
    expect((await stream.next()).value.text).toBe("?");

    const next = stream.next();
    await clockWaits(clock, 120_000);
    clock.advance(120_000);
    await expect(next).rejects.toThrow("The model fell silent mid-answer for 2 minutes.");
    await reply.cancelled;
  });

  test("an answer that never ends times out", async () => {
    const { clock, stream } = await midReply();
    clock.advance(900_000);
    await expect(stream.next()).rejects.toThrow("did not finish its answer within 15 minutes");
  });

  test("a finished answer stands when its counts never come", async () => {
    const { model, write, clock } = await connect();
    model.raw((response) => response.write(events(says("Tea?"), stop)));
    const written = write();
    await clockWaits(clock, 5_000);
    clock.advance(5_000);
    expect(await written).toMatchObject({ text: "Tea?", usage: {} });
  });

  test("an answer over the size limit fails", async () => {
    const { model, write } = await connect({ maxBytes: 1000 });
    model.raw(sse(says("a".repeat(1000))));
    await expect(write()).rejects.toThrow("far more than any answer needs");
  });

  test("a dropped connection fails the reply", async () => {
    const { reply, stream } = await midReply();
    reply.breakOff();
    await expect(stream.next()).rejects.toThrow("broke off mid-answer");
  });

  test("leaving the loop cancels the request", async () => {
    const { reply, stream, clock } = await midReply();
    await stream.return();
    await reply.cancelled;
    expect(clock.waiting).toEqual([]);
  });

  describe("an abort", () => {
    const reason = new Error("Stop");

    test("beforehand sends nothing", async () => {
      const { model, write, call } = await connect();
      await expect(write({}, AbortSignal.abort(reason))).rejects.toBe(reason);
      await expect(call("direct_scene", AbortSignal.abort(reason))).rejects.toBe(reason);
      expect(model.requests).toEqual([]);
    });

    test("cancels a reply, text already received included", async () => {
      const stopper = new AbortController();
      const { reply, stream } = await midReply({}, stopper.signal);
      reply.send("?");
      stopper.abort(reason);
      await reply.cancelled;
      await expect(stream.next()).rejects.toBe(reason);
    });

    test("cancels a tool call", async () => {
      const stopper = new AbortController();
      const { model, call } = await connect();
      const held = model.holds("direct_scene");
      const answer = call("direct_scene", stopper.signal);
      await held.started;
      stopper.abort(reason);
      await expect(answer).rejects.toBe(reason);
      await held.cancelled;
    });

    test("ends the wait for a retry", async () => {
      const stopper = new AbortController();
      const { model, write, clock } = await connect({ skipWaits: false });
      model.fails({ status: 503 });
      const written = write({}, stopper.signal);
      await clockWaits(clock, 1000);
      stopper.abort(reason);
      await expect(written).rejects.toBe(reason);
      expect(clock.waiting).toEqual([]);
    });
  });
});
