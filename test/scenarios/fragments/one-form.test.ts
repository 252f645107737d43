import { expect, test } from "vitest";
import { TYPE_NAMES } from "../../../src/story/fragments/fragment.ts";
import { cardWith, choice, openCourt, yesNo } from "../../support/decisions.ts";
import { fragmentFile, openTable } from "../../support/table.ts";

const creates = async (person, type, answers) =>
  (await person.runs(`/fragment create type:${type}`)).submit(answers);

async function exported(person, fragment) {
  const { message } = await person.runs("/fragment export", { fragment });
  const { mood, interactive } = JSON.parse(message.files[0].data);
  return fragment ? [...mood, ...interactive][0] : [...mood, ...interactive];
}

const valuesIn = ({ modal }) => Object.fromEntries(modal.fields.map((it) => [it.label, it.value]));

const PERSUASION = {
  Label: "Persuasion",
  Question: "Does {{user}} persuade them?",
  "If yes": "They give in to {{user}}.",
  "If no": "They dig in.",
};

const SANITY = {
  Label: "Sanity",
  Description: "Horrors wear it down.",
  "It holds": "A number, for each player, seen by the table",
  "Starts as": "10",
  Bounds: "0 to 10",
};

test("every type takes one form, which stores nothing until it is sent, and leaves nothing to write", async () => {
  const { ana, restart } = await openTable();
  const before = await exported(ana);
  const forms = [];
  for (const type of TYPE_NAMES) forms.push(await ana.runs(`/fragment create type:${type}`));
  expect(await exported(ana)).toEqual(before);
  await restart();

  for (const [at, form] of forms.entries()) {
    const wanted = form.modal.fields.filter(({ required, value }) => required && value === "");
    const answers = Object.fromEntries(wanted.map(({ label }) => [label, `${label} ${at}`]));
    const { message } = await form.submit(answers);
    expect(message.buttons).toEqual(["Edit", "Test", "More", "All fragments"]);
    await ana.presses(message, "More");
    expect(message.text).toContain("· on ·");
    expect(message.text).not.toContain("Next:");
    await ana.presses(message, "Less");
    expect(message.buttons).toContain("More");
  }
  expect(await exported(ana)).toHaveLength(before.length + TYPE_NAMES.length);
});

test.each(["By the odds", "Most likely"])(
  "a new decision settled by “%s” does nothing until somebody attempts it",
  async (how) => {
    const { ana, ben, judge, model, channel, draws, situation } = await openCourt([]);
    const Settled = `${how}, for each player, seen by the table`;
    await creates(ana, "decision", { ...PERSUASION, Settled });
    const shown = () => channel.messages.map(({ text }) => text).join("\n");

    judge.answers(() => [0.5, 0.4, 0.1]);
    await ben.says("I look at the river.");
    expect(situation()).toMatch(/Who is playing:.*State:.*Now, from Ben:\nI look at the river/s);
    expect(model.writerRequests.at(-1).last).not.toMatch(/Persuasion|give in|dig in/);
    expect(shown()).not.toContain("Persuasion");

    judge.answers(() => [0.1, 0.6, 0.3]);
    draws.push(0.99);
    await ben.says("Let us cross, I beg you.");
    const [outcome, guidance] =
      how === "Most likely" ? ["yes", "They give in to Ben."] : ["no", "They dig in."];
    expect(model.writerRequests.at(-1).last).toContain(guidance);
    expect(shown()).toContain(`Persuasion for Ben: ${outcome}`);
  },
);

test("with no Judge, a new decision says how to get one, and More makes it a true yes/no", async () => {
  const { ana } = await openTable({ cast: ["Mirel"] });
  const { message, text } = await creates(ana, "decision", PERSUASION);
  expect(text).toMatch(/no Judge.*`\/server set judge:chat`/);
  expect(await exported(ana, "persuasion")).toMatchObject({
    decision_resolution: "gated",
    scope: "player",
  });

  await ana.presses(message, "More");
  await ana.picks(message, "Change a setting", "Question type: Yes/no");
  expect(await exported(ana, "persuasion")).toMatchObject({
    decision_type: "noul",
    decision_resolution: "roll",
    decision_criteria: { true: "The answer is yes.", false: "The answer is no." },
    decision_outputs: { true: PERSUASION["If yes"], false: PERSUASION["If no"] },
  });
});

test("a refused form keeps every answer, the select's too, and Edit opens it filled in", async () => {
  const { ana } = await openTable();
  const refusal = await creates(ana, "state", { ...SANITY, "Starts as": "11" });
  expect(refusal.text).toBe("Starts as: must be a number from 0 to 10.");
  const again = await ana.presses(refusal.message, "Edit and try again");
  const filled = { ...SANITY, "It holds": [SANITY["It holds"]] };
  expect(valuesIn(again)).toEqual({ ...filled, "Starts as": "11" });

  const { message } = await again.submit({ "Starts as": "10" });
  expect(await exported(ana, "sanity")).toMatchObject({
    enabled: true,
    state_mode: "number",
    state_initial: 10,
    state_min: 0,
    state_max: 10,
    scope: "player",
    visibility: "table",
  });
  const edit = await ana.presses(message, "Edit");
  expect(valuesIn(edit)).toEqual(filled);
  await edit.submit({ "It holds": "A text, for the scene", "Starts as": "Calm" });
  expect(message.text).toMatch(/is saved.*A text, for the scene.*Calm/s);
});

