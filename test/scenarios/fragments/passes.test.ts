import { expect, test } from "vitest";
import {
  draftIn,
  inspected,
  openUnstreamed,
  PATCH,
  patches,
  REWRITE,
} from "../../support/editing.ts";

const withServer = (switches, rest) =>
  openUnstreamed({ cast: ["Mirel"], server: `direction:false ${switches}`.trim(), ...rest });

const RAINY = ["The rain fills the gutters.", "She listens to the rain.", "Cold rain finds him."];
const words = (count) => Array.from({ length: count }, (_, at) => `w${at}`).join(" ");

async function play({ ben, model }, ...drafts) {
  for (const draft of drafts) {
    model.writes(draft);
    await ben.says("Go on.");
  }
}

test("every pass is off until a manager switches it on", async () => {
  const table = await withServer("");
  await table.ana.runs("/fragment enable fragment:next-moves");
  await play(table, ...RAINY, `The rain is barely above a whisper. ${words(300)}`);
  expect(table.model.requests).toEqual(table.model.writerRequests);

  expect((await table.ben.runs("/server set auditor:true")).text).toContain("Manage Server");
  const { text } = await table.ana.runs("/server show");
  for (const name of ["auditor", "length-guard", "fixation", "feedback"]) {
    expect(text).toContain(`\`${name}: off\``);
  }
});

test("the Auditor calls the Editor for each kind of fault, and not for a clean draft", async () => {
  const table = await withServer("auditor:true");
  const { ben, model } = table;
  await play(
    table,
    "Salt wind rattles the broken harbour shutters. \"It's not much, but it's home.\"",
  );
  expect(model.requestsFor(PATCH)).toEqual([]);

  for (const [sentences, fault] of [
    ["A shiver runs down her spine.", 'banned wording "shiver runs down her spine"'],
    ["She lifts the lid. She lifts the tray. Coins clink. She lifts the box.", '"She lifts the"'],
    [
      "Turning away, she lifts the heavy lid. Humming softly, she counts all the coins. Frowning hard, she shuts the box again.",
      "-ing clause",
    ],
    ["It was not anger, but grief.", "not anger, but grief"],
    ["Salt wind rattles the broken harbour shutters again.", "from an earlier reply"],
    ['"A stolen silver crown?" she says.', "player's words"],
    ['"Stolen?" she says.', `player's words "Stolen"`],
  ]) {
    model.writes(`Gulls cry.\n\n${sentences}`).calls(PATCH, patches());
    await (model.writerRequests.length === 1
      ? ben.says("I bring you a stolen silver crown.")
      : ben.runs("/reply regenerate"));
    const { last } = model.requestsFor(PATCH).at(-1);
    expect(last).toContain(fault);
    expect(last).not.toContain("Gulls");
  }
});

test("the Auditor changes flagged sentences only, and stops once the draft is clean", async () => {
  const table = await withServer("auditor:true");
  table.model.calls(
    PATCH,
    patches(
      ["Gulls", "Crows"],
      ["cry.  Her voice", "sing. Her voice"],
      ["barely above a whisper", "hoarse"],
    ),
  );
  await play(table, "Gulls  cry.  Her voice is barely above a whisper.\n\n*the end :)*");

  expect(table.lastReply().content).toBe("Gulls  cry.  Her voice is hoarse.\n\n*the end :)*");
  expect(await inspected(table)).toMatch(/“Gulls” and .*“cry. Her voice”: .*`out_of_bounds`/);
});

test("the Auditor gives up after three rounds", async () => {
  const table = await withServer("auditor:true");
  table.model
    .calls(PATCH, patches(["testament to", "tapestry of"]))
    .calls(PATCH, patches(["tapestry", "symphony"]))
    .calls(PATCH, patches(["symphony", "kaleidoscope"]));
  await play(table, "It is a testament to luck.");

  expect(table.lastReply().content).toBe("It is a kaleidoscope of luck.");
  expect(table.model.requestsFor(PATCH)).toHaveLength(3);
});

