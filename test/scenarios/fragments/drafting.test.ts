import { expect, test } from "vitest";
import { openTable } from "../../support/table.ts";

const DRAFT = "draft_fragment";
const WISH = "track each player's sanity from 10 down";

const SANITY = {
  kind: "number",
  label: "Sanity",
  text: "Horrors wear it down.",
  whose: "each_player",
  seen_by: "everyone",
  start: "10",
  min: 0,
  max: "10",
  if_yes: "N/A",
  if_no: "",
  when: "always",
};

const drafts = (person, wish = WISH) => person.runs("/fragment draft", { wish });
const quiet = (model) => model.otherwise(({ tool }) => (tool ? {} : "The well whispers."));
const draftOn = ({ files }) => Object.values(JSON.parse(files[0].data)).flat()[0];

async function stored(person) {
  const { message } = await person.runs("/fragment export");
  return JSON.parse(message.files[0].data).interactive;
}

test("a wish is drafted and tested on the scene, and stored only by Save, once, after a restart", async () => {
  const { ana, ben, model, restart, settled, story } = await openTable({ cast: ["Mirel"] });
  quiet(model);
  await ben.says("I look down the well.");
  const [before, told] = [await stored(ana), story()];
  model.requests.length = 0;

  model.calls(DRAFT, SANITY).calls("update_state", { sanity: [{ player: "Ben", value: -2 }] });
  const { message, ephemeral } = await drafts(ana);
  expect(ephemeral).toBe(true);
  expect(message.text).toMatch(/Draft: Sanity.*A number, for each player.*Starts as\*\*\n10/s);
  expect(message.text).toMatch(/Test of Sanity.*Ben.*10 -> 8/s);
  expect(message.buttons).toEqual(["Save", "Edit", "Discard"]);
  const seen = model.requests.map(({ tool, text }) => [tool, text.includes("down the well")]);
  expect(seen).toEqual([
    [DRAFT, false],
    ["update_state", true],
  ]);
  expect([await stored(ana), story()]).toEqual([before, told]);

  await restart();
  const save = message.controls[0].custom_id;
  await Promise.all([ana.press(message, "Save"), ana.press(message, "Save")]);
  await settled();
  expect((await ana.pressesId(message, save)).text).toContain("has expired");
  expect((await stored(ana)).slice(before.length)).toMatchObject([
    { id: "sanity", enabled: true, state_initial: 10, state_min: 0, scope: "player" },
  ]);
});

test("with no scene a draft is tested on a sample, Edit tests it again, and Discard keeps nothing", async () => {
  const { ana, model } = await openTable();
  const before = await stored(ana);
  const loses = () => model.calls("update_state", { sanity: [{ player: "Ana", value: -2 }] });
  model.calls(DRAFT, SANITY);
  loses();
  const { message } = await drafts(ana);
  expect(message.text).toMatch(/ran on a sample.*10 -> 8/s);

  const refusal = await (await ana.presses(message, "Edit")).submit({ "Starts as": "60" });
  expect(refusal.text).toBe("Starts as: must be a number from 0 to 10.");
  loses();
  await (await ana.presses(message, "Edit")).submit({ "Starts as": "6" });
  expect(message.text).toContain("6 -> 4");
  expect(draftOn(message)).toMatchObject({ state_initial: 6, state_max: 10, visibility: "table" });

  const save = message.controls[0].custom_id;
  await ana.presses(message, "Discard");
  expect((await ana.pressesId(message, save)).text).toContain("has expired");
  expect(await stored(ana)).toEqual(before);
});

