import { describe, expect, test } from "vitest";
import { readWhole } from "../../src/models/chat/read-whole.ts";
import { connect, delta, events, never, request, says, sse, stop, wire } from "./setup.ts";

describe("the Writer's request", () => {
  test("sends every tool, forbids them, and streams the prose", async () => {
    const { model, write, clock } = await connect({
      server: { apiKey: "sk-1" },
      endpoint: { apiKey: " sk-1\n" },
      greeted: true,
    });
    model.writes("Mind the third stair.");

    const { events } = await write();

    expect(events.map(({ text, type }) => text ?? type)).toEqual([
      "Mind",
      " the",
      " third",
      " stair.",
      "done",
    ]);
    expect(model.requests[0].body).toEqual({
      model: model.name,
      messages: [...request.prefix, ...request.tail],
      tools: request.tools.map((tool) => ({ type: "function", function: tool })),
      tool_choice: "none",
      stream: true,
      stream_options: { include_usage: true },
      max_tokens: 200,
    });
    expect(clock.waiting).toEqual([]);
  });

  test("shares its prefix with a tool call", async () => {
    const { model, write, call } = await connect();
    model.calls("direct_scene", { moods: [] }).writes("Yes.");

    expect((await call()).usage.cached).toBe(0);
    const { usage } = await write();

    expect(usage.prompt - usage.cached).toBeLessThanOrEqual(1);
  });

  test("names no tools when there are none", async () => {
    const { model, write } = await connect();
    model.writes("Yes", { cutShort: true });

    expect(await write({ tools: [] })).toMatchObject({ text: "Yes", cutShort: true });
    expect(Object.keys(model.requests[0].body).join()).not.toContain("tool");
  });
});

describe("answers on the wire", () => {
  const whole = { choices: [{ message: { content: "Tea?" }, finish_reason: "stop" }] };
  const thinking = { type: "thinking", thinking: [{ type: "text", text: "Hm." }] };

  test.each([
    ["CRLF and comments", `: WAIT\n\n${events(says("Tea?"), "[DONE]")}`.replaceAll("\n", "\r\n")],
    [
      "data over two lines",
      'data: {"choices":\ndata: [{"delta":{"content":"Tea?"}}]}\n\ndata: [DONE]',
    ],
    ["a finish reason and no [DONE]", events(says("Tea?"), stop)],
    ["no blank line at the end", events(says("Tea?"), stop).trimEnd()],
    ["an unknown finish reason", events(delta({ content: "Tea?" }, "eos"))],
    ["pings and nulls", events("ping", "null", { error: null }, says(null), says("Tea?"), stop)],
    ["text after [DONE]", events(says("Tea?"), "[DONE]", says("No."))],
    ["plain JSON", `\n \n${JSON.stringify(whole, null, 2)}`],
    ["reasoning_content", events(delta({ reasoning_content: "Hm." }), says("Tea?"), stop)],
    ["reasoning", events(delta({ reasoning: "Hm.", content: "" }), says("Tea?"), stop)],
    [
      "reasoning_details",
      events(delta({ reasoning_details: [{ text: "Hm." }] }), says("Tea?"), stop),
    ],
    ["thinking parts", events(says([thinking, { type: "text", text: "Tea?" }]), stop)],
    ["split think tags", events(says("<th"), says("ink>Hm.</"), says("think>\n\nTea?"), stop)],
    ["a missing opener", events(says("Hm."), says("</think>Tea?"), stop)],
  ])("reads %s", async (_, body) => {
    const { model, write } = await connect();
    model.raw(wire(body));
    expect((await write()).text).toBe("Tea?");
  });

  test("joins a character that is split between packets", async () => {
    const { model, client } = await connect();
    const bytes = Buffer.from(events(says("Tea"), says("🍵"), stop));
    const cut = bytes.indexOf("🍵") + 2;
    let open;
    model.raw((response) => {
      open = response;
      response.write(bytes.subarray(0, cut));
    });

    const stream = client.write(request, never);
    expect((await stream.next()).value.text).toBe("Tea");
    open.end(bytes.subarray(cut));
    expect((await stream.next()).value.text).toBe("🍵");
    await stream.return();
  });

  test.each([
    [{ usage: { prompt_tokens: 9, completion_tokens: 2 } }, { prompt: 9, completion: 2 }],
    [{ usage: { prompt_tokens_details: { cached_tokens: 0 } } }, { cached: 0 }],
    [{ usage: { prompt_cache_hit_tokens: 7, prompt_tokens_details: null } }, { cached: 7 }],
    [{ timings: { cache_n: 5 } }, { cached: 5 }],
    [{ usage: { prompt_tokens: "many" } }, {}],
  ])("takes counts from %j", async (chunk, usage) => {
    const { model, write } = await connect();
    model.raw(sse(says("Tea?"), chunk, { ...stop, usage: null }));
    expect((await write()).usage).toStrictEqual(usage);
  });
});