test("a manager replaces the banned phrases, empties them and gets the starters back", async () => {
  const table = await withServer("");
  const { ana, ben, model } = table;
  expect((await ben.runs("/server phrases")).text).toContain("Manage Server");
  const { message } = await ana.runs("/server phrases");
  expect(message.text).toMatch(/Auditor is off.*barely above a whisper/s);
  await ana.runs("/server set auditor:true");
  const save = async (Phrases) => (await ana.presses(message, "Edit")).submit({ Phrases });

  await save("old salt\n\n/gr[ae]y eyes?/");
  await table.restart();
  await play(table, "The bold salter speaks barely above a whisper.");
  model.calls(PATCH, patches());
  await play(table, "The Old Salt winks. Gulls cry. One grey eye shuts.");
  expect(model.requestsFor(PATCH)[0].last).toMatch(/"Old Salt".*"grey eye"/s);

  await save("");
  expect(message.text).toContain("None.");
  await play(table, "An old salt, a testament to luck.");

  await ana.presses(message, "Restore the starter list");
  await ana.presses(message, "Replace");
  model.calls(PATCH, patches());
  await play(table, "The room seemed to hold its breath.");
});

test("a bad pattern is refused by its line, and none can hang the bot", async () => {
  const table = await withServer("auditor:true");
  const { message } = await table.ana.runs("/server phrases");
  const save = async (Phrases) => (await table.ana.presses(message, "Edit")).submit({ Phrases });
  const many = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n");

  expect((await save("fine\n\n/(open/")).text).toMatch(/^Line 3.*not valid/);
  expect((await save("/a*/")).text).toMatch(/^Line 1.*every sentence/);
  expect((await save("/(ab?){900}/")).text).toMatch(/^Line 1.*too complex/);
  expect((await save("a".repeat(201))).text).toMatch(/^Line 1.*200/);
  expect((await save(many(501, (at) => `w${at}`))).text).toContain("500");
  expect((await save(many(31, (at) => `/w${at}/`))).text).toContain("30");
  expect((await table.ana.runs("/server phrases")).text).toContain("barely above a whisper");

  await save("/(a+)+b/");
  await play(table, `${"a".repeat(200)}!`);
  expect(table.lastReply().content).toHaveLength(201);
});

test("the Length Guard shortens what is over the limit, and drops an empty or longer result", async () => {
  const table = await withServer("length-guard:true word-limit:12");
  const { model, lastReply } = table;
  await play(table, words(12));
  expect(model.requestsFor(REWRITE)).toEqual([]);

  model.calls(REWRITE, { text: "Mirel: In short, no." });
  await play(table, words(13));
  expect(lastReply().content).toBe("In short, no.");
  expect(model.requestsFor(REWRITE)[0].last).toMatch(/13 words.*12 at most/);
  expect(draftIn(model.requestsFor(REWRITE)[0])).toBe(words(13));

  for (const [answer, code] of [
    [{ text: " " }, "empty_result"],
    [{}, "empty_result"],
    [{ text: words(14) }, "not_shorter"],
  ]) {
    model.calls(REWRITE, answer);
    await play(table, words(13));
    expect(lastReply().content).toBe(words(13));
    expect(await inspected(table)).toContain(code);
  }
});

test("without a Judge, word counts find a fixation, and only narration is patched", async () => {
  const table = await withServer("fixation:true");
  await play(table, ...RAINY);
  table.model.calls(PATCH, patches(["Rain drums", "A gull lands"], ["Rain again", "You again"]));
  await play(table, 'Rain drums on the roof. "Rain again," she says.');

  expect(table.lastReply().content).toBe('A gull lands on the roof. "Rain again," she says.');
  expect(table.model.requestsFor(PATCH)[0].last).not.toContain("Rain again");

  table.model.writes("The rain will pass.");
  await table.ben.says("What about this rain?");
  expect(table.model.requestsFor(PATCH)).toHaveLength(1);
});

test("with a Judge, a fixation is patched only once it is confirmed", async () => {
  const table = await withServer("fixation:true", { judge: true });
  const { judge, model, lastReply } = table;
  await play(table, ...RAINY);
  expect(judge.requests).toEqual([]);

  judge.answers(() => 0.2);
  await play(table, "The rain drums on.");
  expect(judge.requests[0].questions[0].instructions).toContain('"rain"');
  expect(judge.requests[0].situation).toContain(RAINY[2]);
  expect(await inspected(table)).toContain("not_confirmed");

  judge.answers(() => undefined);
  await play(table, "The rain thins.");
  expect(await inspected(table)).toContain("invalid_answer");
  expect(model.requestsFor(PATCH)).toEqual([]);

  judge.answers(() => 0.8);
  model.calls(PATCH, patches(["rain", "ferry"]));
  await play(table, "The rain returns.");
  expect(lastReply().content).toBe("The ferry returns.");
});
