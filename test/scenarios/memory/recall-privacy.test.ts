import { expect, test } from "vitest";
import { character, player } from "../../support/chats.ts";
import { editing, feedback, patches } from "../../support/editing.ts";
import { erases, rowsOf } from "../../support/privacy.ts";
import { importChat, openLongStory, padding, recalledIn } from "../../support/recall.ts";
import { allPages } from "../../support/state.ts";
import { addServer, fragmentFile } from "../../support/table.ts";

// Each secret stands beside the locket, and would be found with it.
const KNOWN = "The locket is silver.";
const SECRET = "The locket lies in Quince Lane.";
const ASK = "Where is the locket?";

async function expectOnlyKnown(table) {
  const request = await table.play(ASK);
  expect(recalledIn(request)).toContain(KNOWN);
  expect(request.text).not.toMatch(/quince/i);
}

const kindsWith = async (table, words) => [
  ...new Set(
    (await rowsOf(table))
      .filter(({ value }) => value.includes(words))
      .map(({ key }) => /:(\w+)/.exec(key)[1]),
  ),
];

test.each([
  [
    "an undone round",
    async ({ play, ana }) => {
      await play(SECRET);
      await ana.runs("/reply undo");
    },
  ],
  [
    "another take",
    async ({ play, ana }) => {
      await play("Go on.", SECRET);
      await ana.runs("/reply regenerate");
    },
  ],
  ["a reply's comment", ({ play }) => play("Go on.", `A locket. <!-- ${SECRET} --> Yes.`)],
  ["a remark out of character", ({ ana }) => ana.says(`(( ${SECRET} ))`)],
  ["a secret roll", ({ ben }) => ben.runs("/roll", { dice: "d20", for: SECRET, secret: true })],
])("%s is never recalled", async (_, hide) => {
  const table = await openLongStory();
  await table.play(KNOWN);
  await hide(table);
  await table.bury();
  await expectOnlyKnown(table);
});

test("a whisper, its answer and feedback are never recalled", async () => {
  const table = await openLongStory({ fragments: [feedback("advice")], server: "feedback:true" });
  table.model.calls("give_feedback", { advice: SECRET });
  await table.play(KNOWN);
  table.model.writes(`Yes. ${SECRET}`);
  await table.ben.runs("/whisper", { character: "Mirel", text: SECRET, answer: true });
  await table.bury();
  const recalled = await table.recalls(ASK);
  expect(recalled).toContain(KNOWN);
  expect(recalled).not.toMatch(/quince/i);
});

test("an import's hidden lines and swipes, other scenes and other servers are never recalled", async () => {
  const swipes = { swipes: [SECRET, "A locket."], swipe_id: 1 };
  const hidden = [character("Mirel", "A locket.", swipes), player(SECRET, { is_system: true })];
  const table = await openLongStory({ rows: [player(KNOWN), ...hidden, ...padding(60)] });
  const { house, guild } = table;
  const neighbour = house.member(guild, guild.addChannel("next"), "Cy", {
    permissions: ["ManageGuild", "ManageChannels"],
  });
  for (const person of [neighbour, addServer(house).ana]) {
    await importChat(person, [player(SECRET), ...padding(60).slice(1)]);
    expect(recalledIn(await table.play(ASK, undefined, person))).toContain(SECRET);
  }
  await expectOnlyKnown(table);
});

/** Ben and Mirel each tell a secret, and Ana's question has recalled both. */
async function openWithSecrets(options) {
  const table = await openLongStory(options);
  await table.play(KNOWN);
  const post = await table.ben.says(SECRET);
  await table.play("Go on.", "The locket was cursed in Tarn.");
  const reply = table.lastReply();
  await table.bury();
  const question = await table.ana.says(ASK);
  const recalled = recalledIn(table.written().at(-1));
  expect(recalled).toContain(`Ben: ${SECRET}`);
  expect(recalled).toContain("Tarn");
  return Object.assign(table, { post, reply, question });
}

