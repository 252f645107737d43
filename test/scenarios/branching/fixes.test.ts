import { expect, test } from "vitest";
import { openStory, toldTo } from "../../support/branching.ts";
import { filler } from "../../support/filler.ts";
import { compresses, EARLY, isSummary, list, openStateTable, value } from "../../support/state.ts";

const FIXED = "Fixed. State, and all that follows, is as it was.";
const rain = (sentences) => filler("The rain kept ~~~~~~~ on the roof. ", sentences).trim();
const fileOf = ({ message }) => message.files[0].data.toString();

/** A reply with a typo, and an exchange after it. */
async function typoAbove(options, typo = "Ten crwons.") {
  const table = await openStory({ set: "stream:final", ...options });
  const { ana, ben, channel, play } = table;
  const [{ said }] = await play([ana, "How much?", typo], [ben, "Steep.", "Swim, then."]);
  const post = channel.messages[channel.messages.indexOf(said) + 1];
  const fix = (text) => ana.runs("/reply fix", { text, message: post.id });
  return { ...table, post, fix, ids: () => channel.messages.map(({ id }) => id) };
}

test("fixing the first of 21 replies edits that post, and nothing else", async () => {
  const table = await openStory({ set: "stream:final" });
  const { ana, discord, model, channel, play, story, told, wait } = table;
  const later = Array.from({ length: 20 }, (_, n) => [ana, `Line ${n}.`, `Reply ${n}.`]);
  const [{ reply }] = await play([ana, "How much?", "Ten crwons."], ...later);
  await wait(2 * 3600);
  const [before, seen, calls] = [story(), discord.requests.length, model.requests.length];

  const form = await ana.runsOn(reply, "Fix reply");
  expect(form.modal.fields[0].value).toBe("Ten crwons.");
  expect((await form.submit({ Reply: "Ten crowns." })).text).toBe(FIXED);
  expect(story()).toEqual(before.with(1, "Mirel: Ten crowns."));
  const writes = discord.requests
    .slice(seen)
    .filter(({ method, path }) => method !== "GET" && !path.startsWith("/interactions"));
  expect(writes.map(({ method }) => method)).toEqual(["PATCH"]);
  expect(model.requests).toHaveLength(calls);

  await play([ana, "Again?", "No."]);
  expect(told()).toContain("Ten crowns.");
  for (const format of ["troupe", "markdown", "sillytavern"]) {
    const file = fileOf(await ana.runs(`/scene export format:${format}`));
    expect([file.includes("Ten crowns."), file.includes("crwons")], format).toEqual([true, false]);
  }
  expect(channel.messages.filter(({ buttons }) => buttons.length > 0)).toHaveLength(1);
});

test("a fix keeps the exchange's state and cooldowns, and makes no take", async () => {
  const fragments = [list("pack", { cooldown_turns: 2 }), value("clock", EARLY)];
  const table = await openStateTable({ fragments });
  const { ana, model, directs, records, held, lastReply } = table;
  directs({ clock: "dusk" }).writes("Take the knfie.");
  records({ pack: ["a knife"] });
  await ana.says("Anything?");

  await ana.runs("/reply fix text:Take the knife.");
  expect(lastReply()).toMatchObject({
    content: "Take the knife.",
    buttons: ["Regenerate", "Inspect"],
  });
  expect([await held("Pack"), await held("Clock")]).toEqual([["a knife"], ["dusk"]]);
  await ana.says("Thanks.");
  expect(model.requestsFor("update_state")).toHaveLength(1);
});

test.each(["channel", "thread", "forum post"])(
  "in a %s, a greeting and narration are fixed like any reply",
  async (place) => {
    const cast = [{ name: "Mirel", first_mes: "Welcoem." }];
    const { ana, play, story, lastReply } = await openStory({ cast, place });
    const greeting = lastReply();
    await ana.runs("/narrate text:Nigth falls.");
    const narration = lastReply();
    await play([ana, "Hello.", "Sit."]);
    await ana.runs("/reply fix text:Welcome.", { message: greeting.id });
    await ana.runs("/reply fix text:Night falls.", { message: narration.id });
    expect(story().join(" ")).toMatch(
      /^Mirel: Welcome\. \w+: Night falls\. Ana: Hello\. Mirel: Sit/,
    );
  },
);

test("an edit's question offers the fix, with the text as it was typed", async () => {
  const { ana, post, ids, notices, restart } = await typoAbove();
  const before = ids();
  const typed = "Ten crowns, «mon ami».\n\n*She waits.*";
  const { message } = await (await ana.runsOn(post, "Edit reply")).submit({ Reply: typed });
  await restart();
  await ana.presses(message, "Fix the words instead");
  expect([post.content, message.text, ids(), notices()]).toEqual([typed, FIXED, before, []]);
});

