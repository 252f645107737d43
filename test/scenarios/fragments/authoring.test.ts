import { expect, test } from "vitest";
import { addServer, cardFile, openTable } from "../../support/table.ts";

const upload = (lists) => ({ name: "fragments.json", data: Buffer.from(JSON.stringify(lists)) });
const imports = (person, lists) => person.runs("/fragment import", { file: upload(lists) });
const item = (id, fields) => ({ id, label: id.toUpperCase(), ...fields });
const labels = (message) => message.selects[0].options.map(({ label }) => label);

async function exported(person, fragment) {
  const { message } = await person.runs("/fragment export", { fragment });
  return JSON.parse(message.files[0].data);
}

/** Someone at the panel that a command opens. */
const atPanel = async (person, line) => panelOn(person, (await person.runs(line)).message);

/** Someone under More, having sent the form for a new fragment. */
async function atNewPanel(person, options, answers = { Description: "Whatever fits." }) {
  const { message } = await (await person.runs(`/fragment create ${options}`)).submit(answers);
  await person.presses(message, "More");
  return panelOn(person, message);
}

const GUIDED = { "If yes": "They cross." };

function panelOn(person, message) {
  const press = (label) => person.presses(message, label);
  const pick = (select, label) => person.picks(message, select, label);
  return {
    message,
    press,
    pick,
    write: async (label, text) => (await press(label)).submit({ [label]: text }),
    set: (label) => pick("Change a setting", label),
  };
}

const optionsDecision = (names) => ({
  field_type: "decision",
  decision_type: "choice",
  decision_resolution: "argmax",
  decision_state_template: "{{last_message}}",
  decision_instructions: "Which?",
  decision_criteria: Object.fromEntries(names.map((name) => [name, `${"*".repeat(200)} ${name}`])),
  decision_outputs: Object.fromEntries(names.map((name) => [name, ""])),
});

test("a mood is made wholly through the panel, across a restart", async () => {
  const { ana, restart } = await openTable();
  const { write, press } = await atNewPanel(ana, "type:mood label:Fog", {
    Description: "Mist.",
    "Prompt text": "Be vague.",
  });
  await write("Label", "Sea fog");
  await write("ID", "sea-fog");
  await write("Description", "Nobody can see.");
  await restart();
  await write("Prompt text", "Use sounds.");
  await write("Negative prompt", "The fog lifts.");
  await write("Cooldown", "2");
  await press("Switch off");

  expect((await exported(ana, "Sea fog")).mood).toEqual([
    {
      id: "sea-fog",
      label: "Sea fog",
      description: "Nobody can see.",
      enabled: false,
      cooldown_turns: 2,
      prompt_text: "Use sounds.",
      negative_prompt: "The fog lifts.",
    },
  ]);
});

test("a state fragment offers Required only for one value updated before the Writer", async () => {
  const { ana } = await openTable();
  const { message, set } = await atNewPanel(ana, "type:state label:Grudge");
  expect(message.text).toContain("One value");
  expect(labels(message)).not.toContain("Required: Yes");

  await set("Update: Before the Writer");
  await set("Required: Yes");
  await set("Inject: Off");
  await set("Mode: Multiple entries");
  expect(labels(message)).not.toContain("Required: Yes");
  expect((await exported(ana, "grudge")).interactive).toMatchObject([
    { state_mode: "entries", state_update: "before_writer", state_inject: "off", required: true },
  ]);
});

test("a choice is made wholly through the panel, and asks before it loses text", async () => {
  const { ana } = await openTable();
  const { message, write, set, press, pick } = await atNewPanel(
    ana,
    "type:decision label:Crossing",
    GUIDED,
  );
  await write("Situation", "{{recent_history::2}}");
  await write("Question", "How does {{user}} cross?");
  await set("Question type: Yes/no");
  await set("Question type: Choice");
  await set("Resolution: First option gates, else random");
  await write("Min confidence", "0,25");
  await press("Outcomes");
  for (const Name of ["1", "2"]) {
    await (await press("Add an outcome")).submit({ Name, "What it means": `Way ${Name}` });
  }
  await pick("Edit an outcome", "2");
  await write("What the story does", "Soak them.");
  await (await press("Move")).submit({ Position: "1" });
  await pick("Edit an outcome", "yes");
  expect((await write("Name", "no")).text).toMatch(/^Name: .*name of its own/);
  await press("Remove");
  await press("Remove");
  expect(labels(message)).toEqual(["2", "no", "1"]);

  await press("Back to the decision");
  expect((await set("Question type: Yes/no")).text).toContain("Way 1");
  await press("Cancel");
  expect((await exported(ana, "crossing")).interactive).toMatchObject([
    {
      decision_state_template: "{{recent_history::2}}",
      decision_instructions: "How does {{user}} cross?",
      decision_resolution: "gated",
      decision_confidence_floor: 0.25,
      decision_outputs: { 2: "Soak them.", no: "", 1: "" },
    },
  ]);

  await set("Question type: Score");
  await press("Change it");
  expect(message.text).toMatch(/Random by odds.*Level 0.*Way 2.*Soak them.*Level 2.*Way 1/s);
});

