import { expect, test } from "vitest";
import { whispersForCopy } from "../../../src/story/whispers.ts";
import { openAsides } from "../../support/asides.ts";
import { ADDRESS, SECRET, saved } from "../../support/deleting.ts";
import { erases, jsonIn, onDisk, rowsOf } from "../../support/privacy.ts";

const ASKED = "Where does he live?";
const ECHO = "In Quince Lane, he says.";

const rowsWith = async (table, pattern = SECRET) =>
  (await rowsOf(table)).filter(({ value }) => pattern.test(value)).map(({ key }) => key);

/** The address is stored nowhere and told to nobody, and the whisper still counts as answered. */
async function expectAnswerGone(table) {
  await table.settled();
  expect(await rowsWith(table)).toEqual([]);
  expect(await table.inspectedWhispers()).toMatch(/does he live.*answer was removed/s);
  await table.ana.runs("/scene set rounds:quick");
  const told = await table.nextTold();
  expect(told).toMatch(/does he live\?\n.*already answered/);
  expect(told).not.toMatch(SECRET);
}

const REMOVALS = {
  deleted: (ben, post) => ben.delete(post),
  "edited out": (ben, post) => ben.edit(post, "I live nearby."),
};

test.each(
  Object.keys(REMOVALS).flatMap((how) =>
    ["a closed round", "the open round", "a round that closed later", "an undone round"].map(
      (where) => [how, where],
    ),
  ),
)("an answer goes with words that are %s in %s", async (how, where) => {
  const table = await openAsides([], { set: "rounds:go" });
  const { ana, ben, cy, aside, told } = table;
  await ana.says("We board.");
  await ana.runs("/go");
  await aside(cy, "Hello.", "An earlier answer.");
  const post = await ben.says(ADDRESS);
  if (/^(a closed|an undone)/.test(where)) await ana.runs("/go");
  await aside(cy, ASKED, ECHO);
  if (where === "an undone round") await ana.runs("/reply undo");
  if (where !== "the open round") {
    await ana.says("And then?");
    await ana.runs("/go");
    expect(told()).toContain(ECHO);
  }
  REMOVALS[how](ben, post);
  await expectAnswerGone(table);
  expect(told()).toContain("An earlier answer.");
});

test("an answer stays through an edit of other words, and the deletion of a later post", async () => {
  const { ana, ben, cy, aside, told, settled } = await openAsides([], { set: "rounds:go" });
  const post = await ben.says(`${ADDRESS} Knock twise.`);
  await aside(cy, ASKED, ECHO);
  ben.edit(post, `${ADDRESS} Knock twice.`);
  ben.delete(await ben.says("Never mind."));
  await settled();
  await ana.runs("/go");
  expect(told()).toContain(ECHO);
});

test("an answer stays through the deletion of an earlier post that it does not repeat", async () => {
  const { ana, ben, cy, aside, told, settled } = await openAsides([], { set: "rounds:go" });
  const post = await ben.says("Nice weather.");
  await ben.says(ADDRESS);
  await aside(cy, ASKED, ECHO);
  ben.delete(post);
  await settled();
  await ana.runs("/go");
  expect(told()).toContain(ECHO);
});

test("an answer goes with a reply that the X-card strikes", async () => {
  const table = await openAsides();
  const { ben, cy, model, aside, round } = table;
  model.writes("He lives in Quince Lane.");
  await round({ ana: "Well?" });
  await aside(cy, ASKED, ECHO);
  await ben.runsOn(table.lastReply(), "X-card");
  await table.ana.runs("/reply continue");
  // The X-card itself keeps a few words of the reply for some exchanges, as what to avoid.
  expect(table.model.writerRequests.at(-1).notes).toMatch(/does he live\?\n.*already answered/);
  expect(await rowsWith(table, /he says/)).toEqual([]);
});

test.each([
  ["deleted", ({ ben }, post) => ben.delete(post)],
  [
    "erased",
    async ({ ben, channel }) => {
      const press = async (answer, label) => ben.press((await answer.done()).message, label);
      await press(
        await press(await ben.run(channel, "/privacy"), "Erase my data"),
        "Erase for good",
      );
    },
  ],
])("an answer that was being written from %s words is written again", async (_, remove) => {
  const table = await openAsides();
  const { ben, cy, model, heldAside } = table;
  const post = await ben.says(ADDRESS);
  const { finish } = await heldAside(cy, ASKED);
  await remove(table, post);
  await saved(async () => (await rowsWith(table)).length === 0);
  model.writes("Nobody knows.");
  const { text } = await finish(ECHO);
  await table.settled();
  expect(text).toContain("Nobody knows.");
  expect(await rowsWith(table)).toEqual([]);
});

test("a member's export has their whisper without its answer, and erasing takes both", async () => {
  const table = await openAsides();
  const { ana, ben, cy, aside, round, nextTold } = table;
  await round({ ana: "We board." });
  await aside(ben, "canaryWhisper", "canaryAnswer <!-- canaryHidden -->");
  await aside(cy, "Hello.", "Hello yourself.");
  await nextTold();
  await ana.runs("/scene checkpoint title:Saved");

  const exported = jsonIn(
    await ben.presses((await ben.runs("/privacy")).message, "Export my data"),
  );
  expect(exported.scenes[0].whispers).toEqual([
    { authorId: ben.id, name: "Ben", characterId: expect.any(String), text: "canaryWhisper" },
  ]);
  const file = (await ana.runs("/scene export")).message.files[0].data;
  expect(String(file)).toContain("We board.");
  expect(String(file)).not.toContain("canary");

  await erases(ben);
  expect(await onDisk(table, ["canaryWhisper", "canaryAnswer"])).toEqual([]);
  expect(await nextTold()).toContain("Hello yourself.");
});

test("erasing a member takes the answers to others that may repeat them, in a checkpoint too", async () => {
  const table = await openAsides([], { set: "rounds:go" });
  const { ana, ben, cy, aside } = table;
  const post = await ben.says(ADDRESS);
  await aside(cy, ASKED, ECHO);
  await ana.runs("/scene checkpoint title:Saved");
  await ana.says("Onward.");
  await ana.runs("/go");
  await erases(ben);
  expect(await onDisk(table, ["Quince", post.id])).toEqual([]);
  await expectAnswerGone(table);
});

test("a checkpoint leaves out an answer that was removed while it was being copied", () => {
  const aside = { answer: ECHO, lastMessage: 2, lastExchange: 1, openPosts: [] };
  const before = { authorId: "1", name: "Cy", characterId: "m", text: ASKED, aside };
  const after = { ...before, aside: { ...aside, answer: "" } };
  expect(whispersForCopy([before], [after], 2)).toMatchObject([after]);
});

test("a member who erases their data during their own aside leaves nothing of it", async () => {
  const table = await openAsides();
  const { ben, channel, heldAside } = table;
  const { answer } = await heldAside(ben, ADDRESS);
  const press = async (to, label) => ben.press((await to.done()).message, label);
  await press(await press(await ben.run(channel, "/privacy"), "Erase my data"), "Erase for good");
  expect((await answer.done()).text).toContain("was not kept");
  await table.settled();
  expect(await rowsWith(table)).toEqual([]);
});
