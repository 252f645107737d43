import { expect, test } from "vitest";
import { openStory, toldTo } from "../../support/branching.ts";

const FAR_BACK =
  /^That takes Mirel's reply, 2 later posts by the cast and 2 messages from Ben and Ana out of the story\./;
const OWNERS_TO_MAKE = /^Someone has written since that reply, so only the owner/;
const TOLD_TABLE = "-# Ana is replacing Mirel's reply, which Ben had already answered.";

/** Three exchanges. The first reply has a second take, "Uno.". */
async function threeExchanges() {
  const table = await openStory({ set: "stream:final" });
  const { ana, ben, play } = table;
  const [{ reply }] = await play([ana, "Hello?", "One."]);
  await ana.runs("/reply edit text:Uno.");
  await ana.runs("/reply take number:1");
  await play([ben, "And me?", "Two."], [ana, "Go on.", "Three."]);
  return { ...table, first: reply };
}

/** A reply with two takes, and Ben's answer to it waiting for `/go`. */
async function answeredInOpenRound() {
  const table = await openStory();
  const { ana, ben, play, join, notices } = table;
  const [{ reply }] = await play([ana, "Well?", "One."]);
  await ana.runs("/reply edit text:Two.");
  await ana.runs("/scene set rounds:go");
  await ben.says("Two it is.");
  const remarks = () => notices().filter((it) => !it.includes("`/go`"));
  return { ...table, reply, remarks, cy: join("Cy") };
}

const menu = (name) => (person, post) => person.runsOn(post, name);
const slash = (line) => (person, post) => person.runs(`/reply ${line}`, { message: post.id });
const latest = (line) => (person) => person.runs(`/reply ${line}`);
const press = (label) => (person, post) => person.presses(post, label);
const form = (name, values) => async (person, post) =>
  (await person.runsOn(post, name)).submit(values);

/** The question, whether it is the answer itself or follows a button's silent one. */
const questionOf = (answer) => answer.followUps.at(-1) ?? answer.message;
const agree = (person, question) => person.presses(question, question.buttons.at(-2));

test.each([
  ["/reply regenerate", slash("regenerate"), "New."],
  ["Regenerate", menu("Regenerate"), "New."],
  ["/reply rewrite", slash("rewrite instruction:Colder"), "New."],
  ["Rewrite", form("Rewrite", { "What to change": "Colder" }), "New."],
  ["/reply edit", slash("edit text:Mine."), "Mine."],
  ["Edit reply", form("Edit reply", { Reply: "Mine." }), "Mine."],
  ["/reply take", slash("take number:2"), "Uno."],
  ["Next take", menu("Next take"), "Uno."],
  ["/reply replay", slash("replay"), "New."],
  ["Replay", menu("Replay"), "New."],
])("%s on an earlier reply counts what would go, and waits", async (name, act, expected) => {
  const { ana, model, first, story, notices, told, restart } = await threeExchanges();
  const before = story();
  const question = questionOf(await act(ana, first));
  expect(question.text).toMatch(FAR_BACK);
  expect(question.ephemeral).toBe(true);
  expect(story()).toEqual(before);

  await restart();
  if (expected === "New.") model.writes("New.");
  await agree(ana, question);
  expect(story()).toEqual(["Ana: Hello?", `Mirel: ${expected}`, "Ben: And me?", "Ana: Go on."]);
  expect(notices()).toHaveLength(1);
  expect(told().includes("Colder")).toBe(/rewrite/i.test(name));
});

test("Cancel changes nothing", async () => {
  const { ana, first, story } = await threeExchanges();
  const before = story();
  const { message } = await ana.runsOn(first, "Next take");
  await ana.presses(message, "Cancel");
  expect([message.text, story()]).toEqual(["Nothing was changed.", before]);
});

test("an answer counts only for the story that it was asked about", async () => {
  const { ana, ben, first, play, story } = await threeExchanges();
  const { message } = await ana.runs("/reply edit text:Mine.", { message: first.id });
  await play([ben, "More.", "Four."]);

  await agree(ana, message);
  expect(message.text).toMatch(/^The story has moved on.* 3 later posts .* 3 messages /);
  expect(story().at(-1)).toBe("Mirel: Four.");
  await agree(ana, message);
  expect(story()[1]).toBe("Mirel: Mine.");
});

