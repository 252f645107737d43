import { expect, test } from "vitest";
import { idOf, openStory, toldTo } from "../../support/branching.ts";

const OWNER_ONLY = /^Only the scene's owner/;
const offBranch = (what) => `-# ${what} no longer part of the story.`;

/** Ana and Ben have had one exchange each. */
async function twoExchanges(options) {
  const table = await openStory(options);
  const { ana, ben, play } = table;
  const [first, second] = await play([ana, "Hello?", "One."], [ben, "And me?", "Two."]);
  return { ...table, first, second };
}

test("players may not rewrite, edit, replay or undo", async () => {
  const { ben, second, story } = await twoExchanges();
  const before = story();
  for (const line of ["rewrite instruction:x", "edit text:x", "edit", "replay", "undo"]) {
    expect((await ben.runs(`/reply ${line}`)).text, line).toMatch(OWNER_ONLY);
  }
  for (const name of ["Rewrite", "Edit reply", "Replay", "Inspect"]) {
    expect((await ben.runsOn(second.reply, name)).text, name).toMatch(OWNER_ONLY);
  }
  expect(toldTo(await ben.presses(second.reply, "Inspect"))).toMatch(OWNER_ONLY);
  expect(story()).toEqual(before);
});

test("under controls:owner players may use no control at all", async () => {
  const { ana, ben, second, buttons } = await twoExchanges({ set: "controls:owner" });
  await ana.runs("/reply edit text:Three.");
  for (const line of ["regenerate", "continue", "take number:1", "stop"]) {
    expect((await ben.runs(`/reply ${line}`)).text, line).toMatch(OWNER_ONLY);
  }
  for (const name of ["Regenerate", "Next take"]) {
    expect((await ben.runsOn(second.reply, name)).text, name).toMatch(OWNER_ONLY);
  }
  for (const label of ["Regenerate", "◀"]) {
    expect(toldTo(await ben.presses(second.reply, label)), label).toMatch(OWNER_ONLY);
  }
  expect(buttons()).toEqual(["Three. [◀ 2/2 ▶ Regenerate Inspect]"]);
});

test("a form opened by the owner is refused once the scene is someone else's", async () => {
  const { ana, ben, story } = await twoExchanges();
  const form = await ana.runs("/reply edit");
  await ana.runs("/scene owner", { member: ben });
  expect((await form.submit({ Reply: "Mine." })).text).toMatch(OWNER_ONLY);
  expect(story().at(-1)).toBe("Mirel: Two.");
});

test("only the owner can take players' messages off the branch, and one notice says so", async () => {
  const { ana, ben, model, first, story, notices, told, buttons } = await twoExchanges();
  expect((await ben.runsOn(first.reply, "Regenerate")).text).toContain("only the owner");

  model.writes("Uno.").writes("Eins.");
  await ana.presses((await ana.runsOn(first.reply, "Regenerate")).message, "Write a new take");
  await ana.presses(first.reply, "Regenerate");
  expect(told()).not.toContain("And me?");
  expect(story()).toEqual(["Ana: Hello?", "Mirel: Eins.", "Ben: And me?"]);
  expect(notices()).toEqual([offBranch("1 message above, from Ben, is")]);

  await ana.runs("/reply take number:1");
  expect(story()).toEqual(["Ana: Hello?", "Mirel: One.", "Ben: And me?", "Mirel: Two."]);
  expect(buttons()).toEqual(["Two. [Regenerate Inspect]"]);
  expect(notices()).toEqual([]);
});

test("continue is an exchange with no new message, and undo takes only that back", async () => {
  const { ana, ben, model, story, buttons, notices } = await twoExchanges();
  model.writes("Three.");
  await ben.runs("/reply continue");
  expect(story().slice(-2)).toEqual(["Mirel: Two.", "Mirel: Three."]);
  expect(buttons()).toEqual(["Three. [Regenerate Inspect]"]);

  await ana.runs("/reply undo");
  expect(story().slice(-2)).toEqual(["Ben: And me?", "Mirel: Two."]);
  expect(notices()).toEqual([]);
});

