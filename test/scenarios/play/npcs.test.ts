import { expect, test } from "vitest";
import { jsonl, rowsIn } from "../../support/chats.ts";
import { rowsOf } from "../../support/privacy.ts";
import { addServer, cardFile, openTable } from "../../support/table.ts";

const SMITH = "A one-eyed smith who hides a map.";

async function withTilda() {
  const table = await openTable({ cast: ["Mirel"], set: "replies:manual" });
  const joined = await table.ana.runs("/cast npc", { name: "Tilda", description: SMITH });
  return { ...table, joined };
}

/** The prompt with which a character writes `text`. */
async function speaks({ ana, model }, character, text) {
  model.writes(text);
  await ana.runs("/cast speak", { character });
  return model.writerRequests.at(-1).text;
}

const exported = async (ana, format) =>
  (await ana.runs("/scene export", { format })).message.files[0].data;
const library = async (ana) => (await ana.runs("/character list")).text;
const ends = async (ana) => ana.presses((await ana.runs("/scene end")).message, "End the scene");

test("a name and a line make a full cast member, with no model call and no card", async () => {
  const table = await withTilda();
  const { ana, ben, joined, model, restart, story } = table;
  expect([joined.ephemeral, joined.text]).toEqual([false, "-# **Tilda** joins the scene."]);
  expect(model.requests).toEqual([]);
  expect(await library(ana)).not.toContain("Tilda");
  await restart();

  await ben.runs("/whisper character:Tilda text:I am the heir.");
  const hers = await speaks(table, "tilda", "Mind the sparks.");
  expect(hers).toContain(SMITH);
  expect(hers).toContain("I am the heir.");
  expect(story()).toEqual(["Tilda: Mind the sparks."]);
  expect(await speaks(table, "Mirel", "Evening.")).not.toMatch(/hides a map|the heir/);

  await (await ana.runs("/cast sheet character:Tilda")).submit({ Description: "A farrier." });
  expect(await speaks(table, "Tilda", "Hold still.")).toContain("A farrier.");
  await ana.runs("/cast mute character:Tilda");
  await ana.runs("/cast move character:Tilda position:1");
  const { text } = await ben.runs("/cast list");
  expect(text).toContain("1. Tilda (muted, this scene only)");
  expect(text).not.toMatch(/smith|farrier/);
});

test("a name in use and a full cast are refused, and removing asks first", async () => {
  const { ana, model } = await withTilda();
  const adds = async (name) => (await ana.runs("/cast npc", { name, description: "x" })).text;
  expect(await adds("mírel")).toContain("“Mirel” is already in this scene");
  expect(await adds("TILDA")).toContain("“Tilda” is already in this scene");
  expect(await adds("Narrator")).toContain("the narrator's name");
  await ana.runs("/character import", { file: cardFile("Tilda") });
  expect((await ana.runs("/cast add character:Tilda")).text).toContain("already in this scene");

  for (let n = 3; n <= 25; n++) await adds(`Extra ${n}`);
  await ana.runs("/narrate text:Hob waves.");
  expect((await ana.runs("/cast npc name:Hob")).text).toContain("A cast holds 25");
  expect(model.requests).toEqual([]);

  const asked = await ana.runs("/cast remove character:Tilda");
  expect(asked.text).toContain("they are deleted");
  await ana.presses(asked.message, "Remove");
  expect((await ana.runs("/cast list")).text).not.toContain("Tilda");
});

test("on import they stay the scene's own, beside a namesake and for someone who cannot author", async () => {
  const table = await withTilda();
  const { ana, house, settled, model } = table;
  await speaks(table, "Tilda", "Mind the sparks.");
  expect(rowsIn(await exported(ana, "sillytavern")).at(-1)).toMatchObject({
    name: "Tilda",
    mes: "Mind the sparks.",
  });
  const data = await exported(ana, "troupe");
  expect(rowsIn(data)[0].format).toBe(2);

  const away = addServer(house);
  const host = away.join("Hal", { permissions: ["ManageChannels"] });
  await settled();
  for (const card of ["Mirel", { name: "Tilda", description: "A queen." }])
    await away.ana.runs("/character import", { file: cardFile(card) });

  const rows = rowsIn(data).map((it) =>
    it.npc ? { ...it, card: { ...it.card, examples: "x" } } : it,
  );
  const refused = await host.runs("/scene import", {
    file: { name: "s.jsonl", data: jsonl(...rows) },
  });
  expect(refused.text).toContain("only a `name` and a `description`");

  const report = await host.runs("/scene import", { file: { name: "s.jsonl", data } });
  expect(report.text).toMatch(/Matched by name.*\nMirel$/m);
  expect((await exported(host, "troupe")).toString()).toBe(data.toString());
  model.writes("Again.");
  await host.runs("/reply regenerate");
  expect(model.writerRequests.at(-1).text).toContain(SMITH);
  expect(model.writerRequests.at(-1).text).not.toContain("A queen.");
});

