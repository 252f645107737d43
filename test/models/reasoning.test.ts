import { expect, test } from "vitest";
import { openTable } from "../support/table.ts";
import { connect, delta, never, request, says, sse } from "./setup.ts";

const cut = delta({}, "length");
const thinks = sse(delta({ reasoning: "Let me think." }), cut);
const asked = (model) => model.requests.map(({ body }) => [body.reasoning_effort, body.max_tokens]);

test.each([
  ["in a field", thinks],
  ["between tags", sse(says("<think>Let me think."), cut)],
  ["out of sight", sse(cut)],
])("a model that only reasons %s is asked not to, from then on", async (_, reasons) => {
  const { model, write } = await connect();
  model.raw(reasons).writes("One.").writes("Two.");
  expect((await write()).text).toBe("One.");
  await write();
  expect(asked(model)).toEqual([
    [undefined, 200],
    ["none", 4296],
    // The room goes once an answer has shown that the switch works.
    ["none", 200],
  ]);
});

test("one that cannot stop is turned down and given room, in a tool call too", async () => {
  const { model, call } = await connect();
  const tool = "direct_scene";
  model
    .raw(thinks, { tool })
    .fails({ tool, status: 400, body: { error: "Reasoning is mandatory." } })
    .calls(tool, { moods: ["calm"] });
  expect((await call()).arguments).toEqual({ moods: ["calm"] });
  expect(asked(model).at(-1)).toEqual(["low", 4296]);
});

test("where reasoning is switched off from the start, a refusal of that costs no paid request", async () => {
  const { model, client, write } = await connect({ skipWaits: false });
  model.routes["GET /api/ps"] = { models: [{ name: model.name, context_length: 32768 }] };
  await client.learn(never);
  model.fails({ status: 400, body: { error: "Reasoning is mandatory." } }).writes("One.");
  await write();
  expect(asked(model)).toEqual([
    ["none", 200],
    ["low", 4296],
  ]);
});

const spent = (completion_tokens, more) => ({ usage: { completion_tokens, ...more } });

test.each([
  ["a stop sequence or a full context", [says("Well,"), cut, spent(2)], undefined],
  ["the same without counts", [says("Well,"), cut], undefined],
  ["a full answer", [says("word ".repeat(200)), cut, spent(200)], undefined],
  ["a cap spent on a few words", [says("Well,"), cut, spent(200)], "none"],
  [
    "reasoning before a long answer",
    [delta({ reasoning: "Hm." }), says("word ".repeat(60)), cut],
    "none",
  ],
  [
    "reasoning that is only counted",
    [
      says("word ".repeat(60)),
      cut,
      spent(200, { completion_tokens_details: { reasoning_tokens: 140 } }),
    ],
    "none",
  ],
])(
  "a length finish after %s is told from reasoning, or taken for it",
  async (_, chunks, effort) => {
    const { model, write } = await connect();
    model.raw(sse(...chunks)).writes("Two.");
    expect((await write()).cutShort).toBe(true);
    await write();
    expect(asked(model)[1]).toEqual([effort, effort ? 4296 : 200]);
  },
);

test("the room for reasoning is kept free in the context", async () => {
  const { model, client, write } = await connect({ context: 8192 });
  model.raw(thinks).raw(thinks).writes("One.");
  await write();
  expect(asked(model).at(-1)).toEqual(["low", 200 + 2048]);
  expect(client.capacityFor("scene-1").context).toBe(8192 - 2048);
});

test("the first reply after a start shows no reasoning whose opening tag was left out", async () => {
  const { ana, model, house, restart, channel, discord, tick, settled, lastReply } =
    await openTable({ cast: ["Mirel"] });
  house.checksModel = false;
  await restart();
  const reply = model.streams();
  ana.posts("Where is the key?");
  await settled();
  await tick(5);
  await reply.started;
  const seen = discord.requests.length;
  reply.send("She hides the key in her boot. I should not say so.");
  await tick(3);
  reply.send('</think>"No key here."');
  reply.end();
  await settled();
  expect(lastReply().content).toBe('"No key here."');
  expect(channel.messages.at(-1)).toBe(lastReply());
  expect(JSON.stringify(discord.requests.slice(seen).map(({ body }) => body))).not.toContain(
    "boot",
  );
});

test("text is held back until one whole answer has shown that it is story", async () => {
  const { model, write } = await connect({ greeted: false });
  model.writes("One two.").writes("Three four.");
  expect((await write()).events.map(({ text }) => text)).toEqual(["One two.", undefined]);
  expect((await write()).events.map(({ text }) => text)).toEqual(["Three", " four.", undefined]);
});

test("a whole answer shows that even if its reader stops at the text", async () => {
  const { model, client, write } = await connect({ greeted: false });
  model.writes("One two.").writes("Three four.");
  for await (const _ of client.write(request, never)) break;
  expect((await write()).events.map(({ text }) => text)).toEqual(["Three", " four.", undefined]);
});

test("when nothing helps, the table is told the cause", async () => {
  const { ana, model, channel } = await openTable({ cast: ["Mirel"] });
  model.raw(thinks).raw(thinks).raw(thinks);
  await ana.says("Hello?");
  expect(channel.messages.at(-1).content).toContain("used up its answer on reasoning");
});

test("a model that takes no effort at all keeps its whole context", async () => {
  const { model, client, write } = await connect({ context: 8192 });
  const body = { error: "Thinking is not enabled for this model." };
  model.raw(thinks).fails({ status: 400, body, times: 2 }).writes("One.");
  await write();
  expect(client.capacityFor("scene-1").context).toBe(8192);
});

test("one stray closing tag does not end streaming for good", async () => {
  const { model, write } = await connect();
  model.writes("Hm.</thought> She nods.").writes("One two.").writes("Three four.");
  await write();
  await write();
  expect((await write()).events.map(({ text }) => text)).toEqual(["Three", " four.", undefined]);
});
