import { expect, test } from "vitest";
import { openTable } from "../../support/table.ts";

const cast = ["Brask", "Odile", { name: "月見 小夜", nickname: "小夜" }];
const speakers = (story) =>
  story()
    .map((line) => line.split(":")[0])
    .filter((name) => name !== "Ana");

test("the Director's plan is followed, and a later speaker sees the earlier reply", async () => {
  const { ana, model, plans, story } = await openTable({ cast });

  plans({ speaker: "Odile", cue: "Deny it all." }, { speaker: "Brask", cue: "Laugh at her." });
  model.writes("I was never there.").writes("Ha!");
  await ana.says("Who opened the gate?");

  expect(story().slice(1)).toEqual(["Odile: I was never there.", "Brask: Ha!"]);
  const [odile, brask] = model.writerRequests;
  expect(odile.last).toContain("Deny it all.");
  expect(odile.text).not.toContain("Laugh at her.");
  expect(brask.last).toContain("Laugh at her.");
  expect(brask.story).toMatch(/^Ana: .*\n\nOdile: I was never there\.$/);
});

test("silence answers a round, also across a restart", async () => {
  const { ana, model, plans, story, restart, wait } = await openTable({ cast });
  plans();
  await ana.says("Brask is asleep, so I whisper.");
  await restart();
  await wait(60);
  expect(story()).toHaveLength(1);

  await ana.runs("/server set agent:false");
  model.writes("I heard that.");
  await ana.says("Odile?");
  expect(speakers(story)).toEqual(["Odile"]);
  expect(model.writerRequests[0].last).toContain("so I whisper");
});

test("max-replies caps the plan, after strangers, repeats and the muted are dropped", async () => {
  const { ana, plans, story } = await openTable({ cast: [...cast, "Pim"], set: "max-replies:2" });
  await ana.runs("/cast mute character:Pim");

  plans("Ana", "Pim", "odile", "Odile", "小夜", "Brask").writes("One.").writes("Two.");
  await ana.says("Well?");

  expect(speakers(story)).toEqual(["Odile", "月見 小夜"]);
});

test.each([
  ["names nobody in the cast", (model) => model.calls("direct_scene", { speaking_plan: ["Zed"] })],
  ["has no plan", (model) => model.calls("direct_scene", {})],
  ["is prose", (model) => model.answersInProse("direct_scene", "What a scene!")],
  ["is an error", (model) => model.fails({ tool: "direct_scene", status: 401 })],
])("when the Director's answer %s, whoever was addressed speaks", async (_, script) => {
  const { ana, model, story } = await openTable({ cast });
  script(model).writes("Hardly.");
  await ana.says("Odile, can we trust Brask?");
  expect(speakers(story)).toEqual(["Odile"]);
});

test("with the Agent off: a Discord reply, then a name, then whoever spoke last", async () => {
  const { ana, model, story, lastReply } = await openTable({ cast, server: "agent:false" });
  model.otherwise(() => "Mm.");

  await ana.says("Brask, can we trust Odile?");
  const brasksPost = lastReply();
  await ana.says("小夜はどう思う？");
  await ana.says("Anyone?");
  await ana.says("Anyone else?");
  await ana.says("And what about Odile?", { replyTo: brasksPost });

  expect(speakers(story)).toEqual(["Brask", "月見 小夜", "月見 小夜", "月見 小夜", "Brask"]);
  expect(model.requests).toEqual(model.writerRequests);
});

test("rotate follows the cast's order and skips the muted", async () => {
  const { ana, model, story } = await openTable({ cast, set: "replies:rotate" });
  model.otherwise(() => "Mm.");
  await ana.runs("/cast move character:小夜 position:1");
  await ana.runs("/cast mute character:Brask");

  for (const line of ["Odile?", "Two.", "Three."]) await ana.says(line);

  expect(speakers(story)).toEqual(["月見 小夜", "Odile", "月見 小夜"]);
  expect(model.requests).toEqual(model.writerRequests);
});

test("under manual, nobody speaks until given the floor", async () => {
  const { ana, ben, model, story } = await openTable({ cast, set: "replies:manual" });
  await ana.says("Brask?");
  ben.posts("Anyone?");

  model.writes("He's out.");
  await ana.runs("/cast speak character:Odile");

  expect(story().at(-1)).toBe("Odile: He's out.");
  expect(model.requests).toHaveLength(1);
  expect(model.requests[0].story).toMatch(/^Ana: Brask\?\s+Ben: Anyone\?/);
});

test("the floor is refused to the muted, and while a reply is being written", async () => {
  const { ana, model, channel, settled } = await openTable({ cast });
  await ana.runs("/cast mute character:Odile");
  expect((await ana.runs("/cast speak character:Odile")).text).toContain("/cast unmute");

  const reply = model.streams();
  await ana.run(channel, "/cast speak character:Brask");
  expect((await ana.run(channel, "/cast speak character:Brask")).text).toContain("being written");
  reply.send("Done.");
  reply.end();
  await settled();
});

