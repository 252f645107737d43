import { expect, test } from "vitest";
import { EACH, openCompany, SHOWN } from "../../support/company.ts";
import { erases, jsonIn, onDisk, sql } from "../../support/privacy.ts";
import { PLURALKIT, postCopy, proxy, TUPPERBOX } from "../../support/proxies.ts";
import { compresses, value } from "../../support/state.ts";

const HEALTH = value("health", { ...EACH, ...SHOWN });

async function openParty(options) {
  const table = await openCompany([HEALTH], options);
  const { ana, round, model, reads } = table;
  return {
    ...table,
    /** Ana plays on alone. */
    async silence(rounds = 4) {
      for (let n = 0; n < rounds; n++) await round({ ana: `Step ${n}.` });
    },
    /** Whose state the last update could change, in the order asked. */
    asked: () =>
      [
        ...model
          .requestsFor("update_state")
          .at(-1)
          .last.matchAll(/^(.+) now: /gm),
      ].map(([, name]) => name),
    shown: async () => /\*\*The party\*\*\n(.*)/.exec(await reads(ana, "/scene show"))?.[1],
    board: () => table.signs().find((text) => /Health|board/.test(text)),
  };
}

test("someone unconscious for ten rounds, a summary and a restart can be healed", async () => {
  const table = await openParty();
  const { ana, ben, round, records, silence, told, board, model, restart, shown, reads } = table;
  await ben.runs("/persona set name:Ash description:A smuggler.");
  records({ health: [{ player: "Ash", value: "Unconscious" }] });
  await round({ ben: "I charge." });
  await silence(9);
  model.writes("Ash fell, and Ana walked on alone.");
  await compresses(ana);
  await restart();

  records({ health: [{ player: "Ash", value: "Awake" }] });
  await round({ ana: "I pour the potion." });
  expect(JSON.stringify(model.writerRequests.at(-1).messages)).not.toContain("I charge.");
  expect(told()).toMatch(/Ash.*A smuggler.*Ash.*Unconscious/s);
  expect(board()).toContain("**Health (Ash)**: Awake");
  expect(await shown()).toBe("Ash and Ana");
  expect(await reads(ana, "/scene players")).toMatch(/Playing now.*Ana.*silent lately.*Ash/s);
});

test("the party's order does not follow who writes, nor a change of persona", async () => {
  const { ben, round, asked, silence, told } = await openParty();
  await round({ cy: "One.", ben: "Two." });
  await silence();
  await round({ ben: "Three.", cy: "Four." });
  expect(asked()).toEqual(["Cy", "Ben", "Ana"]);
  await ben.runs("/persona set name:Ash description:A smuggler.");
  await silence();
  expect(asked()).toEqual(["Cy", "Ash", "Ana"]);
  expect(told()).toContain("A smuggler.");
});

test.each([
  ["/leave", ({ ben }) => ben.runs("/leave")],
  ["being removed", ({ ana, ben }) => ana.runs("/scene players", { remove: ben })],
  ["being dismissed", ({ ana }) => ana.runs("/scene players dismiss:ben")],
  ["leaving the server", ({ guild, ben, wait }) => wait(600).then(() => guild.removeMember(ben))],
])("%s takes a silent player out of the prompt and off the board", async (_, goes) => {
  const table = await openParty();
  const { ana, cy, round, records, silence, asked, told, board, reads } = table;
  records({ health: [{ player: "Ben", value: "Poisoned" }] });
  await round({ ben: "I drink." });
  await silence();
  expect(asked()).toEqual(["Ben", "Ana"]);
  await goes(table);
  await silence(1);
  expect(asked()).toEqual(["Ana"]);
  expect([told(), board(), await reads(cy, "/state show")].join()).not.toContain("Poisoned");
  expect(await reads(ana, "/state show")).toMatch(/\(Ben\)\*\* · Not in the party\nPoisoned/);
});

test("whoever comes back finds their state, and closing the table keeps the silent", async () => {
  const { ana, ben, round, records, silence, told, board, asked } = await openParty();
  records({ health: [{ player: "Ben", value: "Poisoned" }] });
  await round({ ben: "I drink." });
  await ben.runs("/leave");
  await silence();
  await round({ ben: "I am back." });
  expect(told()).toContain("Poisoned");
  expect(board()).toContain("Poisoned");
  await silence();
  await ana.runs("/scene players closed:true");
  await round({ cy: "Me too.", ana: "On." });
  expect(asked()).toEqual(["Ben", "Ana"]);
});

test("those who are added are in the party before they write, and choose who they are", async () => {
  const { ana, ben, cy, channel, round, asked, told, wait, shown } = await openParty();
  ben.nick = "Benedict";
  for (const add of [cy, ben, ben]) await ana.runs("/scene players", { add });
  expect(await shown()).toBe("Cy and Benedict");
  await ben.runs("/persona set name:Ash description:A smuggler.");
  await ana.runs("/state set fragment:health text:Seasick player:Ash");
  await round({ ana: "Begin." });
  expect(told()).toMatch(/A smuggler.*Seasick/s);
  expect(asked()).toEqual(["Cy", "Ash", "Ana"]);

  proxy(channel, TUPPERBOX, cy, "Wren", "Here.");
  await wait(5);
  expect(asked()).toEqual(["Wren", "Ash", "Ana"]);
});