test("undo steps back one exchange at a time, and each can be taken back", async () => {
  const { ana, story, buttons, notices } = await twoExchanges();
  expect((await ana.runs("/reply undo back:true")).text).toContain("no undo");
  const once = await ana.runs("/reply undo");
  expect(buttons()).toEqual(["One. [Regenerate Inspect]"]);
  const twice = await ana.runs("/reply undo");
  expect(story()).toEqual(["Ana: Hello?", "Ben: And me?"]);
  expect(notices()).toEqual([offBranch("2 messages above, from Ana and Ben, are")]);
  expect((await ana.runs("/reply undo")).text).toContain("nothing to undo");

  expect((await ana.presses(once.message, "Take it back")).text).toContain("not the latest");
  await ana.presses(twice.message, "Take it back");
  expect(twice.message.buttons).toEqual([]);
  await ana.runs("/reply undo back:true");
  expect(story().filter((line) => line.startsWith("Mirel"))).toEqual([
    "Mirel: One.",
    "Mirel: Two.",
  ]);
  expect(notices()).toEqual([]);
});

test("undo takes back every speaker of an exchange, or a silence", async () => {
  const { ana, plans, story, notices } = await openStory({ cast: ["Mirel", "Brask"] });
  plans("Mirel", "Brask").writes("Left.").writes("Right.");
  await ana.says("Which way?");
  plans();
  await ana.says("Hm.");

  await ana.runs("/reply undo");
  expect(story()).toHaveLength(4);
  expect(notices()).toEqual([offBranch("1 message above, from Ana, is")]);
  await ana.runs("/reply undo");
  expect(story()).toEqual(["Ana: Which way?", "Ana: Hm."]);
});

test("what was written after an undo can be reached again once it is taken back", async () => {
  const { ana, play, told, lastReply, notices } = await twoExchanges();
  await ana.runs("/reply undo");
  await play([ana, "Instead.", "Three."]);
  expect(told()).not.toMatch(/And me|Two\./);
  expect(notices()).toEqual([offBranch("1 message above, from Ben, is")]);

  await ana.runs("/reply undo back:true");
  expect(lastReply().content).toBe("Two.");
  expect(notices()).toEqual([offBranch("1 message above, from Ana, is")]);
  await ana.runs("/reply undo back:true");
  expect(lastReply().content).toBe("Three.");
  expect(notices()).toEqual([offBranch("1 message above, from Ben, is")]);
});

test("going back visits every way that the story has gone from one place, and no older one", async () => {
  const { ana, play, lastReply } = await openStory({ set: "stream:final" });
  const tries = async (undos, ...replies) => {
    for (let undone = 0; undone < undos; undone++) await ana.runs("/reply undo");
    await play(...replies.map((reply) => [ana, "And?", reply]));
  };
  await tries(0, "Long ago.");
  await tries(1, "Start.", "One.", "Two.");
  await tries(2, "Three.");
  await tries(1, "Four.");

  const visited = [];
  while (visited.length < 5) {
    const { message } = await ana.runs("/reply undo back:true");
    if (lastReply().content === "Two." && visited.length === 3)
      await ana.presses(message, "Go back");
    visited.push(lastReply().content);
  }
  expect(visited).toEqual(["Three.", "One.", "Two.", "Four.", "Three."]);
});

test("the notice goes when its author deletes the message that it points to", async () => {
  const { ana, ben, second, settled, notices } = await twoExchanges();
  await ana.runs("/reply undo");
  ben.delete(second.said);
  await settled();
  expect(notices()).toEqual([]);
});

