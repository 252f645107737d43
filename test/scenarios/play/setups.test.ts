import { expect, test } from "vitest";
import { SETUPS } from "../../../src/servers/library/built-in-setups.ts";
import { problemsWith } from "../../../src/story/fragments/rules.ts";
import { addServer, openTable } from "../../support/table.ts";

const SOLUTION = /boiling|kettle|yeast|jam jar|forget|staged/i;

const whole = (request) => JSON.stringify(request.messages);

async function openSetup(id, options) {
  const table = await openTable(options);
  table.model.otherwise(({ tool }) => (tool ? {} : "A pause."));
  await table.ana.runs("/server set judge:off");
  return { ...table, started: await table.ana.runs(`/scene start setup:${id}`) };
}

test.each(SETUPS)("the $id is valid, and has all three kinds of fragment", (setup) => {
  expect(setup.fragments.flatMap(problemsWith)).toEqual([]);
  expect(new Set(setup.fragments.map(({ type }) => type))).toEqual(
    new Set(["decision", "state", "post_processing"]),
  );
});

test("without a Judge the adventure runs on /roll, and the owner is told so", async () => {
  const { ben, model, channel, started, draws, wait } = await openSetup("adventure");
  expect(started.followUps.at(-1).text).toMatch(/no Judge.*`\/roll`.*`troupe setup`/);
  expect(started.followUps.at(-1).ephemeral).toBe(true);

  model.calls("update_state", { inventory: [{ player: "Ben", value: "a crowbar" }] });
  await ben.says("I lift the chain with my crowbar.");
  expect(channel.transcript().join()).toMatch(/Pack \(Ben\)\*\*: a crowbar.*40 hives/s);

  draws.push(0.99, 0.99);
  await ben.runs("/roll dice:2d6");
  await wait(5);
  expect(model.writerRequests.at(-1).last).toMatch(
    /on 10 or more it works.*rolled 2d6 and got 12/s,
  );
});

test("with a Judge the adventure rolls once for a player, even where Outcome is on", async () => {
  const { ana, ben, judge, lastReply, started } = await openSetup("adventure", { judge: true });
  expect(started.followUps.at(-1).text).not.toContain("no Judge");
  expect((await ana.runs("/fragment enable fragment:outcome")).text).toContain("takes its place");

  judge.answers(({ type }) => (type === "noul" ? 0 : [0, 0, 1, 0]));
  const asked = judge.requests.length;
  await ben.says("I climb the cliff.");
  expect(lastReply().content).toBe("-# 🎲 Risk for Ben: at a cost\nA pause.");
  expect(judge.requests[asked].questions).toHaveLength(1);
  expect((await ana.runs("/inspect")).text).toContain("Risk for Ben: **at a cost**");
});

test("the mystery's briefing names what can be switched, after its list of commands", async () => {
  const { started } = await openSetup("mystery");
  expect(started.followUps.at(-1).text).toMatch(/stay out of.*switches the decision, the state/s);
});

test("opening state is the set-up's, until the owner corrects it", async () => {
  const { ana } = await openSetup("mystery");
  const fragment = "solution";
  const { text } = await ana.runs("/state show");
  expect(text).toContain("-# Starting value, the opening");
  expect(text).not.toContain("-# You");

  const corrected = await ana.runs("/state set", { fragment, text: "Nobody did it." });
  expect(corrected.text).toContain("Nobody did it.\n-# You, the opening");
  const history = await ana.runs("/state history", { fragment });
  expect(history.text).toMatch(/You, a correction.*Starting value, the opening/s);
});

test("the mystery's solution reaches the Director, and nobody who is not the owner", async () => {
  const { ana, join, model, plans, channel } = await openSetup("mystery");
  const max = join("Max", { permissions: ["ManageGuild"] });
  plans("Bruna Kessock");
  await max.says("Who had keys?");
  expect(model.requestsFor("direct_scene")[0].last).toContain("boiling water");
  expect(whole(model.writerRequests[0])).not.toMatch(/boiling|staged/);
  // This call writes the board.
  expect(whole(model.requestsFor("update_state")[0])).not.toMatch(SOLUTION);

  const [, mystery] = SETUPS;
  const before = model.requests.length;
  await ana.runs("/scene set context:shared");
  for (const line of ["/help", "/scene show", "/cast list", "/state show", "/recap"])
    await max.runs(line);
  for (const { label: fragment } of mystery.fragments) {
    expect((await max.runs("/fragment show", { fragment })).text).toContain("set-up");
    await max.runs("/fragment test", { fragment });
  }
  const seen = [...channel.messages, ...max.inbox].map(({ text }) => text);
  expect([...seen, ...model.requests.slice(before).map(whole)].join()).not.toMatch(SOLUTION);
  expect((await ana.runs("/state show")).text).toMatch(SOLUTION);
});

test("a set-up outlasts a lost cast member, a restart, a checkpoint and a move, and leaves servers alone", async () => {
  const table = await openSetup("mystery");
  const { ana, house, model, plans, restart, settled } = table;
  const other = addServer(house);
  await settled();
  await other.ana.runs("/server set judge:off");
  const shelves = async (who) => [
    (await who.runs("/character list")).text,
    (await who.runs("/fragment list")).text,
  ];
  const untouched = await shelves(other.ana);
  async function expectWhole({ ben, lastReply }) {
    plans("Narrator", "Idris Pugh");
    await ben.says("Idris?");
    expect(lastReply().name).toBe("Idris Pugh");
    expect(model.requestsFor("direct_scene").at(-1).last).toContain("staged the theft");
    expect(model.writerRequests.at(-1).last).toContain("Bruna must never know");
    expect(model.writerRequests.at(-2).last).toContain("What a search finds");
  }

  await ana.runs("/cast remove character:Bruna");
  await ana.runs("/cast remove character:Idris");
  await ana.runs("/cast add character:Idris Pugh");
  await restart();
  await expectWhole(table);

  await ana.runs("/scene checkpoint title:Dawn");
  await ana.presses((await ana.runs("/scene end")).message, "End the scene");
  await ana.runs("/scene open scene:Dawn");
  await expectWhole(table);

  const [file] = (await ana.runs("/scene export")).message.files;
  const starter = other.join("Sol", { permissions: ["ManageChannels"] });
  await starter.runs("/scene import", { file });
  await expectWhole(other);
  expect([await shelves(ana), await shelves(other.ana)]).toEqual([untouched, untouched]);
});

test("a set-up is not mixed with a premise", async () => {
  const { ana, channel } = await openTable();
  expect((await ana.runs("/scene start setup:drama premise:Mars")).text).toContain(
    "its own premise",
  );
  expect(channel.messages).toEqual([]);
});