test("only the owner may fix, and only a reply that is part of the story", async () => {
  const { ana, ben, channel, post, fix, lastReply } = await typoAbove();
  expect((await ben.runs("/reply fix text:Free.")).text).toMatch(/^Only the scene's owner/);
  expect((await fix("Ten crwons.")).text).toContain("the same");
  expect((await ana.runsOn(channel.messages.at(-2), "Fix reply")).text).toContain("a player's");
  const blank = await (await ana.runsOn(post, "Fix reply")).submit({ Reply: " " });
  expect(blank.text).toContain("cannot be empty");

  const form = await ana.runsOn(lastReply(), "Fix reply");
  await ana.runs("/reply undo");
  const late = await form.submit({ Reply: "Walk, then." });
  expect([late.text, fileOf(late)]).toEqual([expect.stringContaining("no longer"), "Walk, then."]);
});

test("a fix that needs another post in mid-channel is refused, and the text is kept", async () => {
  const { ana, post, play, told } = await typoAbove();
  const answer = await (await ana.runsOn(post, "Fix reply")).submit({ Reply: rain(80) });
  expect(answer.text).toContain("needs 2 posts, and the reply has 1");
  expect(fileOf(answer)).toBe(rain(80));
  await play([ana, "Well?", "Well."]);
  expect([post.content, told().includes("Ten crwons.")]).toEqual(["Ten crwons.", true]);
});

test("the last reply grows and shrinks where it stands, and keeps its buttons", async () => {
  const { ana, story, buttons, lastReply } = await typoAbove();
  const post = lastReply();
  expect((await ana.runs("/reply fix", { text: rain(80) })).text).toBe(FIXED);
  expect(`${post.content} ${lastReply().content}`).toBe(rain(80));
  expect([post.buttons, lastReply().buttons]).toEqual([[], ["Regenerate", "Inspect"]]);

  await ana.runs("/reply fix text:Rain.");
  expect([story().length, lastReply(), buttons()]).toEqual([
    4,
    post,
    ["Rain. [Regenerate Inspect]"],
  ]);
});

test("a reply too long for one box opens in several, and only its typo changes", async () => {
  const long = `${rain(70)}\n\n  ${rain(140).slice(-2400)} Teh end.`;
  const { ana, post, ids, story, play, told, fix } = await typoAbove({}, long);
  const before = ids();
  const form = await ana.runsOn(post, "Fix reply");
  const last = form.modal.fields[1].value;
  await form.submit({ "Reply, part 2 of 2": last.replace("Teh end", "The end") });
  expect(ids()).toEqual(before);
  expect(story().at(-3)).toMatch(/The end\.$/);
  const exported = fileOf(await ana.runs("/scene export format:troupe"));
  expect(exported).toContain(JSON.stringify(long.replace("Teh end", "The end")));

  await fix("Rain.");
  expect(story()).toEqual(["Ana: How much?", "Mirel: Rain.", "Ben: Steep.", "Mirel: Swim, then."]);
  await play([ana, "So.", "So."]);
  expect(told()).not.toContain("The end.");
});

test("hidden text outlasts a fix, unless the owner takes it out in the form", async () => {
  const { ana, post, fix, play, told } = await typoAbove({}, "Ten <!-- she lies --> crwons.");
  expect((await fix("Ten crowns.")).text).toContain("hidden text was kept");
  await play([ana, "Really?", "Yes."]);
  expect([post.content, told().includes("<!-- she lies -->")]).toEqual(["Ten crowns.", true]);

  await (await ana.runsOn(post, "Fix reply")).submit({ Reply: "Ten crowns." });
  await play([ana, "Truly?", "Yes."]);
  expect(told()).not.toContain("she lies");
});

test("a fixed translation is what the table and the model both read", async () => {
  const { ana, model, play, told } = await openStory({ set: "language:French" });
  model.calls("editor_rewrite", { text: "Dix couronnes, mon ami." });
  const [{ reply }] = await play([ana, "How much?", "Ten crowns, my friend."]);
  const form = await ana.runs("/reply fix");
  expect(form.modal.fields[0].value).toBe("Dix couronnes, mon ami.");
  expect((await form.submit({ Reply: "Cinq couronnes." })).text).toContain("untranslated");

  await ana.runs("/scene set workflow:none");
  await play([ana, "Done.", "Good."]);
  expect([reply.content, told().includes("Cinq couronnes.")]).toEqual(["Cinq couronnes.", true]);
});

test.each(["the same", "another"])(
  "posts from before the scene was reopened in %s channel are fixed too",
  async (where) => {
    const { ana, house, guild, channel, post, lastReply, settled } = await typoAbove({
      start: "title:Ferry",
    });
    const last = lastReply();
    await ana.presses((await ana.runs("/scene end")).message, "End the scene");
    const now = where === "another" ? guild.addChannel("deck") : channel;
    await settled();
    await ana.run(now, "/scene open scene:Ferry");
    await house.wait(5);

    const answer = await (await ana.runsOn(post, "Fix reply")).submit({ Reply: "Ten crowns." });
    await (await ana.runsOn(last, "Fix reply")).submit({ Reply: "Walk, then." });
    const again = now.messages.findLast(({ viaWebhook }) => viaWebhook);
    expect(again).not.toBe(last);
    expect([answer, post, last, again].map((it) => it.text)).toEqual([
      ...[FIXED, "Ten crowns."],
      ...["Walk, then.", "Walk, then."],
    ]);
  },
);

test("a reply that the bot posted as itself keeps its heading", async () => {
  const botPermissions = ["ViewChannel", "SendMessages", "ReadMessageHistory", "EmbedLinks"];
  const { ana, channel } = await typoAbove({ botPermissions: [...botPermissions, "AttachFiles"] });
  const post = channel.messages.find(({ content }) => content.includes("crwons"));
  await ana.runs("/reply fix text:Ten crowns.", { message: post.id });
  expect(post.content).toBe("**Mirel**\nTen crowns.");
});

test.each([
  ["was deleted", ({ ana, post }) => ana.delete(post)],
  ["has lost its webhook", ({ channel }) => channel.deleteWebhooks()],
  [
    "may not say that",
    ({ discord }) => discord.failNext({ method: "PATCH", status: 400, code: 200000 }),
  ],
])(
  "if the post %s, the story is fixed, nothing is reposted and the owner is told",
  async (_, lose) => {
    const table = await typoAbove();
    const { ana, fix, ids, play, told, settled } = table;
    lose(table);
    await settled();
    const before = ids();
    expect((await fix("Ten crowns.")).text).toContain("could not be changed");
    expect(ids()).toEqual(before);
    await play([ana, "Well?", "Well."]);
    expect(told()).toContain("Ten crowns.");
  },
);

test("an edit that Discord puts off holds up no reply, and is made after a restart", async () => {
  const { ana, discord, post, fix, play, lastReply, restart } = await typoAbove();
  discord.failNext({ method: "PATCH", path: new RegExp(`${post.id}$`), status: 502, times: 50 });
  expect((await fix("Ten crowns.")).text).toContain("will follow");
  await play([ana, "Well?", "Well."]);
  expect([post.content, lastReply().content]).toEqual(["Ten crwons.", "Well."]);
  discord.faults.recover();
  await restart();
  expect(post.content).toBe("Ten crowns.");
});

test("a fix made while a reply is being written shows when that is done", async () => {
  const { ana, ben, channel, post, midReply, settled } = await typoAbove({ set: "wait:0" });
  const { stream } = await midReply(() => ben.posts("Go on."), "She");
  const answer = await ana.run(channel, "/reply fix text:Ten crowns.", { message: post.id });
  stream.end();
  await settled();
  expect([toldTo(answer).slice(0, 6), post.content]).toEqual(["Fixed.", "Ten crowns."]);
});

test("a fix stays with its take", async () => {
  const { ana, lastReply } = await typoAbove();
  await ana.runs("/reply fix text:Walk, then.");
  await ana.runs("/reply edit text:Stay.");
  await ana.presses(lastReply(), "◀");
  expect(lastReply().content).toBe("Walk, then.");
});

test("quotes of a fixed reply read the new words, in closed rounds and the open one", async () => {
  const { ana, ben, model, post, fix, told } = await typoAbove();
  model.writes("Yes.");
  await ben.says("That much?", { replyTo: post });
  await ana.runs("/scene set rounds:go");
  await ana.says("Really?", { replyTo: post });
  await fix("Ten crowns.");

  model.writes("Really.");
  await ana.runs("/go");
  expect(told().match(/Ten cr\w+/g)).toEqual(Array(3).fill("Ten crowns"));
});

test("a fix has its reply's chapter written again, and any other stays", async () => {
  const { ana, model, fix, play, told } = await typoAbove({}, "Ten crowns, paid to Aldous.");
  await play([ana, "Hm.", "Hm."]);
  model.writes("Mirel said that the fare goes to Aldous.");
  await compresses(ana);
  await play([ana, "Ha.", "Ha."]);
  model.writes("Ben found it steep.");
  await compresses(ana);

  model.writes("Mirel said that the fare goes to Bertram.");
  await fix("Ten crowns, paid to Bertram.");
  await play([ana, "Oh.", "Oh."]);
  const [, , again, ...more] = model.requests.filter(isSummary);
  expect([again.text.includes("paid to Bertram"), more]).toEqual([true, []]);
  expect(told()).toContain("Mirel said that the fare goes to Bertram.\n\nBen found it steep.");
  expect(again.text + told()).not.toContain("Aldous");
});

test("a reply that the X-card removed cannot be fixed back in", async () => {
  const { ana, ben, story, lastReply } = await typoAbove();
  const form = await ana.runsOn(lastReply(), "Fix reply");
  await ben.runs("/x");
  expect((await form.submit({ Reply: "Sink, then." })).text).not.toContain("Fixed");
  expect(story().join()).not.toMatch(/Swim|Sink/);
});
