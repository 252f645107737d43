import { describe, expect, test } from "vitest";
import { marksIn } from "../../support/chapters.ts";
import { postCopy, TUPPERBOX } from "../../support/proxies.ts";
import { cardFile } from "../../support/table.ts";
import { openRoom, speakerOf } from "../../support/witnesses.ts";

const outIn = async (person) =>
  [...(await person.runs("/cast list")).text.matchAll(/(\w+) \(out of the room/g)].map(
    (it) => it[1],
  );

describe("one who is out", () => {
  test("is announced, listed and never cast, also after a restart", async () => {
    const { ana, model, exits, enters, notices, restart } = await openRoom();
    await exits("Brask");
    await restart();
    expect(notices().at(-1)).toContain("**Brask** leaves the room.");
    expect(await outIn(ana)).toEqual(["Brask"]);
    expect(await ana.completes("/cast enter character:")).toEqual(["Brask"]);
    expect(await ana.completes("/cast exit character:")).toEqual(["Mirel", "Odile"]);

    await ana.says("Brask and Mirel, listen.");
    expect(model.writerRequests.map(speakerOf)).toEqual(["Mirel"]);
    expect(model.requestsFor("direct_scene")[0].task).toContain("of Mirel, Odile.");
    expect(model.writerRequests[0].notes).toMatch(/Out of the room.*\nBrask/);
    expect((await ana.runs("/inspect")).text).toContain("Chosen, but out of the room");
    expect((await ana.runs("/cast speak character:Brask")).text).toContain("`/cast enter` first");
    const whispered = await ana.runs("/whisper character:Brask text:Psst answer:true");
    expect(whispered.text).toContain("out of the room");

    await enters("Brask");
    await ana.says("Brask, there you are.");
    expect(speakerOf(model.writerRequests.at(-1))).toBe("Brask");
    expect(model.writerRequests.at(-1).notes).not.toContain("Out of the room");
  });

  test.for(["replies:rotate", "max-replies:3"])(
    "is passed over with no Director (%s)",
    async (set) => {
      const { ana, model, exits } = await openRoom({ set, server: "direction:false" });
      await exits("Brask");
      for (let round = 0; round < 3; round++) await ana.says("Brask? Anyone?");
      expect(model.writerRequests).toHaveLength(3);
      expect(model.writerRequests.map(speakerOf)).not.toContain("Brask");
    },
  );

  test("loses their turn under initiative", async () => {
    const { ana, model, exits } = await openRoom();
    await ana.says("Mirel, draw!");
    await ana.runs("/initiative start", { order: "Ana, Brask, Odile" });
    await exits("Brask");
    await ana.says("I swing.");
    await ana.runs("/go");
    expect(model.writerRequests.map(speakerOf)).not.toContain("Brask");
    expect(model.writerRequests.map(speakerOf)).toContain("Odile");
  });

  test("does not greet a newcomer", async () => {
    const cast = [{ name: "Mirel", group_only_greetings: ["Welcome, all."] }];
    const { ana, channel, exits } = await openRoom({ cast });
    await exits("Mirel");
    await ana.runs("/character import", { file: cardFile("Odile") });
    await ana.runs("/cast add character:Odile");
    expect(channel.messages.map(({ text }) => text).join()).not.toContain("Welcome, all.");
  });

  test("is in the room again when removed and added", async () => {
    const { ana, exits } = await openRoom();
    await exits("Brask");
    await ana.runs("/cast remove character:Brask");
    await ana.runs("/cast add character:Brask");
    expect(await outIn(ana)).toEqual([]);
  });
});

test("an empty room says how to fill it, and whoever enters has not heard", async () => {
  const { ana, exits, enters, notices, requestFor } = await openRoom({ cast: ["Mirel"] });
  await exits("Mirel");
  expect(notices().at(-1)).toContain("until the owner uses `/cast enter`");
  await ana.says("Alone at last, mark1.");
  expect(notices().at(-1)).toContain("The owner can use `/cast enter`");
  expect((await ana.runs("/reply continue")).text).toContain("`/cast enter`");

  await enters("Mirel");
  await ana.runs("/cast speak character:Mirel");
  expect(requestFor("Mirel").text).not.toContain("mark1");
  expect(requestFor("Mirel").story).toContain("Mirel was not there");
  expect(await outIn(ana)).toEqual([]);
});

test("a needless move, a narrator's exit and one during a reply are refused", async () => {
  const { ana, channel, model, exits, enters, tick, settled } = await openRoom();
  await ana.runs("/cast add character:Narrator");
  expect((await exits("Narrator")).text).toContain("sees everything");
  expect((await enters("Brask")).text).toContain("already in the room");
  await exits("Brask");
  expect((await exits("Brask")).text).toContain("already out");

  const director = model.holds("direct_scene");
  ana.posts("Mirel?");
  await settled();
  await tick(5);
  await director.started;
  await ana.run(channel, "/cast exit character:Odile");
  await expect.poll(() => ana.inbox.at(-1).text).toContain("A reply is being written");
  await director.answer({ speaking_plan: ["Mirel"] });
  await settled();
  expect(await outIn(ana)).toEqual(["Brask"]);
});

test("under knowledge:shared one who is out still knows all, until the owner switches", async () => {
  const { ana, model, exits, enters, tells, knownTo } = await openRoom();
  await ana.runs("/scene set knowledge:shared");
  const { followUps } = await exits("Brask");
  expect(followUps.at(-1).text).toContain("still know all");
  await tells("Mirel", "mark1");
  await enters("Brask");
  expect(await knownTo("Brask")).toEqual(["mark1"]);
  expect(model.writerRequests.at(-1).task).toContain("be brief");

  await ana.runs("/scene set knowledge:witnessed");
  expect(await knownTo("Brask")).toEqual([]);
});

describe("presence follows the branch", () => {
  test("an undo takes an exit back and says so, and taking that back restores it", async () => {
    const { ana, exits, tells, notices } = await openRoom();
    await tells("Mirel", "mark1");
    await exits("Brask");
    await tells("Mirel", "mark2");
    await ana.runs("/reply undo");
    expect(await outIn(ana)).toEqual(["Brask"]);
    await ana.runs("/reply undo");
    expect(await outIn(ana)).toEqual([]);
    expect(notices()).toContain("-# At this point in the story, **Brask** is in the room.");
    await ana.runs("/reply undo back:true");
    expect(await outIn(ana)).toEqual(["Brask"]);
    expect(notices()).toContain("-# At this point in the story, **Brask** is out of the room.");
  });

  test("a replay goes back to before the exit, and says so", async () => {
    const { ana, exits, tells, notices } = await openRoom();
    await tells("Mirel", "mark1");
    await exits("Brask");
    await ana.runs("/reply replay");
    expect(await outIn(ana)).toEqual([]);
    expect(notices()).toContain("-# At this point in the story, **Brask** is in the room.");
  });

  test("a new take of an earlier reply goes back to before the exit, and says so", async () => {
    const { ana, exits, tells, notices, lastReply } = await openRoom();
    await tells("Mirel", "mark1");
    const earlier = lastReply();
    await tells("Mirel", "mark2");
    await exits("Brask");
    await ana.presses((await ana.runsOn(earlier, "Regenerate")).message, "Write a new take");
    expect(await outIn(ana)).toEqual([]);
    expect(notices()).toContain("-# At this point in the story, **Brask** is in the room.");
  });

  test.for(["regenerate", "edit"])(
    "/reply %s keeps both the witnesses and later moves",
    async (how) => {
      const { ana, model, exits, enters, tells, knownTo, notices } = await openRoom();
      await exits("Odile");
      await tells("Brask", "mark1");
      await exits("Brask");
      await enters("Odile");
      if (how === "edit") await (await ana.runs("/reply edit")).submit({ Reply: "Ah, mark2." });
      else {
        model.writes("Ah, mark2.");
        await ana.runs("/reply regenerate");
      }

      expect(await outIn(ana)).toEqual(["Brask"]);
      expect(notices().join()).not.toContain("At this point");
      expect(await knownTo("Odile")).toEqual([]);
      await enters("Brask");
      expect(await knownTo("Brask")).toEqual(["mark1", "mark2"]);
    },
  );

  test("Retry cannot go back to before an exit", async () => {
    const { ana, channel, model, exits } = await openRoom();
    await ana.says("Nobody in particular.");
    model.fails({ status: 401 });
    await ana.runs("/cast speak character:Brask");
    expect(channel.messages.some(({ buttons }) => buttons.includes("Retry"))).toBe(true);
    await exits("Brask");
    expect(channel.messages.some(({ buttons }) => buttons.includes("Retry"))).toBe(false);
    expect(await outIn(ana)).toEqual(["Brask"]);
  });

  test("an X-card on the last reply leaves the room as it is", async () => {
    const { ana, ben, exits, tells, lastReply } = await openRoom();
    await tells("Mirel", "mark1");
    await exits("Brask");
    await ben.runsOn(lastReply(), "X-card");
    expect(await outIn(ana)).toEqual(["Brask"]);
  });
});

describe("in an open round", () => {
  test("each line is known to those who were there when it was posted", async () => {
    const table = await openRoom({ set: "rounds:go" });
    const { ana, ben, model, exits, enters, requestFor, restart } = table;
    await exits("Brask");
    const secret = await ana.says("First mark1.");
    await enters("Brask");
    await exits("Odile");
    await restart();
    await ben.says("Mirel and Brask, mark2.", { replyTo: secret });
    await ana.runs("/go");

    expect(model.requestsFor("direct_scene")).toHaveLength(1);
    expect(marksIn(requestFor("Mirel").story)).toEqual(["mark1", "mark2"]);
    expect(marksIn(requestFor("Brask").text)).toEqual(["mark2"]);
    await enters("Odile");
    await ana.runs("/cast speak character:Odile");
    expect(marksIn(requestFor("Odile").text)).toEqual(["mark1"]);
  });

  test("a newcomer has not heard it, and neither has one whom an undo brings back", async () => {
    const { ana, exits, requestFor } = await openRoom({
      cast: ["Mirel", "Brask"],
      set: "rounds:go",
    });
    await ana.runs("/character import", { file: cardFile("Odile") });
    await ana.runs("/cast speak character:Mirel");
    await ana.runs("/cast speak character:Mirel");
    await exits("Brask");
    await ana.says("Quick, mark1.");
    await ana.runs("/reply undo");
    await ana.says("Then mark2.");
    await ana.runs("/cast add character:Odile");
    await ana.says("Brask and Odile, mark3.");
    await ana.runs("/go");
    expect(marksIn(requestFor("Brask").text)).toEqual(["mark2", "mark3"]);
    expect(marksIn(requestFor("Odile").text)).toEqual(["mark3"]);
  });

  test("a proxy's copy has its original's witnesses, though a round has closed since", async () => {
    const table = await openRoom({ set: "rounds:go" });
    const { ana, ben, channel, exits, enters, requestFor, settled, tick } = table;
    async function goes() {
      await ana.runs("/go");
      await tick(5);
      await settled();
    }
    await exits("Brask");
    const original = ben.posts("k> Hush, mark1.");
    original.remove();
    await settled();
    await enters("Brask");
    ana.posts("Odile, mark2.");
    await goes();
    expect(requestFor("Odile").story).toBe("Ana: Odile, mark2.");
    postCopy(channel, TUPPERBOX, "Kit", "Hush, mark1.");
    ana.posts("Mirel and Brask, mark3.");
    await goes();
    expect(requestFor("Mirel").story).toMatch(/^Kit: .*mark1/);
    expect(marksIn(requestFor("Brask").text)).toEqual(["mark2", "mark3"]);
  });

  test("it is still answered if its last part is deleted under the Director", async () => {
    const { ana, channel, model, exits, requestFor, settled, discord } = await openRoom({
      set: "rounds:go",
    });
    await ana.says("Mirel, mark1.");
    await exits("Brask");
    const last = await ana.says("And mark2.");
    const director = model.holds("direct_scene");
    await ana.run(channel, "/go");
    await director.started;
    ana.delete(last);
    await discord.delivered();
    await director.answer({ speaking_plan: ["Mirel"] });
    await settled();
    expect(marksIn(requestFor("Mirel").text)).toContain("mark1");
  });
});
