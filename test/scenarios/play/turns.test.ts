import { expect, test } from "vitest";
import { openProxyTable, PLURALKIT, TUPPERBOX } from "../../support/proxies.ts";

const HOUR = 3600;

/** Ana, Ben and Cai have played one round, and now take turns. */
async function takingTurns(set = "rounds:everyone") {
  const table = await openProxyTable({ seen: false });
  const { ana, ben, cai, status, answered, wait } = table;
  for (const player of [ana, ben, cai]) player.posts("Here.");
  await wait(5);
  await ana.runs(`/scene set ${set}`);
  return {
    ...table,
    answered: () => answered().slice(1),
    awaited: () => status().map((line) => /Waiting for (.*) to write/.exec(line)[1]),
  };
}

test("everyone: one quiet line says who is awaited, until all have written or passed", async () => {
  const { ana, ben, cai, channel, answered, awaited } = await takingTurns();
  expect(awaited()).toEqual([]);
  await ana.says("I knock.");
  const line = channel.messages.at(-1);
  expect(awaited()).toEqual(["Ben and Cai"]);
  expect(line.flags & 4096).toBe(4096);

  await ben.says("// thinking");
  await ben.runs("/roll dice:1d1+1");
  expect(awaited()).toEqual(["Ben and Cai"]);
  await ben.says("I wait.");
  expect(line.content).toContain("Waiting for Cai to");
  expect(answered()).toEqual([]);

  expect((await cai.runs("/pass")).message.ephemeral).toBe(true);
  expect(answered()).toEqual([expect.stringMatching(/^Ana: I knock\.\n.*\nBen: I wait\.$/)]);
  expect(awaited()).toEqual([]);

  await ana.says("Again.");
  expect(awaited()).toEqual(["Ben and Cai"]);
});

test("a pass counts ahead of the round, and passes alone ask for nothing", async () => {
  const { ana, ben, cai, answered, wait } = await takingTurns();
  for (const player of [ana, ben, cai]) await player.runs("/pass");
  await wait(48 * HOUR);
  expect(answered()).toEqual([]);
  await cai.says("Fine, I go.");
  expect(answered()).toEqual(["Cai: Fine, I go."]);
});

test("someone who leaves blocks nobody, and is back when they write", async () => {
  const { ana, ben, cai, answered, awaited, restart } = await takingTurns();
  await ana.says("One.");
  await ben.says("Two.");
  await cai.runs("/leave");
  expect(answered()).toEqual(["Ana: One.\nBen: Two."]);

  await restart();
  await ana.says("Three.");
  expect(awaited()).toEqual(["Ben"]);
  await cai.says("Back.");
  await ben.says("Four.");
  await ana.says("Five.");
  expect(awaited()).toEqual(["Ben and Cai"]);
});

test("the owner removes a player, who can then neither write, pass, call nor stall", async () => {
  const { ana, ben, cai, channel, answered, wait } = await takingTurns();
  expect((await ben.runs("/scene players", { remove: cai })).text).toContain("Only the scene's");
  expect((await ana.runs("/scene players", { remove: ana })).text).toContain("/leave");
  await ana.says("One.");
  await ben.says("Two.");
  await ana.runs("/scene players", { remove: cai });
  expect(answered()).toEqual(["Ana: One.\nBen: Two."]);

  await cai.says("But!");
  ana.posts("Three.");
  for (const line of ["/go", "/pass"]) expect((await cai.runs(line)).text).toContain("watching");
  ben.posts("Four.");
  cai.type(channel);
  await wait(3);
  expect(answered()[1]).toBe("Ana: Three.\nBen: Four.");
});

test("someone who has never written may pass, whisper and call, until the table is closed", async () => {
  const { ana, ben, join, answered } = await takingTurns();
  const dee = join("Dee");
  const whisper = "/whisper character:Mirel text:Psst.";
  expect((await dee.runs("/pass")).text).toBe("You pass the next round.");
  expect((await dee.runs(whisper)).text).toContain("will know it");
  await ben.says("One.");
  expect((await dee.runs("/pass")).text).toBe("You pass this round.");
  await dee.runs("/go");
  expect(answered()).toEqual([expect.stringContaining("One.")]);

  await ana.runs("/scene players closed:true");
  for (const line of ["/pass", "/go", whisper]) {
    expect((await dee.runs(line)).text).toMatch(/closed to newcomers.*ask its owner/);
  }
});

test("a closed table keeps its players, and spectators out until they are invited", async () => {
  const { ana, ben, join, answered } = await takingTurns("rounds:quick");
  const dee = join("Dee");
  await ana.runs("/scene players closed:true");
  await dee.says("Boo!");
  await ben.says("One.");
  await ana.runs("/scene players", { add: dee });
  await dee.says("Two.");
  expect(answered()).toEqual(["Ben: One.", "Dee: Two."]);
});

test("the time limit runs from the first message, over hours and restarts", async () => {
  const table = await takingTurns("rounds:everyone time-limit:720");
  const { ana, ben, clock, channel, answered, awaited, status, restart, wait } = table;
  const limit = clock.now() / 1000 + 12 * HOUR;
  ana.posts("One.");
  await wait(5 * HOUR);
  const line = channel.messages.at(-1);
  await ben.runs("/pass");
  await restart();
  ana.posts("Two.");
  await wait(7 * HOUR - 1);
  expect(awaited()).toEqual(["Cai"]);
  expect(status()).toEqual([line.content]);
  expect(line.content).toContain(`<t:${limit}:R>`);
  expect(answered()).toEqual([]);

  await wait(1);
  expect(answered()).toEqual(["Ana: One.\nAna: Two."]);
  expect(status()).toEqual([]);
});