test("an edited line is recalled as it now reads, and by its new words", async () => {
  const table = await openWithSecrets();
  table.ben.edit(table.post, "The locket lies in Medlar Lane.");
  await table.wait(5);
  expect(await table.recalls("Why Medlar?")).toContain("Ben: The locket lies in Medlar Lane.");
  await expectOnlyKnown(table);
  expect(await kindsWith(table, "Quince")).toEqual([]);

  const { note, prompt } = await table.promptView(table.question);
  expect(note).toContain("recalled has been changed or removed since");
  expect(prompt).toContain(`Ana: ${KNOWN}`);
  expect(prompt).not.toMatch(/Quince|Medlar/);
  const inspector = await table.ana.runs(`/inspect message:${table.question.id}`);
  await table.ana.picks(inspector.message, "Look closer", "Recall");
  expect(await allPages(table.ana, inspector)).toContain("since been changed or removed");
});

test.each([
  ["deleted", (table) => table.ben.delete(table.post)],
  ["erased with its author", (table) => erases(table.ben)],
])("a line that is %s is recalled no more, and is in no record", async (_, remove) => {
  const table = await openWithSecrets();
  await remove(table);
  await table.wait(5);
  await expectOnlyKnown(table);
  await table.restart();
  await expectOnlyKnown(table);
  expect(await kindsWith(table, "Quince")).toEqual([]);
});

test("a reply that the X-card struck is recalled no more", async () => {
  const table = await openWithSecrets();
  await table.ben.runsOn(table.reply, "X-card");
  await table.wait(5);
  const recalled = await table.recalls(ASK);
  expect(recalled).toContain(KNOWN);
  expect(recalled).not.toContain("Tarn");
});

test("deleting the question takes its words out of the record of what was recalled", async () => {
  const table = await openLongStory({ rows: [player(KNOWN), ...padding(60).slice(1)] });
  const question = await table.ana.says("Where is the LOCKET?");
  expect(await kindsWith(table, "LOCKET")).toContain("exchange");
  table.ana.delete(question);
  await table.wait(5);
  expect(await kindsWith(table, "LOCKET")).toEqual([]);
});

test("the Inspector shows what was recalled, from where and why, and keeps no copy", async () => {
  const rows = [player(SECRET, { send_date: "2024-03-03T16:05:00Z" }), ...padding(60).slice(1)];
  const table = await openLongStory({ rows });
  await table.ana.runs("/fragment import", { file: fragmentFile([editing("polish")]) });
  table.model.calls("editor_find_replace", patches(["Mm", "Hm"]));
  const question = await table.ana.says(ASK);

  const page = await table.inspected();
  expect(page).toContain(
    `**Rook**: ${SECRET}\n-# Message 1, <t:1709481900:D> · has “locket” · 100%`,
  );
  expect(page).toContain("stands near a match");
  expect(await kindsWith(table, "Quince")).toEqual(["message"]);

  const [edit] = table.model.requestsFor("editor_find_replace");
  for (const [step, { messages }] of [
    [/Writer/, table.written().at(-1)],
    [/Edit/, edit],
  ]) {
    const { note, prompt } = await table.promptView(question, step);
    expect(note).toBe("The prompt, as it was sent.");
    expect(prompt).toContain(SECRET);
    expect(prompt).toContain(
      messages.map(({ role, content }) => `===== ${role} =====\n${content}\n`).join("\n"),
    );
  }
});

test("the Inspector shows a prompt that had chapters and no history as it was sent", async () => {
  const table = await openLongStory();
  const { ana } = table;
  const posts = [];
  for (const text of [SECRET, SECRET, KNOWN, ASK])
    posts.push(await ana.says(`${text} ${"On we go. ".repeat(40)}`));
  await ana.runs("/scene compress");
  await ana.runs("/reply undo");
  ana.delete(posts[2]);
  await ana.runs("/reply regenerate");
  const { messages, text } = table.written().at(-1);
  expect(text).not.toContain("locket");

  const { note, prompt } = await table.promptView(table.lastReply());
  expect(note).toBe("The prompt, as it was sent.");
  expect(prompt).toContain(
    messages.map(({ role, content }) => `===== ${role} =====\n${content}\n`).join("\n"),
  );
});

test("no copy is kept of passages that spell the start of Troupe's tag between them", async () => {
  const rows = [player(`${SECRET} <`), character("Trouper", "Oh."), ...padding(60)];
  const table = await openLongStory({ rows });
  const question = await table.ana.says(ASK);
  const { last } = table.written().at(-1);
  expect(last).toContain(SECRET);
  expect(await kindsWith(table, "Quince")).toEqual(["message"]);
  expect((await table.promptView(question)).prompt).toContain(last);
});