describe("a Writer and tools", () => {
  const stray = delta({ tool_calls: [{ index: 0, function: { name: "direct_scene" } }] });
  const sentTools = (model) => model.requests.map(({ body }) => "tools" in body);

  test.each([
    ["as a call", stray],
    ["as text", says('<tool_call>{"name"')],
  ])("a tool called %s is taken back, and the reply written without tools", async (_, call) => {
    const { model, write } = await connect();
    model
      .raw(sse(says("Let me see."), call, stop))
      .writes("Tea?")
      .writes("More?");

    expect((await write()).events).toMatchObject([
      { text: "Let me see." },
      { type: "discard" },
      { text: "Tea?" },
      { type: "done" },
    ]);
    await write();
    expect(sentTools(model)).toEqual([true, false, true]);
  });

  test("a model that keeps calling tools is no longer shown them", async () => {
    const { model, write } = await connect();
    model.raw(sse(stray)).writes("One.").raw(sse(stray)).writes("Two.").writes("Three.");

    for (const text of ["One.", "Two.", "Three."]) expect((await write()).text).toBe(text);
    expect(sentTools(model)).toEqual([true, false, true, false, false]);
  });

  test("it is shown them again after a pause, which grows while it keeps calling them", async () => {
    const { model, write } = await connect();
    const writes = async (strays, replies) => {
      for (let n = 0; n < replies; n++) {
        if (n < strays) model.raw(sse(stray));
        model.writes("Tea?");
        await write();
      }
      const sent = sentTools(model).map(Number).join("");
      model.requests.length = 0;
      return sent;
    };

    expect(await writes(2, 6)).toBe("10100000");
    expect(await writes(1, 11)).toBe("100000000011");
    expect(await writes(2, 7)).toBe("101000001");
  });

  test("a call even without tools ends the reply, and is reported", async () => {
    const { model, write } = await connect();
    model.raw(sse(stray)).raw(sse(stray));
    expect((await write()).events).toMatchObject([{ type: "done", calledTool: true }]);
  });

  test("it fails an answer that is of use only whole, such as a summary", async () => {
    const { model, client } = await connect({ greeted: true });
    model.writes("They crossed, and <tool_call>");
    const whole = readWhole(client, { ...request, tools: [] }, never);
    await expect(whole).rejects.toMatchObject({ fault: "bad_response" });
  });

  test.each([
    [400, "library/gemma does not support tools"],
    [404, "No endpoints found that support tool use."],
    [500, "tools param requires --jinja flag"],
    [422, "tool_choice: unexpected value"],
    [400, "Request contains an invalid argument."],
  ])("tools refused with %i %j are left out from then on", async (status, message) => {
    const { model, write } = await connect();
    model
      .fails({ status, body: { error: { message } } })
      .writes("One.")
      .writes("Two.");

    expect((await write()).text).toBe("One.");
    await write();
    expect(sentTools(model)).toEqual([true, false, false]);
  });

  test("a vague rejection does not cost the tools once they have been accepted", async () => {
    const { model, write } = await connect();
    model.writes("One.").fails({ status: 400 }).writes("Two.");

    await write();
    await expect(write()).rejects.toMatchObject({ fault: "rejected" });
    await write();
    expect(sentTools(model)).toEqual([true, true, true]);
  });
});