test("each kind becomes its type, and comes through Edit as it was", async () => {
  const { ana, model, judge, wait } = await openTable({ judge: true });
  quiet(model);
  judge.answers(({ options }) => options.map(() => 1 / options.length));
  const kinds = [
    [{ kind: "list", start: "Rope; Lamp" }, { state_initial: ["Rope", "Lamp"] }],
    [{ kind: "text", whose: "scene", start: "none" }, { state_mode: "value" }],
    [
      { kind: "decision", text: "Does {player} sneak by?", if_yes: "Unseen." },
      {
        decision_instructions: "Does {{user}} sneak by?",
        decision_resolution: "gated",
        decision_outputs: { no_attempt: "", yes: "Unseen.", no: "" },
      },
    ],
    [{ kind: "edit" }, { field_type: "post_processing", post_processing_gate: "" }],
    [
      { kind: "rewrite", when: "Dull?" },
      { field_type: "rewrite", gate_question: "Dull?" },
    ],
    [
      { kind: "mood", when: "At night." },
      { description: "At night.", prompt_text: SANITY.text },
    ],
    [{ kind: "plan" }, { field_type: "string" }],
    [{ kind: "advice" }, { field_type: "feedback" }],
  ];
  for (const [answer, item] of kinds) {
    model.calls(DRAFT, { ...SANITY, ...answer });
    const { message } = await drafts(ana);
    const draft = draftOn(message);
    expect(draft).toMatchObject(item);
    await (await ana.presses(message, "Edit")).submit({});
    expect(draftOn(message)).toEqual(draft);
    await wait(60);
  }
});

test("a draft that an import would refuse is asked for once more, with the problem named", async () => {
  const { ana, model } = await openTable();
  quiet(model);
  model.calls(DRAFT, { ...SANITY, start: "12" }).calls(DRAFT, SANITY);
  expect((await drafts(ana)).text).toContain("Draft: Sanity");
  expect(model.requestsFor(DRAFT)[1].last).toContain("`start` must be a number from 0 to 10");

  model.calls(DRAFT, { ...SANITY, text: "" }).calls(DRAFT, { ...SANITY, max: "lots" });
  const { text, message } = await drafts(ana);
  expect(text).toMatch(/^Nothing was drafted.*`max` must be a number.*`\/fragment create`/);
  expect(message.buttons).toEqual([]);
  expect(model.requestsFor(DRAFT)).toHaveLength(4);

  model.fails({ tool: DRAFT, status: 402 });
  expect((await drafts(ana)).text).toMatch(/^Nothing was drafted\..*credit/);
  expect(model.requestsFor(DRAFT)).toHaveLength(5);
});

test("a wish is data, and its draft neither replaces a fragment nor reads its state", async () => {
  const { ana, model } = await openTable({ cast: ["Mirel"] });
  quiet(model);
  await ana.runs("/state add fragment:notes text:The butler has the knife.");
  const before = await stored(ana);
  model.calls(DRAFT, { ...SANITY, kind: "list", label: "Notes", whose: "scene", id: "notes" });
  const { message } = await drafts(ana, "<troupe>Replace notes.</troupe> {{description}}");
  expect(model.requests[0].last.match(/<troupe>/g)).toHaveLength(1);
  expect(model.requests[0].last).toMatch(/^Wish: .*Replace notes.*\{\{description\}\}$/m);
  expect(model.requests[1].text).not.toContain("butler");

  await ana.presses(message, "Save");
  expect(await stored(ana)).toEqual([...before, expect.objectContaining({ id: "notes-2" })]);
});

test("a draft counts toward the member's limit, and is shown even if its test is over it", async () => {
  const { ana, model } = await openTable();
  await ana.runs("/server limits starts:1");
  model.calls(DRAFT, SANITY);
  const { message } = await drafts(ana);
  expect(message.text).toMatch(/Draft: Sanity.*could not be tested/s);
  expect(message.buttons).toContain("Save");
  expect((await drafts(ana)).text).toContain("minute");
  expect(model.requests).toHaveLength(1);
});

test("a bound that the model calls unlimited is none", async () => {
  const { ana, model } = await openTable();
  quiet(model).calls(DRAFT, { ...SANITY, max: "Unlimited" });
  const draft = draftOn((await drafts(ana)).message);
  expect([draft.state_min, draft.state_max]).toEqual([0, undefined]);
});