test("with everyone muted, a round costs no call", async () => {
  const { ana, model } = await openTable({ cast: ["Mirel"] });
  await ana.runs("/cast mute character:Mirel");
  await ana.says("Hello?");
  expect(model.requests).toEqual([]);
});

test("when the Writer fails there is one notice, and Retry answers the kept round", async () => {
  const { ana, ben, model, channel, story, restart } = await openTable({ cast: ["Mirel"] });
  model.fails({ status: 402 });
  await ana.says("Hello?");
  await restart();

  const notices = () => channel.messages.filter(({ buttons }) => buttons.includes("Retry"));
  expect(notices()).toHaveLength(1);
  model.fails({ status: 402 });
  await ben.presses(notices()[0], "Retry");
  expect(notices()).toHaveLength(1);

  model.writes("Sorry, I was miles away.");
  await ben.presses(notices()[0], "Retry");
  expect(notices()).toEqual([]);
  expect(story()).toEqual(["Ana: Hello?", "Mirel: Sorry, I was miles away."]);
  expect(model.requests[2].messages).toEqual(model.requests[0].messages);
});

test("Retry resumes at the speaker who failed", async () => {
  const { ana, model, plans, channel, story } = await openTable({ cast });
  plans("Brask", { speaker: "Odile", cue: "Object." }).writes("Aye.").fails({ status: 401 });
  await ana.says("Vote.");

  model.writes("Nay.");
  await ana.presses(channel.messages.at(-1), "Retry");

  expect(story()).toEqual(["Ana: Vote.", "Brask: Aye.", "Odile: Nay."]);
  expect(model.writerRequests[2].messages).toEqual(model.writerRequests[1].messages);
});

test("writing on after a failure answers both rounds, and the old Retry does nothing", async () => {
  const { ana, model, channel, story } = await openTable({ cast: ["Mirel"] });
  model.writes("   ").writes("");
  await ana.says("Hello?");
  const notice = channel.messages.at(-1);
  expect(notice.text).toContain("wrote nothing");

  model.writes("Yes, yes.");
  await ana.says("Anyone?");
  const stale = await ana.pressesId(channel.messages[0], notice.controls[0].custom_id);

  expect(notice.deleted).toBe(true);
  expect(model.requests[2].story).toMatch(/^Ana: Hello\?\s+Ana: Anyone\?/);
  expect(stale.followUps[0].text).toContain("moved on");
  expect(story()).toHaveLength(3);
});

test("max-replies also caps those who speak because they were addressed", async () => {
  const table = await openTable({ cast, server: "agent:false", set: "max-replies:2" });
  const { ana, model, story, wait } = table;
  model.otherwise(() => "Mm.");
  for (const line of ["Odile, run.", "Brask, hide.", "小夜, stay."]) ana.posts(line);
  await wait(5);
  expect(speakers(story)).toEqual(["Odile", "Brask"]);
});

test("a Discord reply to a post that is still streaming addresses its speaker", async () => {
  const table = await openTable({ cast, server: "agent:false" });
  const { ana, ben, model, discord, channel, lastReply, story, tick, wait } = table;
  const reply = model.streams();
  ana.posts("Brask, tell me.");
  await tick(1);
  reply.send("It began at dusk.");
  ben.posts("Really?", { replyTo: await discord.until(lastReply) });
  // This change to the scene queues behind the storing of Ben's line.
  await ana.run(channel, "/scene set wait:3");

  model.writes("Really.");
  reply.end();
  await wait(10);
  expect(story().at(-1)).toBe("Brask: Really.");
});

test("under controls:owner, Retry is the owner's alone", async () => {
  const table = await openTable({ cast: ["Mirel"], set: "controls:owner" });
  const { ana, ben, model, channel, story } = table;
  model.fails({ status: 402 });
  await ben.says("Hello?");
  const notice = channel.messages.at(-1);

  expect((await ben.presses(notice, "Retry")).text).toContain("Only the scene's owner");
  expect(model.requests).toHaveLength(1);
  model.writes("Here.");
  await ana.presses(notice, "Retry");
  expect(story()).toEqual(["Ben: Hello?", "Mirel: Here."]);
});

test.each(["remove", "mute"])(
  "after /cast %s of the one who failed, Retry has another answer",
  async (verb) => {
    const { ana, model, channel, story } = await openTable({ cast, server: "agent:false" });
    model.fails({ status: 401 });
    await ana.says("Brask, hello.");
    const notice = channel.messages.at(-1);
    await ana.runs(`/cast ${verb} character:Brask`);

    model.writes("He's out.");
    await ana.presses(notice, "Retry");
    expect(story().at(-1)).toBe("Odile: He's out.");
  },
);