test("a checkpoint has its own copy, and deleting both scenes leaves nothing of them", async () => {
  const table = await withTilda();
  const { ana } = table;
  const deletes = async () => {
    const { message } = await ana.runs("/scene delete");
    await ana.presses(message, message.buttons[0]);
  };
  await ana.runs("/scene checkpoint title:Forge");
  await deletes();
  await ana.runs("/scene open scene:Forge");
  expect(await speaks(table, "Tilda", "Mind the sparks.")).toContain(SMITH);
  await deletes();
  expect(JSON.stringify(await rowsOf(table))).not.toMatch(/Tilda|one-eyed/);
});

test("keeping makes a card of the sheet, and their takes and whispers stay theirs", async () => {
  const table = await withTilda();
  const { ana, ben, model, story, restart } = table;
  await ben.runs("/whisper character:Tilda text:I am the heir.");
  await (await ana.runs("/cast sheet character:Tilda")).submit({ Description: "A farrier." });
  await speaks(table, "Tilda", "Mind the sparks.");
  expect(await ana.completes("/cast keep character:")).toEqual(["Tilda"]);
  expect((await ana.runs("/cast keep character:Tilda")).text).toContain("this server's characters");
  expect((await ana.runs("/cast keep character:Tilda")).text).toContain("kept already");
  await restart();

  const { message } = await ana.runs("/character edit character:Tilda");
  const form = await ana.picks(message, "Edit a field", "Description");
  expect(form.modal.fields[0].value).toBe("A farrier.");
  await form.submit({ Description: "A master farrier." });
  model.writes("Hold still.");
  await ana.runs("/reply regenerate");
  expect(story()).toEqual(["Tilda: Hold still."]);
  expect(model.writerRequests.at(-1).text).toContain("A master farrier.");
  expect(model.writerRequests.at(-1).text).toContain("I am the heir.");
  expect((await ana.runs("/cast list")).text).not.toContain("this scene only");
});

test("keeping takes an owner who may author, and a name that is free", async () => {
  const { ana, ben } = await withTilda();
  await ana.runs("/character import", { file: cardFile("tilda") });
  expect((await ana.runs("/cast keep character:Tilda")).text).toContain(
    "already has a character “Tilda”. Rename that one",
  );
  await ana.runs("/scene owner", { member: ben });
  await ben.runs("/cast npc name:Hob description:A ferryman.");
  expect((await ben.runs("/cast keep character:Hob")).text).toContain("takes Manage Server");
  expect(await library(ana)).not.toContain("Hob");
  expect((await ben.runs("/cast list")).text).toMatch(/Tilda \(this scene.*Hob \(this scene/s);
});

test("keeping them again from a checkpoint overwrites neither the card nor that scene's sheet", async () => {
  const table = await withTilda();
  const { ana } = table;
  await ana.runs("/scene checkpoint title:Forge");
  await (await ana.runs("/cast sheet character:Tilda")).submit({ Description: "A farrier." });
  await ana.runs("/cast keep character:Tilda");
  await ends(ana);
  await ana.runs("/scene open scene:Forge");
  await ana.runs("/cast keep character:Tilda");
  expect(await speaks(table, "Tilda", "Mind the sparks.")).toContain(SMITH);
  expect((await ana.runs("/character edit character:Tilda")).text).not.toContain("one-eyed");
  await (await ana.runs("/cast sheet character:Tilda")).submit({ Description: "" });
  expect(await speaks(table, "Tilda", "Hold still.")).toContain("A farrier.");
});
