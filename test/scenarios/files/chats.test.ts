import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { character, FORMAT_1, GROUP_CHAT, jsonl, player, rowsIn } from "../../support/chats.ts";
import { sql } from "../../support/privacy.ts";
import { isSummary, summaryFor } from "../../support/state.ts";
import { addServer, cardFile, openTable } from "../../support/table.ts";

const upload = (data) => ({ file: { name: "chat.txt", data } });
const imports = (person, rows) => person.runs("/scene import", upload(jsonl(...rows)));

async function exported(person, format) {
  const answer = await person.runs("/scene export", { format });
  expect(answer.ephemeral).toBe(true);
  return answer.message.files[0];
}

const longChat = (length) =>
  Array.from({ length }, (_, n) =>
    n % 2 === 0
      ? character("Mirel", `Reply ${n}. ${"Tea. ".repeat(40)}`.trim(), { swipes: [`Other ${n}.`] })
      : player(`Line ${n}.`),
  );

test("a group chat goes on from its last reply, which alone is posted", async () => {
  const { ana, model, plans, story, lastReply } = await openTable();
  await ana.runs("/character import", { file: cardFile({ name: "mirel", description: "Shy." }) });

  const answer = await imports(ana, GROUP_CHAT);

  expect(answer.ephemeral).toBe(true);
  expect(answer.text).toContain("Read 7 messages from a SillyTavern chat.");
  expect(answer.text).toMatch(
    /Matched.*\nmirel\n\n.*Created.*\nOsk\n\n.*Not used.*\n.*author's note/,
  );
  expect(answer.text).not.toContain("longer than");
  expect(story()).toEqual(["Osk: We are out."]);
  expect(lastReply().buttons).toContain("2/3");

  await ana.runs("/persona set name:Rook");
  plans("mirel").writes("Toast, then.");
  await ana.says("Anything?");

  const { text } = model.writerRequests[0];
  for (const part of ["Shy.", "System: Rain begins.", "Osk: We are out.", "Rook: Anything?"]) {
    expect(text).toContain(part);
  }
  expect(text).not.toMatch(/under the mat|We have plenty|Rook and Rook/);
});

test("imported replies can be switched, regenerated and undone", async () => {
  const { ana, model, story, lastReply } = await openTable();
  await imports(ana, GROUP_CHAT);

  await ana.presses(lastReply(), "▶");
  expect(story()).toEqual(["Osk: Ask her."]);

  model.writes("Burnt, sorry.");
  await ana.runs("/reply regenerate");
  expect(story()).toEqual(["Osk: Burnt, sorry."]);
  expect(model.writerRequests[0].text).toContain("Mirel: Coming up.");
  expect(lastReply().buttons).toContain("4/4");

  await ana.runs("/reply undo");
  expect(story()).toEqual(["System: Rain begins."]);
  expect(lastReply().buttons).not.toContain("Regenerate");
  expect((await ana.runs("/reply regenerate")).text).toContain("No model wrote that");

  await ana.runs("/reply undo back:true");
  expect(story()).toEqual(["System: Rain begins.", "Osk: Burnt, sorry."]);
  expect((await ana.runs("/inspect")).text).toContain("exchange 3");
});

test("going back to the opening and returning does not post all that lies between", async () => {
  const { ana, story } = await openTable();
  await imports(ana, longChat(41));

  await ana.presses((await ana.runs("/reply take number:1 message:#2")).message, "Switch take");
  expect(story()).toEqual(["Mirel: Other 0."]);
  await ana.runs("/reply take number:2");
  expect(story()).toEqual([expect.stringContaining("Reply 40.")]);
});

test("a chat longer than the context is answered from its end, and then summarised", async () => {
  const { ana, model } = await openTable({ env: { MODEL_CONTEXT: "4096" } });
  expect((await imports(ana, longChat(201))).text).toContain("longer than the model's context");

  model.otherwise((request) => (isSummary(request) ? summaryFor(request) : "More?"));
  await ana.says("Yes.");
  await ana.says("Again.");

  const [first] = model.writerRequests;
  expect(isSummary(first)).toBe(false);
  expect(first.text).toContain("Reply 200.");
  expect(first.text).not.toContain("Reply 0.");
  // Newest first, and each message in one of them.
  const chapters = model.requests.filter(isSummary).toReversed();
  const summarised = chapters.flatMap(({ text }) => text.match(/(?<=(Reply|Line) )\d+/g));
  expect(summarised.map(Number)).toEqual([...summarised.keys()]);
  const { system, text } = model.writerRequests.at(-1);
  expect(system).toContain(chapters.map(summaryFor).join("\n\n"));
  expect(text).toMatch(new RegExp(`Line ${summarised.length}\\..*Reply 200\\..*Again\\.`, "s"));
});

