import { expect, test } from "vitest";
import { erases, rowsOf } from "../../support/privacy.ts";
import { openProxyTable } from "../../support/proxies.ts";

/** Ana has added Ben and Cai, and nobody has written. */
async function openWithAdded(set = "rounds:everyone") {
  const table = await openProxyTable({ seen: false, set });
  for (const add of [table.ben, table.cai]) await table.ana.runs("/scene players", { add });
  const awaited = () => table.status().map((line) => /Waiting for (.*) to write/.exec(line)[1]);
  return { ...table, awaited };
}

test("the first round waits for those who were added, across a restart, and pings none", async () => {
  const { ana, ben, cai, discord, answered, awaited, restart } = await openWithAdded();
  await ana.says("I knock.");
  await restart();
  expect(awaited()).toEqual([`Ben and Cai`]);
  expect((await ben.runs("/help")).text).toContain("waiting for you");
  expect((await ana.runs("/help")).text).toContain(`waiting for Ben and Cai`);

  await ben.says("I wait.");
  expect(awaited()).toEqual([`Cai`]);
  expect(answered()).toEqual([]);
  await cai.says("I hide.");
  expect(answered()).toEqual(["Ana: I knock.\nBen: I wait.\nCai: I hide."]);
  await ana.says("Again.");
  expect(awaited()).toEqual(["Ben and Cai"]);

  const naming = discord.requests.filter(({ body }) => /^-# Waiting for /.test(body?.content));
  expect(naming.map(({ body }) => body.allowed_mentions.parse)).toEqual([[], [], []]);
});

test("one who stays silent is waited for in three rounds, and again once added anew", async () => {
  const { ana, ben, cai, answered, awaited, wait } = await openWithAdded();
  await ben.runs("/leave");
  for (const text of ["One.", "Two.", "Three."]) {
    await ana.says(text);
    expect(awaited()).toEqual([`Cai`]);
    await wait(600);
  }
  await ana.says("Four.");
  expect(answered()).toHaveLength(4);

  await ana.runs("/scene players", { add: cai });
  await ana.says("Five.");
  expect(awaited()).toEqual([`Cai`]);
});

test.each([
  ["passes", ({ cai }) => cai.runs("/pass")],
  ["leaves", ({ cai }) => cai.runs("/leave")],
  ["is removed", ({ ana, cai }) => ana.runs("/scene players", { remove: cai })],
  [
    "leaves the server",
    ({ guild, cai, wait }) => {
      guild.removeMember(cai);
      return wait(60);
    },
  ],
])("the round goes on when one who has never written %s", async (_, act) => {
  const table = await openWithAdded();
  await table.ana.says("One.");
  await table.ben.says("Two.");
  expect(table.answered()).toEqual([]);
  await act(table);
  expect(table.answered()).toEqual(["Ana: One.\nBen: Two."]);
});

test("erasing one who was added ends the wait, and leaves no id", async () => {
  const table = await openWithAdded();
  await table.ana.says("One.");
  await erases(table.cai);
  expect(table.awaited()).toEqual(["Ben"]);
  expect(JSON.stringify(await rowsOf(table))).not.toContain(table.cai.id);
});

test("quick rounds wait for nobody, and no round waits for a bot", async () => {
  const { ana, join, answered, awaited } = await openWithAdded("rounds:quick");
  await ana.says("One.");
  expect(answered()).toHaveLength(1);
  await ana.runs("/scene players", { add: join("Avrae", { bot: true }) });
  await ana.runs("/scene set rounds:everyone");
  await ana.says("Two.");
  expect(awaited()).toEqual([`Ben and Cai`]);
});