test("a question is no use once the scene is someone else's", async () => {
  const { ana, ben, first, story } = await threeExchanges();
  const before = story();
  const edit = await ana.runs("/reply edit text:Mine.", { message: first.id });
  const take = await ana.runsOn(first, "Next take");
  await ana.runs("/scene owner", { member: ben });
  expect(toldTo(await agree(ana, edit.message))).toMatch(/^Only the scene's owner/);
  expect(toldTo(await agree(ana, take.message))).toMatch(OWNERS_TO_MAKE);
  expect(story()).toEqual(before);
});

test("switching the greeting of a story under way asks", async () => {
  const card = { name: "Mirel", first_mes: "Welcome.", alternate_greetings: ["Go away."] };
  const { ana, ben, play, lastReply } = await openStory({ cast: [card] });
  const greeting = lastReply();
  await play([ben, "Thanks.", "Sit."]);
  expect((await ben.runsOn(greeting, "Next take")).text).toMatch(OWNERS_TO_MAKE);
  expect((await ana.runsOn(greeting, "Next take")).text).toContain("1 later post by the cast");
  expect(lastReply().content).toBe("Sit.");
});

test("going back asks if more than one exchange has been played since", async () => {
  const { ana, ben, play, lastReply } = await threeExchanges();
  const undone = await ana.runs("/reply undo");
  await play([ben, "Instead.", "Four."], [ana, "So.", "Five."]);
  await ana.presses(undone.message, "Take it back");
  expect(undone.message.text).toContain("1 later post by the cast and 2 messages");
  expect(lastReply().content).toBe("Five.");
  await agree(ana, undone.message);
  expect(lastReply().content).toBe("Three.");
});

test("a player is asked about the cast's later posts, and may not remove narration", async () => {
  const { ana, ben, model, play, story } = await openStory();
  const [{ reply }] = await play([ana, "Well?", "One."]);
  await ana.runs("/narrate text:Night falls.");
  expect((await ben.runsOn(reply, "Regenerate")).text).toMatch(OWNERS_TO_MAKE);
  await ana.runs("/reply undo");

  model.writes("Two.").writes("New.");
  await ben.runs("/reply continue");
  await agree(ben, (await ben.runsOn(reply, "Regenerate")).message);
  expect(story()).toEqual(["Ana: Well?", "Mirel: New."]);
});

test.each(["edit text:Mine.", "rewrite instruction:Colder", "take number:2"])(
  "after the X-card, /reply %s leaves the unanswered round in the story",
  async (line) => {
    const { ana, ben, model, play, wait, notices, told } = await openStory();
    await play([ana, "Hello?", "One."]);
    await ana.runs("/reply edit text:Uno.");
    await ana.runs("/reply take number:1");
    await play([ben, "And me?", "Spiders."]);
    await wait(10);
    await ben.runs("/x");

    expect((await ana.runs(`/reply ${line}`)).text).toContain("1 message from Ben out of");
    expect(notices().join()).not.toContain("no longer part");
    model.writes("Two.");
    await ana.runs("/reply regenerate");
    expect(told()).toMatch(/One\.\s+<troupe>[^<]+<\/troupe>\s+Ben: And me\?/);
  },
);

const NEW_TAKES = [
  ["/reply regenerate", latest("regenerate"), "New."],
  ["the Regenerate button", press("Regenerate"), "New."],
  ["/reply take", latest("take number:1"), "One."],
  ["◀", press("◀"), "One."],
  ["Next take", menu("Next take"), "One."],
];

test.each(NEW_TAKES)("%s is not a player's once someone else has answered", async (_, act) => {
  const { cy, reply } = await answeredInOpenRound();
  expect(toldTo(await act(cy, reply))).toMatch(OWNERS_TO_MAKE);
  expect(reply.content).toBe("Two.");
});

test.each([
  ...NEW_TAKES,
  ["/reply edit", latest("edit text:Mine."), "Mine."],
  ["/reply replay", latest("replay"), "New."],
])("with %s the owner is asked, and the table is told once", async (_, act, expected) => {
  const { ana, model, reply, remarks } = await answeredInOpenRound();
  const question = questionOf(await act(ana, reply));
  expect(question.text).toContain("1 message written since, from Ben, would answer words");
  expect([reply.content, remarks()]).toEqual(["Two.", []]);

  if (expected === "New.") model.writes("New.");
  await agree(ana, question);
  expect([reply.content, remarks()]).toEqual([expected, [TOLD_TABLE]]);
});

test("undo asks too, and never undoes an exchange that it did not ask about", async () => {
  const { ana, ben, model, lastReply, remarks } = await answeredInOpenRound();
  const { message } = await ana.runs("/reply undo");
  model.writes("Three.");
  await ben.runs("/go");
  await agree(ana, message);
  expect(message.text).toContain("has moved on");
  expect([lastReply().content, remarks()]).toEqual(["Three.", []]);
});

test("the table is told when narration that it has answered is undone", async () => {
  const { ana, ben, notices } = await openStory({ set: "rounds:go" });
  await ana.runs("/narrate text:Night falls.");
  await ben.says("I light a lamp.");
  await agree(ana, (await ana.runs("/reply undo")).message);
  expect(notices().filter((it) => it.startsWith("-# Ana is taking back"))).toHaveLength(1);
});

test("your own message, or one out of character, does not stand in your way", async () => {
  const { ben, cy, model, reply, remarks } = await answeredInOpenRound();
  await cy.says("(( nice ))");
  model.writes("New.");
  await ben.presses(reply, "Regenerate");
  expect([reply.content, remarks()]).toEqual(["New.", []]);
});

test("a message from before a reply is no answer to it", async () => {
  const { ana, ben, lastReply } = await openStory({ set: "rounds:go" });
  await ben.says("I wait.");
  await ana.runs("/narrate text:Nigth falls.");
  await ana.runs("/reply edit text:Night falls.");
  expect(lastReply().content).toBe("Night falls.");
});

test("Retry of a failed take is the owner's once someone has answered the old one", async () => {
  const { ana, ben, join, model, channel, play, midReply, settled, lastReply } = await openStory();
  await play([ana, "Well?", "One."]);
  await ana.runs("/scene set rounds:go");
  const { stream } = await midReply(() => ana.run(channel, "/reply regenerate"), "Half a");
  stream.breakOff();
  await settled();
  const notice = channel.messages.at(-1);
  await ben.says("One it is.");

  expect(toldTo(await join("Cy").presses(notice, "Retry"))).toMatch(OWNERS_TO_MAKE);
  const question = questionOf(await ana.presses(notice, "Retry"));
  model.writes("Two.");
  await agree(ana, question);
  expect(lastReply().content).toBe("Two.");
});