test("someone who may start scenes but not author needs the cast to be there", async () => {
  const { ana, ben, join, story } = await openTable();
  const cy = join("Cy", { permissions: ["ManageChannels"] });
  await ana.runs("/character import", { file: cardFile("Mirel") });

  expect((await imports(ben, GROUP_CHAT)).text).toContain("takes Manage Channels");
  expect((await imports(cy, FORMAT_1)).text).toContain(
    "lacks the character “Osk” and the state fragment “Debts”",
  );
  expect((await cy.runs("/scene list")).text).toContain("None yet");

  await ana.runs("/character import", { file: cardFile("Osk") });
  await imports(cy, GROUP_CHAT);
  expect(story()).toEqual(["Osk: We are out."]);
  expect((await imports(ana, GROUP_CHAT)).text).toContain("already has a scene");
  expect((await ana.runs("/scene export")).text).toContain("Only the scene's owner");
});

test("a scene exports as a transcript and as a SillyTavern chat, hidden lines included", async () => {
  const { ana } = await openTable();
  await imports(ana, GROUP_CHAT);

  const transcript = await exported(ana, "markdown");
  expect(transcript.name).toBe("mirel-and-osk.md");
  expect(transcript.data.toString()).toContain(
    "**Rook**\n> Two teas.\n\n**Mirel** *(hidden from the cast)*\n> The key is under the mat.\n",
  );
  expect(transcript.data.toString()).not.toContain("We have plenty.");

  const [header, ...posts] = rowsIn((await exported(ana, "sillytavern")).data);
  expect(header).toMatchObject({ user_name: "Rook", character_name: "Mirel" });
  expect(posts.map(({ mes }) => mes)).toEqual(GROUP_CHAT.slice(1).map(({ mes }) => mes));
  expect(posts[2].is_system).toBe(true);
  expect(posts[3].extra.type).toBe("narrator");
  expect(posts[6]).toMatchObject({ swipes: GROUP_CHAT[7].swipes, swipe_id: 1 });
  expect(posts[6].extra.gen_id).toBe(posts[5].extra.gen_id);
});

test("a long run of hidden lines survives a checkpoint", async () => {
  const { ana } = await openTable();
  const texts = ["a", "b", "c"].map((letter) => letter.repeat(60_000));
  const hidden = texts.map((text) => player(text, { is_system: true }));
  await imports(ana, [...hidden, character("Mirel", "Well?")]);

  await ana.runs("/scene checkpoint title:Copy");
  await ana.presses((await ana.runs("/scene end")).message, "End the scene");
  await ana.runs("/scene open scene:Copy");

  const posts = rowsIn((await exported(ana, "sillytavern")).data).slice(1);
  expect(posts.map(({ mes }) => mes)).toEqual([...texts, "Well?"]);
});

test("a scene that was played moves to another server whole", async () => {
  const { ana, ben, house, model, settled } = await openTable({
    cast: [{ name: "Mirel", description: "Keeps keys.", first_mes: "Welcome." }],
    fragments: [{ id: "debt", field_type: "state" }],
  });
  model.writes("One coin.").calls("update_state", { debt: "one coin" });
  await ben.says("Tea.");
  model.writes("Two coins.").calls("update_state", { debt: "two coins" });
  await ana.runs("/reply regenerate");
  const { data } = await exported(ana);
  expect(data.toString()).not.toMatch(/\d{17}/);

  const away = addServer(house);
  await settled();
  const answer = await away.ana.runs("/scene import", upload(data));

  expect(answer.text).toMatch(/State fragments added.*\nDebt/);
  expect(away.story()).toEqual(["Mirel: Two coins."]);
  expect((await exported(away.ana)).data).toEqual(data);
  expect((await away.ana.runs("/state show")).text).toContain("two coins");
  await away.ana.runs("/reply take number:1");
  expect((await away.ana.runs("/state show")).text).toContain("one coin");
});

const atlas = (content) => ({
  file: {
    name: "Atlas.json",
    data: Buffer.from(JSON.stringify({ entries: { 0: { key: ["mill"], content, depth: 4 } } })),
  },
});

/** A scene with one book attached, one that acts everywhere and one unused, and its export. */
async function exportedWithLore() {
  const table = await openTable({ cast: ["Mirel"] });
  const { ana } = table;
  await ana.runs("/lore import", atlas("The mill is haunted."));
  await ana.runs("/lore attach book:Atlas");
  for (const [name, content] of [
    ["Laws", "No mill may grind by night."],
    ["Spare", "Unused."],
  ]) {
    await ana.runs("/lore import", { file: { ...atlas(content).file, name: `${name}.json` } });
  }
  await ana.runs("/lore attach book:Laws everywhere:true");
  const away = addServer(table.house);
  await table.settled();
  return { ...table, away, data: (await exported(ana)).data };
}