test("a refused form names the field, and keeps what was typed", async () => {
  const { ana } = await openTable();
  const { write, set } = await atNewPanel(ana, "type:decision label:Crossing", GUIDED);
  await set("Question type: Yes/no");
  await set("Resolution: Threshold");
  expect((await write("Threshold", "half")).text).toBe("Threshold: must be a number from 0 to 1.");
  expect((await write("ID", "next-beat")).text).toMatch(/^ID: “Next beat” already has it/);

  const refusal = await write("Situation", "A river. {{recent_history::99}}");
  expect(refusal.text).toMatch(/^Situation: .*1 to 50/);
  const again = await ana.presses(refusal.message, "Edit and try again");
  expect(again.modal.fields[0].value).toBe("A river. {{recent_history::99}}");
  expect((await again.submit({ Situation: "A river." })).text).toContain("**Situation** is saved");
});

test("imported text beyond the forms' caps is never cut, and blocks no other edit", async () => {
  const { ana } = await openTable();
  const id = "t".repeat(64);
  const long = { label: "L\n".repeat(2500), post_processing_gate: "?".repeat(3000) };
  await imports(ana, { interactive: [{ id, field_type: "post_processing", ...long }] });
  const { write, press, set } = await atPanel(ana, `/fragment edit fragment:${id}`);

  for (const field of ["Label", "Run only when"]) await (await press(field)).submit({});
  await write("History", "3");
  expect((await write("Run only when", "?".repeat(2001))).text).toContain("limit of 2,000");
  expect((await set("Type: Feedback")).text).toContain("no place for this text");
  expect((await exported(ana, id)).interactive).toMatchObject([
    { ...long, post_processing_gate_replies: 3 },
  ]);
});

test("255 outcomes with long names page, and take no more", async () => {
  const { ana } = await openTable();
  const names = Array.from({ length: 255 }, (_, n) => String(n).padStart(64, "_"));
  await imports(ana, { interactive: [item("many", optionsDecision(names))] });
  const { message, press, pick, write } = await atPanel(ana, "/fragment show fragment:many");
  await press("Outcomes");
  expect(message.buttons).not.toContain("Add an outcome");
  await press("Last");
  await pick("Edit an outcome", names[254]);
  expect((await write("What it means", "The last.")).text).toMatch(/255 of 255.*The last/s);
});

test("an import is all or nothing, and says what it did", async () => {
  const { ana } = await openTable();
  const before = await exported(ana);
  const refusal = await imports(ana, { mood: [item("fog")], interactive: [item("retire")] });
  expect(refusal.text).toContain("Item 1 of interactive, “RETIRE”: `id`");
  expect(await exported(ana)).toEqual(before);

  const { text, message } = await imports(ana, {
    mood: [item("banter", { cooldown_turns: 60 }), item("fog")],
  });
  expect(text).toMatch(/Added 1 and replaced 1.*read as 50.*Replaced.*BANTER.*Added.*FOG/s);
  const ids = ({ mood }) => mood.map(({ id }) => id);
  expect(ids(await exported(ana))).toEqual([...ids(before), "fog"]);
  expect(JSON.parse(message.files[0].data).mood).toEqual([before.mood[1]]);
});

test("sixty fragments list, autocomplete, and reach another server only by export", async () => {
  const { ana, house, settled } = await openTable();
  const other = addServer(house);
  await settled();
  const interactive = Array.from({ length: 60 }, (_, n) => ({
    id: `${"f".repeat(61)}-${n}`,
    label: `${"Long*".repeat(30)} ${n}`,
    scope: "player",
  }));
  const { message: answer } = await imports(ana, { interactive });
  expect(String(answer.files[0].data).match(/`scope`/g)).toHaveLength(60);
  expect(await ana.completes("/fragment show fragment:long")).toHaveLength(25);
  expect(await other.ana.completes("/fragment show fragment:long")).toEqual([]);
  expect((await ana.runs("/fragment list")).text).toContain("Page 1 of 4");

  await ana.runs("/fragment move fragment:Next beat position:30");
  const file = await exported(ana);
  expect(file.interactive[29].id).toBe("next-beat");
  await imports(other.ana, file);
  expect(await exported(other.ana)).toEqual(file);
});

test("a server holds 200 fragments", async () => {
  const { ana } = await openTable();
  const { mood, interactive } = await exported(ana);
  const length = 200 - mood.length - interactive.length;
  await imports(ana, { mood: Array.from({ length }, (_, n) => item(`m${n}`)) });
  const form = await ana.runs("/fragment create type:array label:Smells");
  expect((await form.submit({ Description: "The air." })).text).toContain("would make 201");
});

