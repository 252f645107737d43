import { once } from "node:events";
import { createServer } from "node:http";
import { json as readJson } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Reply, sendJson } from "../../test/support/model/reply.ts";
import { readRequest } from "../../test/support/model/request.ts";
import { kindOf } from "../../test/trial/calls.ts";
import { Slot, toJson } from "../cache/slot.ts";
import { Prose } from "../support/prose.ts";

const MODEL = "stand-in";
const REPLY_TOKENS = 300;
/** Room enough that nothing is summarised or trimmed. */
const CONTEXT = 32_768;
/** A reply pauses after this many characters, until they show or `SHOWING_MS` have passed. */
const OPENING = 200;
const SHOWING_MS = 5000;

/** The longest value that a schema allows, but for a plan, which has only these `speakers`. */
function longest(schema, writing, key) {
  const { speakers, prose, most } = writing;
  if (key === "speaking_plan") {
    const turnOf = (speaker) => ({ ...longest(schema.items, writing), speaker });
    return speakers.slice(0, schema.maxItems).map(turnOf);
  }
  if (schema.enum) return schema.enum.toSorted((a, b) => b.length - a.length)[0];
  if (schema.type === "object") {
    const entries = Object.entries(schema.properties);
    return Object.fromEntries(entries.map(([key, part]) => [key, longest(part, writing, key)]));
  }
  if (schema.type === "array") {
    return Array.from({ length: schema.maxItems ?? most }, () => longest(schema.items, writing));
  }
  const length = schema.maxLength ?? most * 4;
  let text = "";
  while (text.length < length) text += `${prose.cue()} `;
  return text.slice(0, length);
}

/**
 * A scripted model behind a simulated llama.cpp, which reports its cache's counts as the real one
 * does. With `savesPrompts` it runs as by default, and otherwise as with `-np 1 --cache-ram 0`.
 */
export async function startScriptedServer({ savesPrompts }) {
  const slot = new Slot({ savesPrompts });
  const prose = new Prose("first words");
  const faults = [];
  let round = {};

  function answerTo(kind, { body, last }) {
    // The one token of a warming request is drawn but never read.
    if (kind === "warming") return "";
    if (kind === "check") return "Hello.";
    if (kind === "tool") {
      const writing = { speakers: round.speakers, prose, most: body.max_tokens };
      return toJson(longest(body.response_format.json_schema.schema, writing));
    }
    if (kind !== "writer") throw new Error(`A ${kind} call was not expected.`);
    // A model copies the history, where each of Troupe's replies starts with a name.
    const speaker = /Now write (\w+)'s reply/.exec(last)?.[1];
    return `${speaker ? `${speaker}: ` : ""}${prose.of(REPLY_TOKENS, { paragraphs: true })}`;
  }

  async function complete(body, response) {
    const [kind, request] = [kindOf({ body }), readRequest(body)];
    const answer = answerTo(kind, request);
    const reply = new Reply(request, response, slot.serve(request, answer));
    if (kind === "warming") return reply.write("The", "length");
    if (kind !== "writer") return reply.write(answer);
    // Were a reply whole at once, the calls that follow it would race its first words.
    reply.send(answer.slice(0, OPENING));
    await Promise.race([round.shown, sleep(SHOWING_MS, undefined, { ref: false })]);
    reply.send(answer.slice(OPENING));
    reply.end();
  }

  const routes = {
    "/v1/models": { data: [{ id: MODEL }] },
    "/props": {
      default_generation_settings: { n_ctx: CONTEXT },
      total_slots: savesPrompts ? 4 : 1,
      chat_template_caps: { supports_tools: true },
    },
  };
  const server = createServer(async (incoming, response) => {
    response.setHeader("server", "llama.cpp");
    const { url } = incoming;
    if (url !== "/v1/chat/completions") {
      return sendJson(response, routes[url] ? 200 : 404, routes[url] ?? { error: { code: 404 } });
    }
    try {
      await complete(await readJson(incoming), response);
    } catch (error) {
      if (incoming.complete) faults.push(error);
      sendJson(response, 400, { error: { message: error.message } });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    model: MODEL,
    variables: { MODEL_CONTEXT: String(CONTEXT) },
    /** Takes the next round's `speakers`, and `shown`, which resolves at its first words. */
    expect(next) {
      round = next;
    },
    /** Throws if a request could not be answered. */
    close() {
      server.close().closeAllConnections();
      if (faults.length > 0) throw faults[0];
    },
  };
}