test("a scene takes its lorebooks to another server, beside one of the same name", async () => {
  const { away, model, data } = await exportedWithLore();
  await away.ana.runs("/lore import", atlas("The mill is new."));
  const answer = await away.ana.runs("/scene import", upload(data));
  expect(answer.text).toMatch(/Lorebooks added.*\nAtlas \(2\) and Laws/);

  model.writes("Not that mill.");
  await away.ben.says("To the mill!");
  expect(model.writerRequests[0].text.match(/The mill is \w+|No mill may|Unused/g).sort()).toEqual([
    "No mill may",
    "The mill is haunted",
  ]);
  const book = await away.ana.runs("/lore export", { book: "Atlas (2)" });
  expect(JSON.parse(book.message.files[0].data).entries[0]).toMatchObject({ depth: 4 });
});

test("on its own server, a scene is given the books that are there, and none is added", async () => {
  const { ana, data } = await exportedWithLore();
  await ana.presses((await ana.runs("/scene end")).message, "End the scene");
  const answer = await ana.runs("/scene import", upload(data));
  expect(answer.text).toMatch(/which this server had.*\nAtlas and Laws/);
  expect((await ana.runs("/lore list")).text).not.toContain("(2)");
  expect((await exported(ana)).data).toEqual(data);
});

test("an owner who may not read lorebooks exports the scene without them, and is told", async () => {
  const { ana, ben } = await exportedWithLore();
  await ana.runs("/scene owner", { member: ben });
  const answer = await ben.runs("/scene export");
  expect(answer.text).toContain("lorebooks are left out");
  expect(String(answer.message.files[0].data)).not.toMatch(/haunted|Laws/);
});

test("a damaged lorebook is left out of an export, which says so", async () => {
  const table = await exportedWithLore();
  await sql(
    table,
    "UPDATE keyv SET value = '{' WHERE key LIKE '%lorebook/%' AND value LIKE '%haunted%'",
  );
  await table.restart();
  const { text } = await table.ana.runs("/scene export");
  expect(text).toMatch(/holds 1 lorebook\.\nLeft out: 1 damaged lorebook/);
});

test("someone who may not add lorebooks is told which were left out", async () => {
  const { away, data } = await exportedWithLore();
  await away.ana.runs("/character import", { file: cardFile("Mirel") });
  const cy = away.join("Cy", { permissions: ["ManageChannels"] });
  const answer = await cy.runs("/scene import", upload(data));
  expect(answer.text).toMatch(/Lorebooks left out.*\nAtlas and Laws/);
  expect((await away.ana.runs("/lore list")).text).not.toContain("Atlas");
});

test.each([
  ["server", (ana) => ana.runs("/server export")],
  ["member", async (ana) => ana.presses((await ana.runs("/privacy")).message, "Export my data")],
])("every import says what a %s's export is", async (_, exports) => {
  const { ana } = await openTable();
  const [{ data }] = (await exports(ana)).message.files;
  for (const command of ["scene", "character", "lore", "fragment"]) {
    const answer = await ana.runs(`/${command} import`, upload(data));
    expect(answer.text).toContain("no command imports it");
  }
});

test("a file's avatar link is checked like a typed one", async () => {
  const { ana } = await openTable();
  const card = { name: "Osk", avatarUrl: "not a link" };
  await imports(ana, FORMAT_1.with(2, { kind: "character", card }));
  expect(rowsIn((await exported(ana)).data)[2].card).toMatchObject({ name: "Osk", avatarUrl: "" });
});

const samples = process.env.TROUPE_SAMPLES;

test.runIf(samples)("the chats in TROUPE_SAMPLES import as its index says", async () => {
  const index = JSON.parse(readFileSync(join(samples, "index.json"), "utf8"));
  const chats = index.filter(({ kind }) => kind === "chat");
  expect(chats.length).toBeGreaterThan(0);
  for (const { file, expect: facts } of chats) {
    const { ana, story } = await openTable();
    const answer = await ana.runs("/scene import", upload(readFileSync(join(samples, file))));
    const posts = rowsIn((await exported(ana, "sillytavern")).data).slice(1);

    expect(answer.text).toContain(`Read ${facts.messages} messages`);
    expect(posts).toHaveLength(facts.messages);
    expect([...new Set(posts.map(({ name }) => name))]).toEqual(facts.speakers);
    expect(story()).toHaveLength(1);
  }
});