test("a message still waiting in its round is answered from where undo leaves the story", async () => {
  const { ana, model, wait, told } = await twoExchanges();
  ana.posts("Meanwhile.");
  await ana.runs("/reply undo");
  model.writes("Three.");
  await wait(5);
  expect(told()).toMatch(/One\.\s+<troupe>[^<]+<\/troupe>\s+Ana: Meanwhile\./);
});

test("two people pressing Regenerate at once get one new take", async () => {
  const { ana, ben, model, second, settled, buttons } = await twoExchanges();
  model.writes("Three.");
  const presses = await Promise.all([ana, ben].map((it) => it.press(second.reply, "Regenerate")));
  await settled();
  expect(buttons()).toEqual(["Three. [◀ 2/2 ▶ Regenerate Inspect]"]);
  expect(presses.flatMap(({ followUps }) => followUps)).toMatchObject([{ ephemeral: true }]);
});

test("two people pressing an arrow at once turn one take", async () => {
  const { ana, ben, second, settled, buttons } = await twoExchanges();
  await ana.runs("/reply edit text:Three.");
  await ana.runs("/reply edit text:Four.");
  await Promise.all([ana, ben].map((it) => it.press(second.reply, "◀")));
  await settled();
  expect(buttons()).toEqual(["Three. [◀ 2/3 ▶ Regenerate Inspect]"]);
});

test("stale buttons change nothing", async () => {
  const { ana, second, play, story } = await twoExchanges();
  await ana.runs("/reply edit text:Three.");
  const stale = ["◀", "Regenerate"].map((label) => idOf(second.reply, label));
  const pressAll = async (expected) => {
    const before = story();
    for (const id of stale) expect(toldTo(await ana.pressesId(second.reply, id))).toMatch(expected);
    expect(story()).toEqual(before);
  };

  await play([ana, "On.", "Four."]);
  await pressAll(/moved on/);
  await ana.runs("/reply undo");
  await ana.presses((await ana.runs("/scene end")).message, "End the scene");
  await pressAll(/ended/);
  await ana.runs("/scene start character:Mirel");
  await play([ana, "A.", "B."], [ana, "C.", "D."]);
  await pressAll(/ended/);
});

test("a paused scene writes nothing, but can still be rearranged", async () => {
  const { ana, story } = await twoExchanges();
  await ana.runs("/scene pause");
  for (const line of ["regenerate", "continue", "replay", "rewrite instruction:x"]) {
    expect((await ana.runs(`/reply ${line}`)).text, line).toContain("paused");
  }
  await ana.runs("/reply edit text:Three.");
  expect(story().at(-1)).toBe("Mirel: Three.");
});

test("takes, undo and the notice outlast a restart", async () => {
  const { ana, restart, lastReply, buttons, notices } = await twoExchanges();
  await ana.runs("/reply edit text:Three.");
  const undone = await ana.runs("/reply undo");
  await restart();
  expect(notices()).toHaveLength(1);
  await ana.presses(undone.message, "Take it back");
  await restart();
  await ana.presses(lastReply(), "◀");
  expect(buttons()).toEqual(["Two. [◀ 1/2 ▶ Regenerate Inspect]"]);
  expect(notices()).toEqual([]);
});

test.each([
  ["edit", "PATCH", "/reply take number:1", ["One.", "Two."]],
  ["deletion", "DELETE", "/reply undo", ["One."]],
])("a lost %s is made good after a restart", async (_, method, line, expected) => {
  const { ana, discord, channel, restart, expectFault, buttons } = await twoExchanges();
  await ana.runs("/reply edit text:Three.");
  expectFault("Could not post to a scene's channel");
  discord.failNext({ method, path: /\/messages\/\d+$/, status: 502, times: 50 });
  await ana.runs(line);
  expect(channel.transcript()).toContain("Mirel: Three.");
  discord.faults.recover();

  await restart();
  const replies = channel.messages.filter(({ viaWebhook }) => viaWebhook);
  expect(replies.map(({ content }) => content)).toEqual(expected);
  expect(buttons()).toHaveLength(1);
});
