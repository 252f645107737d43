import { describe, expect, test } from "vitest";
import { seededDice } from "../../../src/story/dice.ts";
import { clockWaits } from "../../support/clock-waits.ts";
import { sendJson } from "../../support/model/reply.ts";
import { countTokens } from "../../support/model/request.ts";
import { asLlamaCpp, asOllama, LOADING } from "../../support/model/servers.ts";
import { isSummary, summaryFor } from "../../support/state.ts";
import { addServer, openTable, setScene } from "../../support/table.ts";

const WORDS = "rope lamp tide gull reed mist oar bell coin salt wharf net heron rain".split(" ");

function prose(seed, words) {
  const draw = seededDice(String(seed));
  const word = () => WORDS[Math.floor(draw() * WORDS.length)];
  return `${Array.from({ length: words }, word).join(" ")}.`;
}

const sizeOf = ({ text, body }) => countTokens(text + JSON.stringify(body.tools ?? ""));

const openRoomy = (options) =>
  openTable({ cast: ["Mirel"], env: { MODEL_CONTEXT: "16k" }, ...options });

/** Plays rounds of about 500 tokens on a server that does `tooLong` with a prompt over 4,096. */
async function play(table, tooLong, rounds = 14) {
  const { ana, model, channel } = table;
  const over = [];
  model.otherwise((request, reply) => {
    if (sizeOf(request) > 4096) {
      over.push(request);
      return tooLong(reply) ?? reply;
    }
    return isSummary(request) ? summaryFor(request) : prose(model.requests.length, 200);
  });
  for (let round = 0; round < rounds; round++) await ana.says(prose(`round ${round}`, 200));
  const replies = channel.messages.filter(({ name }) => name === "Mirel");
  return { over, replies: replies.map(({ content }) => content) };
}

const refusing = (error) => (reply) => void sendJson(reply.response, 400, { error });

describe("a server with less context than MODEL_CONTEXT", () => {
  test("Ollama is asked its size, and is never sent more", async () => {
    const table = await openRoomy();
    asOllama(table.model);
    await table.restart();
    const { over, replies } = await play(table, () => "Cut.");
    expect(over).toEqual([]);
    expect(replies).toHaveLength(14);
    for (const request of table.model.requests) {
      expect(sizeOf(request) + request.body.max_tokens).toBeLessThanOrEqual(4096);
    }
    const { requests } = table.model;
    const last = requests.findLastIndex((it) => !isSummary(it));
    const chapter = requests.slice(0, last).findLast(isSummary);
    expect(requests[last].system).toContain(summaryFor(chapter));
  });

  test("a size that a refusal states is used from then on", async () => {
    const error = { message: "the request exceeds the available context size", n_ctx: 4096 };
    const { over, replies } = await play(await openRoomy(), refusing(error));
    expect(over).toHaveLength(1);
    expect(replies).toHaveLength(14);
  });

  test("a refusal in unknown words gets a trim, which the Inspector tells of", async () => {
    const table = await openRoomy();
    const { over, replies } = await play(table, refusing({ message: "Nope." }), 8);
    expect(over).toHaveLength(1);
    expect(replies).toHaveLength(8);
    expect((await table.ana.runs("/inspect")).text).toMatch(/messages had to leave the prompt/);
  });

  test("an answer to a prompt that was cut in silence is not kept", async () => {
    const table = await openRoomy();
    const cutting = ({ response }) => {
      const choices = [{ message: { content: "Who are you?" }, finish_reason: "stop" }];
      sendJson(response, 200, { choices, usage: { prompt_tokens: 2600 } });
    };
    const { over, replies } = await play(table, cutting);
    expect(over).toHaveLength(1);
    expect(replies).toHaveLength(14);
    expect(replies).not.toContain("Who are you?");
  });

  test("sheets that cannot fit name the size and the setting", async () => {
    const table = await openTable({ cast: [{ name: "Mirel", description: prose(1, 2500) }] });
    asLlamaCpp(table.model, { context: 4096 });
    await table.restart();
    await table.ana.says("Hello?");
    expect(table.channel.messages.at(-1).content).toMatch(/4,096 tokens.*MODEL\\?_CONTEXT/);
  });

  test("one post that is longer than all the room is answered from its start and end", async () => {
    const { ana, model, lastReply } = await openTable({
      cast: [{ name: "Mirel", description: prose("sheet", 300) }],
      env: { MODEL_CONTEXT: "2048" },
    });
    model.writes("Slow down.");
    await ana.says(`${"Я долго шёл по реке. ".repeat(90)}Где паром?`);
    expect(lastReply().content).toBe("Slow down.");
    expect(model.requests[0].story).toMatch(/^Ana: Я долго.* \[…\] .*Где паром\?/);
  });
});

