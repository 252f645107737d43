import { expect, test } from "vitest";
import { bits, INVITE_PERMISSIONS } from "../../support/discord/world/permissions.ts";
import { entriesShown, list, openStateTable } from "../../support/state.ts";

const WITH_THREADS = INVITE_PERMISSIONS | bits(["CreatePublicThreads"]);

/** One exchange with two takes and a correction, in a scene called The Ferry. */
async function openFerry(options) {
  const table = await openStateTable({
    fragments: [list("threads")],
    start: "title:The Ferry",
    ...options,
  });
  const { ana, records, wait } = table;
  records({ threads: ["the fog"] }).writes("A discarded take.");
  await ana.says("Who goes there?");
  records({ threads: ["the key"] }).writes("Only me.");
  await ana.runs("/reply regenerate");
  await ana.runs("/state add fragment:threads text:the bell");

  async function done(acting) {
    const answer = await acting;
    await wait(5);
    return answer;
  }
  /** Someone, in another channel. */
  const at = (channel, person = ana) => ({
    runs: (line) => done(person.run(channel, line)),
    says: (text) => done(person.say(channel, text)),
  });
  return { ...table, at };
}

const KEPT = ["the key (Agent, exchange 1)", "the bell (You, exchange 1)"];

test("a saved checkpoint has the branch, its state and history, and then goes its own way", async () => {
  const { ana, guild, model, records, entries, restart, at } = await openFerry();
  expect((await ana.runs("/scene checkpoint title:Before the storm")).text).toContain("is saved");
  await ana.runs("/state retire fragment:threads entry:the key");
  await ana.says("The storm breaks.");
  await restart();

  const annex = guild.addChannel("annex");
  const there = at(annex);
  await there.runs("/scene open scene:Before the storm");
  expect(annex.transcript().at(-1)).toBe("Mirel: Only me.");
  expect(await entriesShown(there, "Threads")).toEqual(KEPT);
  const history = (await there.runs("/state history fragment:threads")).text;
  expect(history).toMatch(/the bell.*the key/s);
  expect(history).not.toMatch(/the fog|retired/);
  expect((await there.runs("/inspect")).text).toContain("the key");

  records({ threads: ["the calm"] });
  await there.says("The sky clears.");
  const { text } = model.writerRequests.at(-1);
  expect(text).toMatch(/Who goes there\?.*Only me\..*The sky clears\./s);
  expect(text).not.toMatch(/discarded|storm breaks/);
  expect(await entries("Threads")).toEqual([KEPT[1]]);
});

test.each(["channel", "thread", "forum post"])(
  "from a %s, a checkpoint goes on in a new thread beside it",
  async (place) => {
    const { ana, ben, channel, model, story, at } = await openFerry({
      place,
      botPermissions: WITH_THREADS,
    });
    const before = story();
    const answer = await ana.runs("/scene checkpoint thread:true");
    const thread = channel.home.threads.at(-1);
    expect(thread.name).toBe("The Ferry (checkpoint)");
    expect(answer.text).toContain(`<#${thread.id}>`);
    expect(await entriesShown(at(thread), "Threads")).toEqual(KEPT);

    model.writes("Still me.");
    await at(thread).runs("/reply regenerate");
    await at(thread, ben).says("And me.");
    expect(thread.transcript().slice(1)).toEqual([
      "Mirel: Still me.",
      "Ben: And me.",
      "Mirel: Mm.",
    ]);
    expect(await entriesShown(at(thread), "Threads")).toEqual([expect.stringContaining("bell")]);
    expect(story()).toEqual(before);
  },
);

test.each([
  ["Troupe", ({ channel }) => channel.denyBot("CreatePublicThreads"), "Troupe needs"],
  ["the owner", ({ channel, ana }) => channel.deny(ana, "CreatePublicThreads"), "You lack"],
])("when %s may not start threads, the checkpoint is saved instead", async (_, deny, cause) => {
  const table = await openFerry({ botPermissions: WITH_THREADS });
  const { ana, channel } = table;
  deny(table);
  const { text } = await ana.runs("/scene checkpoint thread:true");
  expect(text).toContain(`${cause} Create Public Threads`);
  expect(channel.threads).toEqual([]);
  expect((await ana.runs("/scene list")).text).toContain("The Ferry (checkpoint): saved");
});

test("in a forum that demands tags, a checkpoint takes those of its post that it may", async () => {
  const { ana, channel } = await openFerry({ place: "forum post" });
  const forum = channel.parent;
  const [fantasy, staffPick] = [forum.addTag("Fantasy"), forum.addTag("Pick", { moderated: true })];
  forum.addTag("Horror");
  channel.update({ appliedTags: [fantasy, staffPick] });
  await ana.runs("/scene checkpoint thread:true");
  expect(forum.threads.map(({ appliedTags }) => appliedTags).slice(1)).toEqual([[fantasy]]);
});

test("a checkpoint keeps the summary and its Carried state", async () => {
  const { ana, guild, model, at } = await openFerry();
  for (const line of ["Two.", "Three."]) await ana.says(line);
  model.writes("Mirel showed herself.");
  await ana.runs("/scene compress");
  await ana.runs("/scene checkpoint title:Later");

  const there = at(guild.addChannel("annex"));
  await there.runs("/scene open scene:Later");
  await there.says("Four.");
  expect(model.writerRequests.at(-1).system).toContain("Mirel showed herself.");
  expect((await entriesShown(there, "Threads"))[0]).toContain("the key (Carried");
});

test("list and open bring an ended scene back, for its owner, in a free channel", async () => {
  const { ana, ben, channel, entries, story, model } = await openFerry();
  expect((await ben.runs("/scene checkpoint")).text).toContain("owner");
  await ana.runs("/scene checkpoint title:Spare");
  expect((await ana.runs("/scene open scene:Spare")).text).toContain("already has a scene");
  const { message } = await ana.runs("/scene end");
  await ana.presses(message, message.buttons[0]);

  expect((await ana.runs("/scene list")).text).toMatch(
    new RegExp(`Spare: saved.*The Ferry: ended in <#${channel.id}>`, "s"),
  );
  expect((await ben.runs("/scene list")).text).not.toContain("Ferry");
  expect((await ben.runs("/scene open scene:The Ferry")).text).toContain("no saved or ended");
  expect(await ana.completes("/scene open scene:Fer")).toHaveLength(1);

  await ana.runs("/scene open scene:The Ferry");
  expect(await entries("Threads")).toEqual(KEPT);
  model.writes("Welcome back.");
  await ana.says("Hello again.");
  expect(story().at(-1)).toBe("Mirel: Welcome back.");
});

test("checkpoints made without a title can be told apart", async () => {
  const { ana } = await openFerry();
  await ana.runs("/scene checkpoint");
  await ana.says("On.");
  await ana.runs("/scene checkpoint");
  expect(new Set(await ana.completes("/scene open scene:Ferry")).size).toBe(2);
});
