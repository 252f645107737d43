import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { seededDice } from "../../src/story/dice.ts";
import { wireAnswer } from "../../test/support/judge/answer.ts";
import { evenOdds } from "../../test/support/judge/index.ts";
import { readRequest as readQuestions } from "../../test/support/judge/request.ts";
import { Reply, sendJson, words } from "../../test/support/model/reply.ts";
import { readRequest } from "../../test/support/model/request.ts";
import { isSummary, summaryFor } from "../../test/support/model/summary.ts";
import { Prose, REPLY } from "./prose.ts";

export const READING_MS = 1000;

const dice = seededDice("vectors");

export const randomVector = () => Array.from({ length: 384 }, () => dice() - 0.5);

function judge(text, response) {
  const { ids, questions } = readQuestions(text);
  const answers = questions.map((question, place) => [
    ids[place],
    wireAnswer(question, evenOdds(question), 0),
  ]);
  sendJson(response, 200, { answers: Object.fromEntries(answers) });
}

/** Word by word at an even pace, after a pause in which the bot will want to show typing. */
async function trickle(reply, text, ms) {
  await sleep(READING_MS);
  const all = words(text);
  const started = performance.now();
  for (const [index, word] of all.entries()) {
    await sleep(started + (ms * index) / (all.length - 1) - performance.now());
    reply.send(word);
  }
  reply.end();
}

/**
 * A chat model and a Judge that keep and check nothing, so that they add little to a time.
 * Without `streamMs`, a reply comes at once and in one piece.
 */
export async function startModels({
  streamMs = 0,
  wrote = () => {},
  prose = new Prose("replies"),
} = {}) {
  const calls = {};
  const promptSizes = [];
  const count = (name) => (calls[name] = (calls[name] ?? 0) + 1);

  async function complete(text, response) {
    const body = JSON.parse(text);
    const request = readRequest({ ...body, messages: body.messages.slice(-1) });
    const reply = new Reply(request, response, { prompt: text.length >> 2, cached: 0 });
    const number = count(request.tool ?? (isSummary(request) ? "summary" : "writer"));
    if (request.tool === "direct_scene") {
      return reply.call({ speaking_plan: [{ speaker: "Mirel", cue: "Answer them." }] });
    }
    if (request.tool) return reply.call({ trust: `Wary, for the ${number}th time.` });

    const written = isSummary(request)
      ? summaryFor(request)
      : `${prose.of(REPLY, { paragraphs: true })} Bell ${number} rang.`;
    promptSizes.push(text.length);
    if (!isSummary(request)) wrote(request, written);
    if (streamMs > 0) return trickle(reply, written, streamMs);
    reply.send(written);
    reply.end();
  }

  const server = createServer(async (incoming, response) => {
    const text = await readText(incoming);
    if (incoming.method === "GET") return sendJson(response, 200, { data: [{ id: "stand-in" }] });
    if (incoming.url.endsWith("/chat/completions")) return complete(text, response);
    if (incoming.url.endsWith("/embeddings")) {
      const data = JSON.parse(text).input.map((_, index) => ({ index, embedding: randomVector() }));
      return sendJson(response, 200, { data });
    }
    count("judge");
    judge(text, response);
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    /** How often each tool, the Writer and the Judge have been asked, and a summary asked for. */
    calls,
    /** The characters in each request for prose. */
    promptSizes,
    env: {
      MODEL_URL: `${origin}/v1`,
      MODEL_NAME: "stand-in",
      JUDGE_URL: origin,
      JUDGE_NAME: "stand-in",
    },
    close: () => void server.close().closeAllConnections(),
  };
}