test("an ambiguous name is not guessed, and a deleted fragment's panel dies", async () => {
  const { ana, ben } = await openTable();
  const { press, message } = await atNewPanel(ana, "type:string label:Banter");
  expect((await ana.runs("/fragment delete fragment:banter")).text).toContain("Several");
  const help = await ben.runs("/help");
  for (const { custom_id } of message.controls) {
    expect((await ben.pressesId(help.message, custom_id)).text).toContain("takes Manage Server");
  }

  const question = await ana.runs("/fragment delete fragment:interactive/banter");
  await ana.presses(question.message, "Delete");
  expect((await press("Label")).text).toContain("has been deleted");
  expect((await ana.runs("/fragment show fragment:banter")).text).toContain("Mood");
});

test("a fragment that is on but cannot act says why", async () => {
  const { ana } = await openTable({ cast: ["Mirel"], server: "direction:false" });
  const creates = async (type) =>
    (await ana.runs(`/fragment create type:${type} label:Tide`)).submit({
      Description: "The sea.",
    });
  const answers = [
    await creates("array"),
    await ana.runs("/fragment enable fragment:banter"),
    await ana.runs("/scene fragments fragment:hushed switch:on"),
    await imports(ana, { interactive: [item("tide")] }),
  ];
  for (const { text } of answers) expect(text).toContain("`/server set direction:true`");
  expect((await creates("state")).text).not.toContain("/server set");
  expect((await ana.runs("/fragment disable fragment:banter")).text).toBe("**Banter** is off.");
});

const carrying = (fragments) => ({ name: "Mirel", extensions: { orb: { fragments } } });

test("an owner switches the server's and the cast's fragments for one scene", async () => {
  const mirel = carrying({ mood: [item("sly", { prompt_text: "A secret." })] });
  const { ana, ben } = await openTable({ cast: [mirel] });
  const former = await atPanel(ana, "/scene fragments");
  await ana.runs("/scene owner", { member: ben });
  expect((await former.pick("Switch on", "Banter")).text).toContain("Only the scene's owner");

  const { message, pick } = await atPanel(ben, "/scene fragments");
  await pick("Switch on", "Banter");
  await pick("Switch off", "SLY");
  expect(message.text).toContain("**SLY** · off in this scene · from Mirel's card");
  expect(JSON.stringify([message.embeds, message.components])).not.toContain("secret");
  expect((await exported(ana, "banter")).mood[0].enabled).toBe(false);
  expect((await ana.runs("/fragment disable fragment:banter")).text).toContain("keeps it on");

  expect((await pick("Back to the default", "SLY")).text).toContain("**SLY** · on by default");
  const { text } = await ben.runs("/scene fragments fragment:Banter switch:default");
  expect(text).toContain("**Banter** · off by default");
});

test("a card's fragments are imported, edited, ordered, deleted and discarded", async () => {
  const { ana } = await openTable();
  const interactive = [item("tide", { scope: "player" }), item("moods"), item("moods")];
  const { text } = await ana.runs("/character import", {
    file: cardFile(carrying({ interactive })),
  });
  expect(text).toMatch(/cannot act.*“MOODS”: `id` cannot be `moods`.*`scope`.*1 on, 2 unusable/s);

  const { message, press, pick } = await atPanel(ana, "/character edit character:Mirel");
  await press("Fragments");
  expect((await pick("Review an unusable one", "MOODS")).text).toContain("reserved");
  expect((await press("Discard for good")).text.match(/Unusable/g)).toHaveLength(1);

  await (await pick("Add a fragment", "Feedback")).submit({ Label: "Hints", Description: "Hint." });
  await press("More");
  await (await press("Move")).submit({ Position: "1" });
  await press("All fragments");
  expect(labels(message)).toEqual(["Hints", "TIDE"]);
  expect(await ana.completes("/fragment show fragment:hints")).toEqual([]);

  await pick("Edit a fragment", "TIDE");
  await press("Delete");
  await press("Delete");
  expect((await press("Back to the card")).text).toContain("1 on, 1 unusable");
});

test("a card holds 50 of each list", async () => {
  const mood = Array.from({ length: 50 }, (_, n) => item(`m${n}`));
  const { ana } = await openTable({ cast: [carrying({ mood })] });
  const { press, pick } = await atPanel(ana, "/character edit character:Mirel");
  await press("Fragments");
  const adds = async (type, more) =>
    (await pick("Add a fragment", type)).submit({ Label: "Tide", Description: "Sea.", ...more });
  expect((await adds("Mood", { "Prompt text": "Roll." })).text).toContain("holds 50 mood");
  expect((await adds("State")).text).toContain("is created");
});

test("each type says what it is for before it is chosen, and a saved field is named", async () => {
  const { ana } = await openTable();
  const type = "post_processing: An instruction by which the Editor edits each reply";
  const { message, write } = await atNewPanel(ana, `type:${type} label:Trim`);
  await write("Run only when", "Is it too long?");
  expect(message.text).toContain("**Run only when** is saved.");
});
