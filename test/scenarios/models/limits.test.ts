import { expect, test } from "vitest";
import { filler } from "../../support/filler.ts";
import { midReply } from "../../support/mid-reply.ts";
import { addServer, openTable, setScene } from "../../support/table.ts";

const MIDNIGHT = Date.UTC(2026, 0, 6);
const LIFTS_AT_MIDNIGHT = `lifts <t:${MIDNIGHT / 1000}:R>`;

/** Scripts a reply for which the provider reports `usage`. */
function writesCosting(model, content, usage) {
  const choices = [{ message: { role: "assistant", content }, finish_reason: "stop" }];
  model.raw((response) => {
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ choices, usage }));
  });
}

const costing = (tokens) => ({ prompt_tokens: tokens - 10, completion_tokens: 10 });
const notes = ({ channel }) => channel.messages.filter(({ content }) => /limit/.test(content));
const usage = async ({ ana }) => (await ana.runs("/server usage")).text;

test("a round is split among its authors, a new take goes to who asked, and both are kept", async () => {
  const table = await openTable({ cast: ["Mirel"] });
  const { ana, ben, model } = table;
  const cached = { ...costing(1100), prompt_tokens_details: { cached_tokens: 1000 } };
  writesCosting(model, "Welcome.", cached);
  ana.posts("We knock.");
  await ben.says("Twice.");
  writesCosting(model, "Go away.", costing(500));
  await ben.runs("/reply regenerate");
  await table.restart();

  const text = await usage(table);
  expect(text).toContain("700 of 20,000,000 tokens");
  expect(text).toContain(`<@${ben.id}>: 600 of 8,000,000 tokens\n<@${ana.id}>: 100 of`);
});

test("a stopped call is estimated, and one that was turned away is free", async () => {
  const table = await midReply();
  await table.ana.runs("/reply stop");
  const text = await usage(table);
  expect(Number(/\n(\d+) of 20,000,000/.exec(text)[1])).toBeGreaterThan(100);

  table.model.fails({ status: 401 });
  await table.ana.says("Go on.");
  expect(await usage(table)).toBe(text);
});

test("a player over their budget is told once, and the table plays on", async () => {
  const table = await openTable({ cast: ["Mirel"], env: { PLAYER_DAILY_TOKENS: "5,000" } });
  const { ana, ben, model } = table;
  writesCosting(model, "Yes?", costing(5000));
  await ben.says("One.");
  await ben.says("Two.");
  await ben.says("Three.");
  const [note] = notes(table);
  expect(note.content).toContain(`<@${ben.id}> You have used your tokens`);
  expect(note.content).toContain(LIFTS_AT_MIDNIGHT);
  expect((await ben.runs("/reply continue")).text).toContain(LIFTS_AT_MIDNIGHT);
  expect(model.requests).toHaveLength(1);

  model.writes("All of you, then.");
  await ana.says("Four.");
  expect(table.story().at(-1)).toBe("Mirel: All of you, then.");
  expect(model.requests[1].last).toMatch(/Two\..*Three\..*Four\./s);
  await ben.says("Five.");
  expect(notes(table).map(({ id }) => id)).toEqual([note.id]);
});

test("a server's spent budget holds the round until midnight, across a restart", async () => {
  const table = await openTable({ cast: ["Mirel"], env: { SERVER_DAILY_TOKENS: "1000" } });
  const { ana, ben, model, clock } = table;
  writesCosting(model, "Yes?", costing(1000));
  await ana.says("One.");
  await ana.says("Two.");
  await ben.says("Three.");
  await table.restart();
  expect(notes(table).map(({ content }) => content)).toEqual([
    expect.stringContaining(`This server has used its tokens for today. The limit lifts`),
  ]);

  model.writes("Good morning.");
  await table.wait((MIDNIGHT - clock.now()) / 1000);
  expect(table.story().at(-1)).toBe("Mirel: Good morning.");
  expect(notes(table)).toEqual([]);
  expect(await usage(table)).toContain("2026-01-05: 1,000 tokens");
});

