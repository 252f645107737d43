import { expect, test } from "vitest";
import { openTable } from "../../support/table.ts";

async function openGame(setup) {
  const table = await openTable({ judge: true });
  table.model.otherwise(({ tool }) => (tool ? {} : `Reply ${table.model.writerRequests.length}.`));
  await table.ana.runs(`/scene start setup:${setup}`);
  await table.ana.runs("/scene set stream:final");
  const channelText = () => table.channel.transcript().join("\n");
  return { ...table, channelText };
}

/** A Judge who knows only what it is shown: a rope and good health each make a climb likelier. */
function weighClimb({ type }, situation) {
  if (type === "noul") return 0;
  if (situation.startsWith("<roll>"))
    return situation.includes("got 12") ? [0, 1, 0, 0] : [0, 0, 0, 1];
  const now = situation.split("Now, from")[1];
  if (!now.includes("climb")) return [1, 0, 0, 0];
  const hasRope = /^Pack .*a rope/m.test(situation);
  const isFit = Number(/^Hit points \(\w+\): (\d+)/m.exec(situation)[1]) > 7;
  const works = 0.1 + (hasRope ? 0.4 : 0) + (isFit ? 0.4 : 0);
  return [0, works, 0, 1 - works];
}

const directs = ({ model }, more) =>
  model.calls("direct_scene", { speaking_plan: [{ speaker: "Narrator", cue: "" }], ...more });

test("in the adventure, the same draw goes by each player's pack and hit points", async () => {
  const game = await openGame("adventure");
  const { ana, ben, judge, model, draws, lastReply, channelText } = game;
  judge.answers(weighClimb);
  directs(game);
  model.calls("update_state", { inventory: [{ player: "Ana", add: "a rope" }] });
  ana.posts("I brought a rope.");
  await ben.says("I brought nothing.");
  expect(channelText()).toMatch(/Hit points \(Ben\)\*\*: 10 \/ 10/);

  draws.push(0.7, 0.7);
  directs(game, { "hit-points": [{ player: "Ben", change: -3 }] });
  ana.posts("I climb the cliff.");
  await ben.says("I climb the cliff.");
  expect(JSON.stringify(model.requestsFor("update_state").at(-1).body.tools)).toContain(
    '"required":["player","add"]',
  );
  expect(lastReply().content).toMatch(/Risk for Ana: it works.*Risk for Ben: it goes wrong/s);
  expect(model.requestsFor("direct_scene").at(-1).last).toContain("Ben loses 3 hit points");
  expect(model.writerRequests.at(-1).last).toContain("(Ben): 10 -> 7");
  expect(channelText()).toContain("10 -> 7");

  // This draw would have worked for Ben unhurt.
  draws.push(0.3);
  directs(game);
  await ben.says("I climb again.");
  expect(lastReply().content).toContain("Risk for Ben: it goes wrong");

  draws.push(0.99, 0.99, 0.99);
  directs(game);
  await ben.runs("/roll dice:2d6");
  await ben.says("I climb once more.");
  expect(lastReply().content).toMatch(/^-# 🎲 Roll for Ben: it works\nReply/);
});

/** A Judge who knows of the mystery only what it is shown. */
function weighMystery({ options }, situation) {
  const only = (name) => options.map((option) => Number(option.name === name));
  if (options[0].name === "not_at_all") {
    return only(situation.split("Now:")[1].includes("search") ? "searching" : "not_at_all");
  }
  const [, accused] = /I accuse (\w+)/.exec(situation) ?? [];
  if (!accused || !situation.includes("The case: Open")) return only("no_attempt");
  return options.map(({ meaning }) => Number(meaning.includes(`I accuse ${accused}`)));
}

test.each([
  ["Idris", "Won", "case won", "the accused owns up to everything"],
  ["Denny", "Lost", "wrong about denny", "the buyer finds no Widow"],
  ["Bruna", "Lost", "wrong about bruna", "the buyer finds no Widow"],
])("accusing %s, the mystery is %s, once and for all", async (accused, result, ruling, ending) => {
  const game = await openGame("mystery");
  const { ben, judge, model, lastReply, channelText } = game;
  judge.answers(weighMystery);
  directs(game);
  await ben.says("Was it Idris?");
  expect(channelText()).not.toContain("Accusation");

  directs(game, { case: result });
  await ben.says(`I accuse ${accused}.`);
  expect(model.requestsFor("direct_scene").at(-1).last).toContain(`The case is now ${result}`);
  expect(lastReply().content).toContain(`Accusation: ${ruling}`);
  expect(model.writerRequests.at(-1).last).toContain(ending);
  expect(channelText()).toContain(`The case**: ${result}`);

  directs(game);
  await ben.says("Then I accuse Idris.");
  expect(lastReply().content).not.toContain("Accusation");
  expect(model.writerRequests.at(-1).last).toContain(`only winds down: ${result}`);
});

test("a Judge who is unsure does not end the mystery", async () => {
  const game = await openGame("mystery");
  game.judge.answers(({ options }) =>
    options[0].name === "no_attempt" ? [0.3, 0.2, 0.5, 0] : [1, 0, 0, 0],
  );
  directs(game);
  await game.ben.says("Hm.");
  expect(game.channelText()).not.toContain("Accusation");
});

test("only the narrator knows what a search finds, unless the cast has none", async () => {
  const { ana, ben, judge, model, plans } = await openGame("mystery");
  judge.answers(weighMystery);
  plans("Narrator", "Idris Pugh");
  await ben.says("I search the bins.");
  expect(model.requestsFor("direct_scene")[0].last).toContain("The narrator replies first");
  const knows = () => model.writerRequests.map(({ text }) => text.includes("eleven tins"));
  expect(knows()).toEqual([true, false]);

  await ana.runs("/cast remove character:Narrator");
  plans("Idris Pugh");
  await ben.says("I search the bins again.");
  expect(knows()).toEqual([true, false, true]);
});

test("a set-up with no cast is told by the Narrator", async () => {
  const { ana, ben, model, lastReply } = await openTable();
  const data = Buffer.from('{"kind":"troupe-setup","format":1,"title":"Fog","premise":"Fog."}');
  model.otherwise(({ tool }) => (tool ? {} : `It thickens ${model.requests.length} times.`));
  await ana.runs("/setup import", { file: { name: "fog.json", data } });
  await ana.runs("/scene start setup:Fog");
  await ben.says("I walk on.");
  expect(lastReply().name).toBe("Narrator");
});