test("a limit that ran out while Troupe was down closes the round when it is back", async () => {
  const { ana, house, clock, answered, settled } = await takingTurns(
    "rounds:everyone time-limit:60",
  );
  await ana.says("One.");
  await house.troupe.stop();
  clock.advance(2 * HOUR * 1000);
  house.discord.advance(10_000);
  await house.start();
  await settled();
  expect(answered()).toEqual(["Ana: One."]);
});

test("someone silent for three rounds is no longer awaited", async () => {
  const { ana, ben, answered, wait } = await takingTurns("rounds:everyone time-limit:1");
  for (const seconds of [60, 60, 60, 3]) {
    const before = answered().length;
    ana.posts("On.");
    ben.posts("And on.");
    await wait(seconds - 1);
    expect(answered()).toHaveLength(before);
    await wait(1);
    expect(answered()).toHaveLength(before + 1);
  }
});

test("typing holds a round that everyone has written in, even hours after it opened", async () => {
  const table = await takingTurns("rounds:everyone time-limit:720");
  const { ana, ben, cai, channel, answered, wait } = table;
  ana.posts("One.");
  ben.posts("Two.");
  await wait(HOUR);
  cai.posts("Three.");
  await wait(1);
  cai.type(channel);
  await wait(9);
  expect(answered()).toEqual([]);
  await cai.says("Four.");
  expect(answered()).toEqual(["Ana: One.\nBen: Two.\nCai: Three.\nCai: Four."]);
});

test("the last pass, however late, does not cut off someone who is typing", async () => {
  const table = await takingTurns("rounds:everyone time-limit:720");
  const { ana, ben, cai, channel, answered, wait } = table;
  ana.posts("One.");
  ben.posts("Two.");
  await wait(HOUR);
  ana.type(channel);
  await wait(1);
  await cai.runs("/pass");
  await ana.says("Three.");
  expect(answered()).toEqual(["Ana: One.\nBen: Two.\nAna: Three."]);
});

test("once everyone has written, steady talk holds the round for 45 seconds at most", async () => {
  const { ana, ben, cai, answered, wait } = await takingTurns("rounds:everyone time-limit:720");
  ben.posts("Two.");
  cai.posts("Three.");
  for (let second = 0; second < 48; second += 2) {
    expect(answered()).toEqual([]);
    ana.posts("And another thing.");
    await wait(2);
  }
  expect(answered()).toHaveLength(1);
});

test("a proxied player is awaited by the proxy's name, and passes as themselves", async () => {
  const { ana, ben, cai, proxy, copy, answered, awaited, wait } = await takingTurns();
  proxy(PLURALKIT, cai, "Kit", "One.");
  copy(TUPPERBOX, "Nobody's", "Two.");
  await wait(5);
  expect(awaited()).toEqual(["Ana and Ben"]);
  await ana.runs("/go");

  await ana.says("Three.");
  await ben.runs("/pass");
  expect(awaited()).toEqual(["Kit"]);
  await cai.runs("/pass");
  expect(answered()).toEqual(["Kit: One.\nNobody's: Two.", "Ana: Three."]);
});

test("go: nothing is answered until someone calls, however long and across a restart", async () => {
  const { ana, ben, cai, answered, status, restart, wait } = await takingTurns("rounds:go");
  expect((await ben.runs("/go")).text).toContain("Nobody has written");
  expect((await ben.runs("/pass")).text).toContain("no need to pass");
  for (const player of [ana, ben, cai]) player.posts("Ready.");
  await wait(200 * HOUR);
  await restart();
  expect(answered()).toEqual([]);
  expect(status()).toEqual([expect.stringContaining("`/go`")]);

  await cai.runs("/go");
  expect(status()).toEqual([]);
  await ana.says("Next.");
  expect(answered()).toEqual(["Ana: Ready.\nBen: Ready.\nCai: Ready."]);
});

test("/go waits for a copy that is on its way", async () => {
  const { ana, cai, copy, answered, wait } = await openProxyTable({ set: "rounds:go" });
  const original = cai.posts("k> I bow.");
  await wait(0.1);
  await ana.runs("/go");
  original.remove();
  await wait(0.5);
  copy(PLURALKIT, "Kit", "I bow.");
  await wait(2);
  expect(answered()).toEqual(["Kit: I bow."]);
});

test("/go is spent when all that it called for is deleted", async () => {
  const { ana, cai, answered, wait } = await openProxyTable({ set: "rounds:go" });
  const regretted = cai.posts("I spit.");
  await wait(0.1);
  await ana.runs("/go");
  regretted.remove();
  await wait(60);
  await cai.says("I bow.");
  expect(answered()).toEqual([]);
});

test("the status line goes with a pause, a change of mode, or the round's last message", async () => {
  const { ana, answered, awaited, wait } = await takingTurns();
  (await ana.says("Oops.")).remove();
  await wait(1);
  expect(awaited()).toEqual([]);

  await ana.says("One.");
  await ana.runs("/scene pause");
  expect(awaited()).toEqual([]);
  await ana.runs("/scene resume");
  expect(awaited()).toEqual(["Ben and Cai"]);
  await ana.runs("/scene set rounds:quick");
  expect(awaited()).toEqual([]);
  expect(answered()).toEqual(["Ana: One."]);
});