test("all servers share the host's budget, and the host is told once when it is spent", async () => {
  const table = await openTable({ cast: ["Mirel"], env: { HOST_DAILY_TOKENS: "1000" } });
  const { house, model, clock, logs } = table;
  const other = addServer(house);
  await house.settled();
  await setScene(other, { cast: ["Tam"] });
  for (const { ana } of [table, other]) {
    writesCosting(model, "Yes?", costing(500));
    await ana.says("One.");
  }
  const before = logs.length;
  await table.restart();

  await other.ana.says("Two.");
  expect(notes(other)[0].content).toContain("which all servers share, are used up");
  expect((await table.ana.runs("/reply continue")).text).toContain(LIFTS_AT_MIDNIGHT);
  expect(logs.slice(before).filter(({ msg }) => msg.includes("HOST_DAILY_TOKENS"))).toHaveLength(1);

  model.writes("Good morning.");
  await table.wait((MIDNIGHT - clock.now()) / 1000);
  expect(other.story().at(-1)).toBe("Tam: Good morning.");
});

test("a manager lowers a limit, cannot pass the host's, and frees a held round", async () => {
  const table = await openTable({ cast: ["Mirel"], env: { SERVER_DAILY_TOKENS: "9000" } });
  const { ana, model } = table;
  expect((await ana.runs("/server limits server-tokens:9001")).text).toContain("9,000 at most");
  await ana.runs("/server limits server-tokens:100");
  writesCosting(model, "Yes?", costing(100));
  await ana.says("One.");
  await ana.says("Two.");
  expect(notes(table)).toHaveLength(1);

  model.writes("Freed.");
  expect((await ana.runs("/server limits reset:true")).text).toContain("server-tokens: 9,000");
  expect(table.story().at(-1)).toBe("Mirel: Freed.");
});

test("the rate limit covers all that starts a call, for one player and one minute", async () => {
  const env = { PLAYER_STARTS_PER_MINUTE: "2" };
  const table = await openTable({ cast: ["Mirel"], env, judge: true });
  const { ana, ben, model } = table;
  model
    .writes("One.")
    .writes("Two.")
    .writes(`Ben's. ${filler("It ~~~~~. ", 170)}`);
  await ana.says("Hello.");
  await ana.runs("/reply regenerate");
  await ben.runs("/reply continue");
  for (const line of [
    ...["/reply regenerate", "/reply continue", "/reply replay", "/cast speak character:Mirel"],
    ...["/server test", "/recap"],
  ]) {
    expect((await ana.runs(line)).text, line).toMatch(/in one minute. The limit lifts <t:/);
  }
  await ana.says("Again.");
  expect(notes(table)).toHaveLength(1);
  expect(model.requests).toHaveLength(3);

  model.writes("At last.");
  await table.wait(60);
  expect(table.story().at(-1)).toBe("Mirel: At last.");
  expect(notes(table)).toEqual([]);
});

test("a call waits for a free place without timing out, and Stop ends the wait", async () => {
  const table = await openTable({ cast: ["Mirel"], env: { CONCURRENT_CALLS: "1" } });
  const { house, model, discord, tick } = table;
  const [patient, hasty] = [addServer(house), addServer(house)];
  await house.settled();
  for (const server of [patient, hasty]) await setScene(server, { cast: ["Tam"] });

  const reply = model.streams();
  table.ana.posts("Tell me.");
  await tick(1);
  reply.send("It began");
  await discord.until(table.lastReply);
  for (const { ana, channel } of [patient, hasty]) {
    const answer = await ana.run(channel, "/reply continue");
    expect(answer.text).toBe("The cast goes on.");
  }
  // Longer in all than a model may take to start.
  for (const word of [" at", " dusk", " in", " May."]) {
    await tick(100);
    reply.send(word);
    await discord.until(() => table.lastReply().content.includes(word));
  }
  expect((await hasty.ana.run(hasty.channel, "/reply stop")).text).toContain("Stopped.");
  expect(model.requests).toHaveLength(1);

  model.writes("Thanks for waiting.");
  reply.end();
  await table.settled();
  expect(patient.story()).toEqual(["Tam: Thanks for waiting."]);
  expect(hasty.story()).toEqual([]);
});