test("a summary has room for its words in any language", async () => {
  const { ana, model } = await openTable({ cast: ["Mirel"], env: { MODEL_CONTEXT: "32k" } });
  model.otherwise(() => "Aye.");
  for (const words of ["One.", "Two.", "Three."]) await ana.says(words);
  await ana.runs("/scene compress");
  const { last, body } = model.requests.find(isSummary);
  const words = Number(/at most (\d+) words/i.exec(last)[1]);
  expect(words).toBeLessThanOrEqual(400);
  // A word takes up to 3.6 tokens.
  expect(body.max_tokens).toBeGreaterThan(400 * 3.6);
});

test.each([
  ["copies a reply", prose("reply", 60), "copied a reply"],
  ["is a line in character", "Mirel: Who goes there?", "line instead of a summary"],
  ["loops", "They talked of the river. ".repeat(60), "fell into a loop"],
])("a summary that %s does not take the story's place", async (_, summary, cause) => {
  const { ana, model } = await openTable({ cast: ["Mirel"] });
  model.writes(prose("reply", 60)).writes("Aye.").writes("No.").writes(summary).writes("So.");
  for (const words of ["The key is in the well.", "Two.", "Three."]) await ana.says(words);
  expect((await ana.runs("/scene compress")).text).toContain(cause);
  await ana.says("Four.");
  expect(model.requests.at(-1).text).toContain("The key is in the well.");
});

test("in a small context, a second speaker still reads the round", async () => {
  const { ana, model, plans } = await openTable({
    cast: [{ name: "Mirel", first_mes: prose("greeting", 500) }, "Brask"],
    server: "length-guard:true word-limit:2000",
    env: { MODEL_CONTEXT: "4096" },
  });
  plans("Mirel", "Brask")
    .writes(prose("reply", 900))
    .writes("Aye.")
    .otherwise(() => "They met.");
  await ana.says("The key is in the well.");
  const brask = model.requests.find(({ last }) => last.includes("write Brask's reply"));
  expect(brask.text).not.toContain(prose("greeting", 80).slice(0, -1));
  expect(brask.text).toContain("The key is in the well.");
});

const signIn = (channel, words) => channel.messages.find(({ content }) => content.includes(words));

test("a server that is loading is waited for, where the table can see it", async () => {
  const { ana, model, channel, clock, discord, tick, settled, lastReply } = await openTable({
    cast: ["Mirel"],
  });
  model.routes["GET /props"] = (response) => sendJson(response, 503, LOADING);
  clock.advance(3_600_000);
  ana.posts("Hello?");
  await settled();
  await tick(3);
  await clockWaits(clock, 2000);
  await tick(5);
  await discord.until(() => signIn(channel, "still loading"));
  await clockWaits(clock, 2000);
  expect(signIn(channel, "still loading").controls.map(({ label }) => label)).toEqual(["Stop"]);

  asLlamaCpp(model);
  model.writes("At last.");
  await tick(2);
  await settled();
  expect(lastReply().content).toBe("At last.");
  expect(signIn(channel, "still loading")).toBeUndefined();
});

test("scenes take turns on one slot, and the wait is not held against the model", async () => {
  const table = await openTable({ cast: ["Mirel"], env: { MODEL_TIMEOUT: "100" } });
  const { house, model, tick, settled } = table;
  const other = addServer(house);
  await setScene(other, { cast: ["Brask"] });
  asLlamaCpp(model, { slots: 1 });
  await table.restart();
  const [first, second] = [model.streams(), model.streams()];

  table.ana.posts("Hello?");
  await settled();
  await tick(0.5);
  other.ana.posts("And here?");
  await settled();
  await tick(0.5);
  await first.started;
  await tick(0.5);
  await clockWaits(table.clock, 5000);
  await tick(5);
  await table.discord.until(() => signIn(other.channel, "other scenes"));
  await tick(75);
  expect(model.requests).toHaveLength(1);

  first.send("One.");
  first.end();
  await second.started;
  await tick(80);
  second.send("Two.");
  second.end();
  await settled();
  expect([table.lastReply().content, other.lastReply().content]).toEqual(["One.", "Two."]);
});

test("after a copied reply, llama.cpp is asked for its sampler against copying", async () => {
  const greeting = prose("greeting", 40);
  const { ana, model, restart } = await openTable({
    cast: [{ name: "Mirel", first_mes: greeting }],
  });
  asLlamaCpp(model);
  await restart();
  model.writes(greeting).writes("Something new.");
  await ana.says("Hello?");
  expect(model.requests.map(({ body }) => body.dry_multiplier)).toEqual([undefined, 0.8]);
});