test("a number that stops being one may have its bounds emptied in the same form", async () => {
  const { ana } = await openTable();
  const { message } = await creates(ana, "state", SANITY);
  await (await ana.presses(message, "Edit")).submit({
    "It holds": "A list, for the scene",
    Bounds: "",
  });
  expect(await exported(ana, "sanity")).toMatchObject({ state_mode: "entries" });
});

test("bounds are read as people type them, and what cannot work is refused", async () => {
  const { ana } = await openTable();
  const cases = { "0-10": "0 to 10", "from 10 to -5": "-5 to 10", "-5..20": "-5 to 20" };
  for (const [Bounds, read] of [...Object.entries(cases), ["At least 1", "at least 1"]]) {
    const { text } = await creates(ana, "state", { ...SANITY, Bounds });
    expect(text.replace("\\", "")).toContain(`**Bounds**\n${read}`);
  }
  const refused = async (answers) => (await creates(ana, "state", { ...SANITY, ...answers })).text;
  expect(await refused({ Bounds: "ten" })).toMatch(/^Bounds: write them as/);
  expect(await refused({ "It holds": "A list, for the scene" })).toMatch(/^Bounds: only a number/);
  expect(await refused({ Description: " " })).toBe("Description: must not be blank.");
});

test("sending Edit as it opened changes nothing, whatever the form cannot show", async () => {
  const fragments = [
    yesNo("lock", { threshold: 0.8, instructions: "?".repeat(5000) }),
    choice("way", "weighted", ["left", "right"], { confidence_floor: 0.3 }),
    { id: "pack", field_type: "state", state_mode: "entries", state_update: "manual" },
    { id: "trim", label: "Two\nlines", field_type: "rewrite", post_processing_gate_replies: 3 },
  ];
  const { ana } = await openTable();
  await ana.runs("/fragment import", { file: fragmentFile(fragments) });
  const before = await exported(ana);
  for (const { id } of fragments) {
    const { message } = await ana.runs("/fragment edit", { fragment: id });
    await ana.presses(message, "Less");
    expect((await (await ana.presses(message, "Edit")).submit({})).text).toContain("is saved");
  }
  expect(await exported(ana)).toEqual(before);
});

test("a new fragment takes no ID that would hide it, or hide another in the scene", async () => {
  const { ana } = await openTable({ cast: [cardWith("Mirel", [{ id: "tide", label: "Tide" }])] });
  await creates(ana, "string", { Label: "Tide", Description: "The sea." });
  expect(await exported(ana, "tide-2")).toMatchObject({ description: "The sea." });

  const { message } = await ana.runs("/character edit character:Mirel");
  await ana.presses(message, "Fragments");
  const form = await ana.picks(message, "Add a fragment", "State");
  await form.submit({ Label: "Inventory", Description: "Her pockets." });
  expect((await ana.runs("/scene fragments")).text).toContain("**Inventory** · on by default");
});

test("Test runs on a built-in sample where there is no story, and leaves the panel be", async () => {
  const { ana, model, judge } = await openTable({ judge: true });
  const { message } = await creates(ana, "post_processing", {
    Label: "No sighs",
    Description: "Delete every sigh.",
    "Run only when": "Does anyone sigh?",
  });
  judge.answers(() => 0.9);
  model.calls("editor_find_replace", { patches: [{ find: "sighs, and ", replace: "" }] });
  const { text } = await ana.presses(message, "Test");
  expect(text).toMatch(/ran on a sample.*90%.*The guard hands you/s);
  expect(message.buttons).toContain("More");
});

test("a test shows the Judge the game, and its Situation to the scene's owner alone", async () => {
  const { ana, ben, join, settled, situation } = await openCourt([]);
  const max = join("Max", { permissions: ["ManageGuild"] });
  await settled();
  await creates(ana, "decision", PERSUASION);
  await ben.runs("/persona set name:Wren description:A runaway heir.");
  await ben.says("Let us cross.");
  await ana.runs("/state add fragment:notes text:The butler has the knife.");

  const owners = await ana.runs("/fragment test fragment:persuasion");
  expect(owners.text).toMatch(/\*\*Situation\*\*.*runaway heir.*butler/s);
  const others = await max.runs("/fragment test fragment:persuasion");
  expect(others.text).toContain("Persuasion for Wren");
  expect(others.text).not.toMatch(/Situation|Let us cross/);
  expect(situation()).not.toMatch(/heir|butler/);
});

test("a card's fragment is tested as that character's, with their sheet for the owner alone", async () => {
  const cast = [{ name: "Mirel", description: "Plain." }, "Tobin"];
  const { ana, join, model, settled } = await openTable({ cast });
  model.otherwise(() => ({}));
  const max = join("Max", { permissions: ["ManageGuild"] });
  await settled();
  await (await ana.runs("/cast sheet character:Mirel")).submit({ Description: "A spy." });
  const { message } = await ana.runs("/character edit character:Mirel");
  await ana.presses(message, "Fragments");
  await (await ana.picks(message, "Add a fragment", "State")).submit({
    Label: "Cover",
    Description: "Who she seems to be.",
    "Starts as": "{{char}} is: {{description}}",
  });

  await max.runs("/fragment test fragment:cover text:Hello.");
  expect(model.requests.at(-1).last).toContain("Mirel is: Plain.");
  await ana.presses(message, "Test");
  expect(model.requests.at(-1).last).toContain("Mirel is: A spy.");
});

test("a number from the form is counted in the very next round", async () => {
  const { ana, ben, model } = await openCourt([]);
  await creates(ana, "state", SANITY);
  model.calls("update_state", { sanity: [{ player: "Ben", value: -2 }] });
  await ben.says("I look down the well.");
  expect((await ana.runs("/inspect")).text).toContain("Sanity (Ben): 10 -> 8");
});