test("each proxied character stays, until dismissed, and nobody takes a silent one's name", async () => {
  const { ana, ben, cy, channel, wait, round, silence, asked } = await openParty();
  // The first original is answered before its copy comes.
  const original = ben.posts("w> Hello.");
  await wait(1.5);
  postCopy(channel, PLURALKIT, "Wren", "Hello.");
  original.remove();
  await wait(5);
  proxy(channel, PLURALKIT, ben, "Moss", "And me.");
  await wait(5);
  expect((await ana.runs("/scene players dismiss:Moss")).text).toContain("last 3 rounds");
  await silence();
  await cy.runs("/persona set name:Wren");
  await round({ cy: "I am Wren." });
  expect(asked()).toEqual(["Wren", "Moss", "Ana", "Wren (player)"]);

  expect(await ana.completes("/scene players dismiss:")).toEqual(["Wren", "Moss"]);
  await ana.runs("/scene players dismiss:Moss");
  await silence(1);
  expect(asked()).toEqual(["Wren", "Ana", "Wren (player)"]);
});

test("a first line that is deleted puts nobody in the party", async () => {
  const { ben, silence, asked } = await openParty();
  await silence();
  ben.delete(await ben.says("Wrong channel."));
  await silence();
  expect(asked()).toEqual(["Ana"]);
});

test("of sixty who wrote once, a prompt keeps the acting, the added and the latest", async () => {
  const table = await openParty({ env: { MODEL_CONTEXT: "4096" } });
  const { ana, ben, join, wait, discord, asked, reads, round, shown } = table;
  await ana.runs("/scene players", { add: ben });
  const crowd = Array.from({ length: 60 }, (_, n) => join(`Guest${n}`));
  const names = (from, to) => crowd.slice(from, to).map(({ name }) => name);
  for (let n = 0; n < 60; n += 15) {
    for (const guest of crowd.slice(n, n + 15)) guest.posts("Hi.");
    await wait(5);
    discord.advance(5000);
  }
  expect(asked()).toEqual(names(45, 60));

  await crowd[59].says("Still here.");
  await table.silence(2);
  await crowd[0].says("Me again.");
  await round({ ana: "Well met." });
  expect(asked()).toEqual(["Ben", "Guest0", ...names(45, 53), "Guest59", "Ana"]);
  expect(await reads(ana, "/inspect")).toMatch(/The party: .*50 players.*Guest53.*`left_out`/);
  expect(await shown()).toContain("Guest30");
});

test("Discord is asked about a few silent members in a round, and not again soon", async () => {
  const { join, wait, discord, silence } = await openParty();
  const lookUps = () => discord.requests.filter(({ path }) => path.includes("/members/")).length;
  const before = lookUps();
  for (let n = 0; n < 7; n++) join(`Guest${n}`).posts("Hi.");
  await wait(5);
  const counts = [];
  for (let n = 0; n < 6; n++) counts.push(await silence(1).then(() => lookUps() - before));
  expect(counts).toEqual([0, 0, 0, 5, 7, 7]);
});

test("a scene from an earlier release finds its party in its latest messages, and keeps it", async () => {
  const table = await openParty();
  const { ben, house, round, silence, asked, told, shown } = table;
  await ben.runs("/persona set name:Ash description:A smuggler.");
  await round({ ben: "One." });
  await silence();
  await house.troupe.stop();
  await sql(
    table,
    "UPDATE keyv SET value = json_remove(value, '$.value.data.players', '$.value.data.party') WHERE key LIKE 'keyv:scene/%'",
  );
  await house.start();
  expect(await shown()).toBe("Ash and Ana");
  await silence(2);
  expect(asked()).toEqual(["Ash", "Ana"]);
  expect(told()).toContain("A smuggler.");
});

test("a checkpoint keeps the party", async () => {
  const { ana, round, silence, asked } = await openParty();
  await round({ ben: "One." });
  await silence();
  await ana.runs("/scene checkpoint title:Saved");
  await ana.presses((await ana.runs("/scene end")).message, "End the scene");
  await ana.runs("/scene open scene:Saved");
  await silence(1);
  expect(asked()).toEqual(["Ben", "Ana"]);
});

test("someone who was only added is exported and erased, with their state", async () => {
  const table = await openParty();
  const { ana, join, shown } = table;
  const zed = join("Zorvath");
  await ana.runs("/scene players", { add: zed });
  await ana.runs("/state set fragment:health text:canaryHealth");
  const his = jsonIn(await zed.presses((await zed.runs("/privacy")).message, "Export my data"));
  expect(his.scenes).toMatchObject([{ party: ["Zorvath"] }]);
  await erases(zed);
  expect(await shown()).toBeUndefined();
  expect(await onDisk(table, ["Zorvath", "canaryHealth"])).toEqual([]);
});
