import { expect, test } from "vitest";
import { erases, rowsOf } from "../../support/privacy.ts";
import { openTable } from "../../support/table.ts";

const DRAFT = "Tilda is a smith from Quince Lane. She has one eye.";
const MIREL = { name: "Mirel", description: "She poisoned Tilda with hemlock." };

/** Ben and then Mirel have spoken of Tilda. Ana wrote in the same round, of something else. */
async function openForge(options) {
  const table = await openTable({ cast: [MIREL], set: "stream:final", ...options });
  const { ana, ben, model } = table;
  model.writes("Tilda has one eye.<!-- Tilda is a spy -->");
  const aside = ana.posts("I look at the rain.");
  const said = await ben.says("My sister Tilda is a smith in Quince Lane.");
  return { ...table, said, aside };
}

async function drafted(options) {
  const table = await openForge(options);
  table.model.writes(DRAFT);
  return { ...table, answer: await table.ana.runs("/cast npc name:Tilda") };
}

const sheetOf = async (ana) =>
  (await ana.runs("/cast sheet character:Tilda")).modal.fields[0].value ?? "";
const castOf = async (ana) => (await ana.runs("/cast list")).text;

test("the draft is made from what the table has seen of them, and only the owner is shown it", async () => {
  const { ana, ben, model, channel } = await openForge({ start: "premise:Tilda's forge is cold." });
  await ben.runs("/whisper character:Mirel text:Tilda owes me gold.");
  await ana.runs("/direct", { note: "Tilda dies tonight." });
  await ana.runs("/narrate text:Tilda was undone.");
  await ana.runs("/reply undo");
  await ana.runs("/narrate text:Mind the sparks. as:Tilda");
  const before = model.requests.length;
  model.writes(`Here it is:\n${DRAFT}`);
  const answer = await ana.runs("/cast npc name:Tilda");

  expect(model.requests).toHaveLength(before + 1);
  const { story, text } = model.requests.at(-1);
  expect(story.split("\n\n")).toEqual([
    "Premise: Tilda's forge is cold.",
    "Ben: My sister Tilda is a smith in Quince Lane.",
    "Mirel: Tilda has one eye.",
    "Tilda: Mind the sparks.",
  ]);
  expect(text).not.toMatch(/hemlock|spy|gold|dies|undone/);
  expect([answer.ephemeral, answer.text]).toEqual([true, expect.stringContaining(DRAFT)]);
  expect(channel.messages.at(-1).content).toBe("-# **Tilda** joins the scene.");
  expect(await sheetOf(ana)).toBe(DRAFT);
});

test("in a long story it reads the first and the latest mentions, around the name, within the context", async () => {
  const { ana, model } = await openTable({ cast: ["Mirel"], env: { MODEL_CONTEXT: "4096" } });
  const rain = "The rain goes on. ".repeat(45);
  for (let n = 1; n <= 14; n++)
    await ana.runs("/narrate", { text: `${rain}Tilda strikes ${n} times. ${rain}` });
  model.writes(DRAFT);
  await ana.runs("/cast npc name:Tilda");
  const [{ text, body }] = model.requests;
  expect(text.match(/(?<=strikes )\d+/g).join()).toBe("1,2,3,4,7,8,9,10,11,12,13,14");
  expect(text.length / 4 + body.max_tokens).toBeLessThan(4096);
});

test("a name that the story does not have costs no call", async () => {
  const { ana, ben, model } = await openTable({ cast: [MIREL], set: "rounds:go" });
  expect((await ana.runs("/cast npc name:Tilda")).text).toContain("The story has not named");
  await ben.says("Where is Tilda?");
  expect((await ana.runs("/cast npc name:Tilda")).text).toContain("Only the open round names");
  expect(model.requests).toEqual([]);
});

test("an answer that is no description adds nobody", async () => {
  const { ana, model } = await openForge();
  const { task } = model.writerRequests[0];
  for (const answer of [
    " ",
    "Tilda.",
    "I cannot describe Tilda.",
    "Sorry, Tilda is unknown to me.",
    "Tilda is not described in the passages.",
    "Tilda: Mind the sparks, brother!",
    "Ben: Tilda is a smith.",
    "*Tilda lifts her hammer.*",
    "The rain goes on.",
    "Describe Tilda, going by the passages above.",
    `Tilda is a smith. ${task}`,
  ]) {
    model.writes(answer);
    expect((await ana.runs("/cast npc name:Tilda")).text, answer).toContain("Nothing was drafted");
  }
  model.fails({ status: 401 });
  expect((await ana.runs("/cast npc name:Tilda")).text).toContain("Nothing was drafted");
  expect(await castOf(ana)).not.toContain("Tilda");
});

