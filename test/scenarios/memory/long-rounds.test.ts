import { expect, test } from "vitest";
import { estimateTokens } from "../../../src/models/tokens.ts";
import { yesNo } from "../../support/decisions.ts";
import { field } from "../../support/directing.ts";
import { filler } from "../../support/filler.ts";
import { isSummary } from "../../support/state.ts";
import { openTable } from "../../support/table.ts";

const CONTEXT = 4096;
const NAMES = ["Ana", "Ben", "Cai", "Dee", "Eve"];
const SUMMARY =
  "Ana, Ben, Cai, Dee and Eve each spoke at length by the river, and Mirel heard them out. Nothing was settled, and they all stayed on the bank to wait for the ferry.";

const longPost = (name) =>
  `${name} begins. ${"And so on. ".repeat(85)}${name} midway. ${"And so on. ".repeat(85)}${name} ends.`;
const shortenedPost = (name) =>
  new RegExp(`^${name}: ${name} begins\\. And.* \\[…\\] .*on\\. ${name} ends\\.$`, "m");

async function openLongTable(options) {
  const env = { MODEL_CONTEXT: String(CONTEXT) };
  const table = await openTable({ cast: ["Mirel"], set: "stream:final", env, ...options });
  const { ana, ben, join, model, channel } = table;
  const players = [ana, ben, ...NAMES.slice(2).map((name) => join(name))];
  model.otherwise((request) => (isSummary(request) ? SUMMARY : request.tool ? {} : "Aye."));
  return {
    ...table,
    players,
    notices: () => channel.messages.filter((it) => it.fromBot && /too long/.test(it.content)),
    async playLongRound() {
      for (const player of players) player.posts(longPost(player.name));
      await table.wait(5);
    },
  };
}

test("every call of the exchange hears every player, and the story keeps the round whole", async () => {
  const { ana, players, join, model, plans, wait, story } = await openLongTable({
    cast: ["Mirel", "Brask"],
    fragments: [
      field("trust", { field_type: "state" }),
      field("polish", { field_type: "post_processing" }),
      field("hint", { field_type: "feedback" }),
    ],
    set: "stream:final rounds:go",
    server: "feedback:true",
  });
  const first = filler("The ~~~~ went on. ", 40, 1).trim();
  plans("Mirel", "Brask").writes(first);
  for (const player of players) player.posts(longPost(player.name));
  await join("Flo").says("I only nod.");
  await ana.runs("/roll dice:1d20");
  await ana.runs("/go");
  await wait(5);

  expect(story().slice(-2)).toEqual([`Mirel: ${first}`, "Brask: Aye."]);
  const calls = model.requests.filter((request) => !isSummary(request));
  const speaker = ["writer", "editor_find_replace", "give_feedback"];
  expect(calls.map(({ tool }) => tool ?? "writer")).toEqual([
    "direct_scene",
    ...speaker,
    ...speaker,
    "update_state",
  ]);
  for (const { text, body } of calls) {
    for (const name of NAMES) expect(text).toMatch(shortenedPost(name));
    expect(text).toMatch(/^Flo: I only nod\.\n<roll>Ana rolled 1d20.*<\/roll>$/m);
    expect(estimateTokens(text) + body.max_tokens).toBeLessThan(CONTEXT);
  }
  expect(model.writerRequests[1].last).toContain(first);

  const { text } = await ana.runs("/inspect");
  expect(text).toMatch(/The round: .*4,096.*Ana, Ben, Cai, Dee and Eve were shortened/);
  const { data } = (await ana.runs("/scene export")).message.files[0];
  for (const name of NAMES) expect(data.toString()).toContain(longPost(name));
});

test("older history and the Editor's room go first, and then a round may fit whole", async () => {
  const { ana, ben, model, wait, notices } = await openLongTable({
    fragments: [field("polish", { field_type: "post_processing" })],
  });
  await ana.says(`Earlier. ${"I walk. ".repeat(200)}`);
  for (const player of [ana, ben]) player.posts(longPost(player.name));
  await wait(5);
  const { text } = model.writerRequests.findLast((request) => !isSummary(request));
  expect(text.match(/midway/g)).toHaveLength(2);
  expect(text).not.toContain("Earlier. I walk.");
  expect(notices()).toEqual([]);
});

test("the owner is told by one quiet line, which goes when rounds have long been short", async () => {
  const { ana, notices, playLongRound, restart } = await openLongTable();
  await playLongRound();
  const [notice] = notices();
  expect(notice.content).toMatch(new RegExp(`^-# <@${ana.id}> .*/inspect.*Write less`));

  await ana.says("A short one.");
  await restart();
  await playLongRound();
  for (let round = 1; round <= 10; round++) await ana.says(`Step ${round}.`);
  expect(notices().map(({ id }) => id)).toEqual([notice.id]);
  await ana.says("The last step.");
  expect(notices()).toEqual([]);
});

test("a round that went unanswered shares the room with a far longer one", async () => {
  const { ana, ben, model, wait, lastReply } = await openLongTable();
  model.fails({ status: 401 });
  await ana.says(longPost("Ana"));
  for (let count = 0; count < 9; count++) ben.posts(longPost("Ben"));
  await wait(5);
  expect(lastReply().content).toBe("Aye.");
  const { last } = model.writerRequests.findLast((request) => !isSummary(request));
  expect(last).toContain(`Ana: ${longPost("Ana")}`);
  expect(last.match(new RegExp(shortenedPost("Ben"), "gm"))).toHaveLength(9);
});

test("a round is shortened if the server finds it too long, without saying by how much", async () => {
  const { model, playLongRound, lastReply, notices } = await openLongTable({ env: {} });
  const body = { error: { code: "context_length_exceeded", message: "maximum context length" } };
  model.fails({ status: 400, body });
  await playLongRound();
  expect(lastReply().content).toBe("Aye.");
  for (const name of NAMES) expect(model.requests[1].last).toMatch(shortenedPost(name));
  expect(notices()).toHaveLength(1);
});

test("the Judge is sent a round whole, or not at all if that is over its limit", async () => {
  const { ana, players, judge, wait, playLongRound } = await openLongTable({
    judge: true,
    fragments: [yesNo("heard")],
  });
  judge.answers(() => [0.9, 0.1]);
  await playLongRound();
  for (const name of NAMES) expect(judge.requests[0].situation).toContain(longPost(name));

  for (const player of [...players, ...players]) player.posts(longPost(player.name));
  await wait(5);
  expect(judge.requests).toHaveLength(1);
  expect((await ana.runs("/inspect")).text).toMatch(/limit is 16,384.*oversized_input/);
});
