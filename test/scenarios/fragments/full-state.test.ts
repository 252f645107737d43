import { expect, test } from "vitest";
import { field } from "../../support/directing.ts";
import { jsonFile } from "../../support/lore.ts";
import { openTable } from "../../support/table.ts";

const LISTS = ["clues", "debts", "plans"];
const list = (id, more) => field(id, { field_type: "state", state_mode: "entries", ...more });
const longEntry = (id, n) => `${id} number ${n}: `.padEnd(796, "and so on ").concat("END.");

async function withFullLists(context, more) {
  const table = await openTable({
    cast: ["Mirel"],
    fragments: LISTS.map((id) => list(id, more)),
    env: { MODEL_CONTEXT: String(context) },
  });
  for (const fragment of LISTS) {
    for (let n = 1; n <= 12; n++) {
      await table.ana.runs("/state add", { fragment, text: longEntry(fragment, n) });
    }
  }
  return table;
}

test.each([
  [8192, "after_reply"],
  [4096, "after_reply"],
  [8192, "before_writer"],
])("three full lists in %i tokens stall nothing, and can be retired %s", async (context, when) => {
  const { ana, model, lastReply } = await withFullLists(context, { state_update: when });
  model.otherwise(({ tool }) => (tool ? { retire: ["e1"] } : "Aye."));
  await ana.says("Well?");

  expect(lastReply().content).toBe("Aye.");
  const shown = model.writerRequests[0].notes.match(/^- \w+ number \d+: .*…$/gm);
  expect(shown).toHaveLength(when === "after_reply" ? 36 : 33);
  for (const { text, body } of model.requests) {
    expect(text.length / 3.5 + body.max_tokens).toBeLessThan(context);
  }
  expect((await ana.runs("/inspect")).text).toMatch(/State: There is too much.*`shortened`/);

  const { data } = (await ana.runs("/scene export")).message.files[0];
  for (const id of LISTS) expect(data.toString()).toContain(longEntry(id, 12));
  await ana.says("And?");
  expect(model.requests.at(-1).last).not.toMatch(/number 1:/);
});

test("nor do they beside long personas and much lore", async () => {
  const { ana, join, model, wait, lastReply } = await withFullLists(8192);
  const entry = (uid) => [uid, { uid, constant: true, content: `${uid} ${"Fog. ".repeat(200)}` }];
  const entries = Object.fromEntries([0, 1, 2, 3, 4, 5, 6, 7].map(entry));
  await ana.runs("/lore import", { file: jsonFile({ name: "Fens", entries }) });
  await ana.runs("/lore attach book:Fens");
  const players = ["Cai", "Dee", "Eve"].map((name) => join(name));
  for (const { name, runs } of players) {
    await runs("/persona set", { name, description: "Tall and grim. ".repeat(130) });
  }
  model.otherwise(({ tool }) => (tool ? {} : "Aye."));
  for (const player of players) player.posts("Hello.");
  await wait(5);
  expect(lastReply().content).toBe("Aye.");
  expect(model.writerRequests[0].notes).toContain("Fog. Fog.");
});

test("state that fits is shown whole", async () => {
  const { ana, model } = await withFullLists(32_768);
  model.otherwise(({ tool }) => (tool ? {} : "Aye."));
  await ana.says("Well?");
  expect(model.requests.map(({ last }) => last.match(/END\./g).length)).toEqual([36, 36]);
  expect((await ana.runs("/inspect")).text).not.toContain("shortened");
});

test("many long personas are shortened too, and the owner is told", async () => {
  const { ana, join, model, wait, lastReply } = await openTable({ cast: ["Mirel"] });
  const players = Array.from({ length: 14 }, (_, n) => join(`Player${n}`));
  for (const { name, runs } of players) {
    await runs("/persona set", { name, description: "Tall and grim. ".repeat(130) });
  }
  model.writes("Aye.");
  for (const player of players) player.posts("Hello.");
  await wait(5);
  expect(lastReply().content).toBe("Aye.");
  expect(model.requests[0].notes.match(/described as: Tall.*…/g)).toHaveLength(14);
  expect((await ana.runs("/inspect")).text).toMatch(/Personas: .*`shortened`/);
});

test("what cannot be made to fit is named for what it is", async () => {
  const { ana, model, channel } = await openTable({
    cast: ["Mirel"],
    env: { MODEL_CONTEXT: "2048" },
  });
  await ana.runs("/scene set", { premise: "Дождь идёт. ".repeat(330) });
  await ana.says("Well?");
  expect(model.requests).toEqual([]);
  expect(channel.messages.at(-1).content).toContain(
    "The premise and the latest message do not fit",
  );
});

test("an update reads the round too, and is never invited to wipe a value", async () => {
  const fragments = [list("pack", { scope: "player" }), field("place", { field_type: "state" })];
  const { ana, model } = await openTable({ cast: ["Mirel"], fragments });
  model.writes("Aye.").calls("update_state", {});
  await ana.says("I carry a rope.");
  const [{ system, text }] = model.requestsFor("update_state");
  expect(system).toContain("what players declared of their own characters");
  expect(text).toContain("Ana: I carry a rope.");
  expect(text).not.toMatch(/"none"/);
});

test("no call is made for state that is kept for each player, while there is none", async () => {
  const fragments = ["after_reply", "before_writer"].map((state_update) =>
    list(state_update, { scope: "player", state_update }),
  );
  const { ana, model } = await openTable({ cast: ["Mirel"], fragments });
  model.writes("Anyone there?");
  await ana.runs("/cast speak character:Mirel");
  expect(model.requests.map(({ tool }) => tool)).toEqual([undefined]);
});