test("a draft runs no macro, and loses a sentence that was cut off", async () => {
  const { ana, model } = await openForge();
  model.writes("Tilda is a {{description}} smith. She has", { cutShort: true });
  await ana.runs("/cast npc name:Tilda");
  expect(await sheetOf(ana)).toBe("Tilda is a description smith.");
});

test("a draft counts toward the owner's limit", async () => {
  const { ana, model } = await openTable({ cast: [MIREL], env: { PLAYER_DAILY_TOKENS: "50" } });
  await ana.runs("/narrate text:Tilda and Hob come in.");
  model.writes(DRAFT);
  await ana.runs("/cast npc name:Tilda");
  expect((await ana.runs("/cast npc name:Hob")).text).toMatch(/tokens|budget|limit/);
  expect(model.requests).toHaveLength(1);
});

test("erasing a player takes the draft from the scene and its checkpoint, but not the owner's words", async () => {
  const table = await drafted();
  const { ana, ben, restart } = table;
  await ana.runs("/scene checkpoint title:Forge");
  await (await ana.runs("/cast sheet character:Tilda")).submit({
    Description: `${DRAFT} She lies.`,
  });
  await restart();
  await erases(ben);
  expect(JSON.stringify(await rowsOf(table))).not.toMatch(new RegExp(`Quince|${ben.id}`));
  expect(await sheetOf(ana)).toBe("She lies.");
});

test("erasing takes the prompts that held the draft, on a branch that the player never wrote on", async () => {
  const table = await openTable({ cast: ["Mirel"], set: "stream:final" });
  const { ana, ben, model } = table;
  await ana.runs("/narrate text:Night falls.");
  model.writes("Indeed.").writes(DRAFT).writes("Mind the sparks.");
  await ben.says("Tilda is a smith in Quince Lane.");
  await ana.runs("/cast npc name:Tilda");
  await ana.runs("/reply undo");
  await ana.runs("/cast speak character:Tilda");
  expect(model.writerRequests.at(-1).text.match(/Quince/g)).toHaveLength(1);
  const prompts = async () =>
    JSON.stringify((await rowsOf(table)).filter(({ key }) => key.includes("trace")));
  expect(await prompts()).toContain("smith from Quince");
  await erases(ben);
  expect(await prompts()).not.toContain("Quince");
});

test("a draft goes with a post that it came from, and with no other, and can be made again", async () => {
  const { ana, ben, said, aside, model, wait, channel } = await drafted();
  ana.delete(aside);
  ben.edit(said, "My cousin Tilda is a smith in Quince Lane.");
  await wait(5);
  expect(await sheetOf(ana)).toBe(DRAFT);

  ben.delete(said);
  await wait(5);
  expect(await castOf(ana)).toContain("Tilda (this scene only, no description)");
  model.writes("Tilda has a single eye.");
  await ana.runs("/cast npc name:Tilda");
  expect(model.requests.at(-1).text).not.toContain("Quince");
  expect(await sheetOf(ana)).toBe("Tilda has a single eye.");
  expect(channel.messages.filter(({ content }) => content.includes("joins"))).toHaveLength(1);

  await ben.runs("/x");
  expect(await sheetOf(ana)).toBe("");
});

test.each([
  ["deletes the line", ({ ben, said }) => ben.delete(said)],
  [
    "is erased",
    async ({ ben, channel }) => {
      const asked = await ben.press((await ben.run(channel, "/privacy")).message, "Erase my data");
      await ben.press(asked.message, "Erase for good");
    },
  ],
])("if a player %s while the model writes, the draft is made again", async (_, remove) => {
  const table = await openForge();
  const { ana, model, channel, settled } = table;
  const first = model.streams();
  const running = ana.run(channel, "/cast npc name:Tilda");
  await first.started;
  await table.tick(2);
  await remove(table);
  const hasLine = async () => JSON.stringify(await rowsOf(table)).includes("My sister");
  await expect.poll(hasLine, { timeout: 20_000 }).toBe(false);
  model.writes("Tilda has a single eye.");
  await first.send(DRAFT);
  await first.end();
  await running;
  await settled();
  expect(await sheetOf(ana)).toBe("Tilda has a single eye.");
});

test("a set-up's file has no draft, which is story, but has what the owner added to it", async () => {
  const { ana } = await drafted();
  await (await ana.runs("/cast sheet character:Tilda")).submit({
    Description: `${DRAFT} She hums.`,
  });
  const { message, text } = await ana.runs("/setup export");
  const file = String(message.files[0].data);
  expect(file).not.toMatch(/Quince|one eye/);
  expect(JSON.parse(file).cast[1]).toMatchObject({ npc: true, sheet: "She hums." });
  expect(text).toMatch(/drafted from the story.*Tilda/s);
});
