import { expect, test } from "vitest";
import { openStory, TRUST } from "../../support/branching.ts";
import { editing, PATCH, patches } from "../../support/editing.ts";

const PASSES =
  "-# The cast heard, and lets that pass. For a reply, ask them something, or use `/reply continue`.";

const POLISH = { fragments: [editing("polish")] };

test("under stream:final, one post follows the reply from the Director to the Editor", async () => {
  const table = await openStory({ ...POLISH, cast: ["Mirel", "Oren"], set: "stream:final wait:0" });
  const { ana, model, channel, discord, tick, settled, story, notices } = table;
  const [director, writer, editor] = [
    model.holds("direct_scene"),
    model.streams(),
    model.holds(PATCH),
  ];
  ana.posts("Well?");
  await director.started;
  await tick(1);
  const sign = await discord.until(() =>
    channel.messages.find((it) => it.buttons.includes("Stop")),
  );
  expect(sign.content).toBe("-# The cast is thinking.");

  await director.answer({ speaking_plan: [{ speaker: "Oren", cue: "" }] });
  await writer.send("A lamp went out in the hall. ");
  await discord.until(() => sign.content === "-# Oren is writing.");
  await tick(60);
  await writer.end();
  await discord.until(() => sign.content === "-# The Editor is going over Oren's reply.");
  expect([sign.revisions.length, sign.buttons]).toEqual([3, ["Stop"]]);
  await editor.answer(patches(["lamp", "candle"]));
  await settled();
  expect([story().at(-1), notices()]).toEqual(["Oren: A candle went out in the hall.", []]);
});

test.each([
  ["is done", ({ editor }) => editor.answer(patches(["lamp", "candle"])), "A candle went out."],
  ["is stopped", ({ ana, post }) => ana.press(post, "Stop"), "A lamp went out."],
])("a streamed draft says that the Editor has it, until that %s", async (_, end, text) => {
  const table = await openStory(POLISH);
  const { ana, model, midReply, discord, tick, settled, notices } = table;
  const editor = model.holds(PATCH);
  const { stream, post } = await midReply(() => ana.posts("Well?"), "A lamp went out.");
  await stream.end();
  await editor.started;
  await tick(3);
  await discord.until(() => post.content.endsWith("\n-# The Editor is going over this reply."));
  expect(post.buttons).toEqual(["Stop"]);
  await end({ ana, post, editor });
  await settled();
  expect([post.content, notices()]).toEqual([text, []]);
});

test("the update that comes before a failure's notice has a sign", async () => {
  const table = await openStory({ cast: ["Mirel", "Oren"], fragments: [TRUST], set: "wait:0" });
  const { ana, plans, channel, discord, tick, settled, notices } = table;
  const update = plans("Mirel", "Oren")
    .writes("Left.")
    .fails({ status: 401 })
    .holds("update_state");
  ana.posts("Which way?");
  await update.started;
  await tick(1);
  await discord.until(() => notices().join().includes("noting what the last reply changed"));
  await update.answer({});
  await settled();
  expect([notices().length, channel.messages.at(-1).buttons]).toEqual([1, ["Retry"]]);
});

test("silence gets one quiet line below its round, which is no story and goes with a reply", async () => {
  const table = await openStory({ cast: ["Mirel", "Oren"], set: "wait:0" });
  const { ana, plans, channel, restart, notices, told } = table;
  for (const words of ["I sit down.", "I yawn."]) {
    plans();
    await ana.says(words);
    expect([notices(), channel.messages.at(-1).content]).toEqual([[PASSES], PASSES]);
  }
  const line = channel.messages.at(-1);
  await restart();
  expect(channel.messages.at(-1)).toBe(line);

  plans("Oren").writes("Tired?");
  await ana.runs("/reply continue");
  expect(notices()).toEqual([]);
  expect(told()).not.toContain("lets that pass");
});

test("the line on silence offers no command that players may not use", async () => {
  const table = await openStory({ cast: ["Mirel", "Oren"], set: "controls:owner" });
  table.plans();
  await table.ben.says("I sit down.");
  expect(table.notices()).toEqual([PASSES.replace(", or use `/reply continue`", "")]);
});

test("with everyone muted, each round is told so below it", async () => {
  const { ana, channel, notices } = await openStory({ set: "wait:0" });
  await ana.runs("/cast mute character:Mirel");
  for (const words of ["Hello?", "Anyone?"]) {
    await ana.says(words);
    expect(notices()).toEqual([expect.stringContaining("Nobody can answer")]);
    expect(channel.messages.at(-1).content).toContain("Nobody can answer");
  }
});

test("a channel whose replies begin within a second has its typing ended by a post only once", async () => {
  const { ana, model, channel, discord, tick, wait } = await openStory({ set: "wait:0" });
  for (const words of ["One.", "Two.", "Three."]) {
    const reply = model.streams();
    ana.posts("Well?");
    await reply.started;
    await tick(0.5);
    if (words === "One.") await discord.until(() => channel.botIsTyping);
    else await ana.run(channel, "/scene show");
    await reply.send(words);
    await reply.end();
    await wait(20);
  }
  const flashes = [...channel.log.values()].filter(({ content }) => content === "-# Done.");
  expect([flashes.length, channel.typingCount]).toEqual([1, 1]);
});
