import { expect, test } from "vitest";
import { openFight } from "../../support/initiative.ts";
import { erases, rowsOf } from "../../support/privacy.ts";
import { cardFile } from "../../support/table.ts";

const ORDER = "Ben, Orc, Mirel, Cy, Ana";
const TIMED = { order: ORDER, set: "rounds:everyone time-limit:10" };
const DAY = 24 * 3600;

/** Ben has taken his turn, and the first reply to it is being written. */
async function midTurn(options) {
  const fight = await openFight({ order: ORDER, ...options });
  const reply = fight.model.streams();
  await fight.opens("I swing.");
  await reply.started;
  return { ...fight, reply };
}

test("the order, the turn and its time limit outlast a restart", async () => {
  const { ben, lines, turn, spoke, restart, wait } = await openFight(TIMED);
  await ben.says("I swing.");
  const [post] = lines();
  spoke();
  await wait(300);
  await restart();
  expect(lines()).toEqual([post]);
  await wait(299);
  expect(turn()).toBe("Cy");
  await wait(1);
  expect([turn(), spoke()]).toEqual(["Ana", []]);
});

test("a restart in mid-reply has each cast member act once", async () => {
  const { turn, spoke, restart } = await midTurn();
  await restart();
  expect([turn(), spoke()]).toEqual(["Cy", ["Orc", "Mirel"]]);
});

test("a player's time begins when the cast has finished, and nobody can skip them before", async () => {
  const { ana, channel, reply, turn, tick, wait } = await midTurn({
    set: "rounds:everyone time-limit:1",
  });
  expect((await ana.run(channel, "/go")).text).toContain("A reply is being written");
  await tick(50);
  reply.send("It roars.");
  reply.end();
  await wait(59);
  expect(turn()).toBe("Cy");
  await wait(1);
  expect(turn()).toBe("Ana");
});

test("a pause hides the line and stops the clock", async () => {
  const { ana, ben, lines, turn, spoke, wait } = await openFight(TIMED);
  await ana.runs("/scene pause");
  await ben.says("Is this on?");
  expect((await ben.runs("/pass")).text).toContain("paused");
  await wait(DAY);
  expect(lines()).toEqual([]);
  await ana.runs("/scene resume");
  await wait(599);
  expect([turn(), spoke()]).toEqual(["Ben", []]);
});

test("after a failure no turn runs out, and Retry gives the cast theirs", async () => {
  const { ben, model, channel, turn, spoke, wait } = await openFight(TIMED);
  model.writes("It roars.").fails({ status: 401 });
  await ben.says("I swing.");
  await wait(DAY);
  expect([turn(), spoke()]).toEqual(["Cy", ["Orc"]]);
  await ben.presses(
    channel.messages.findLast(({ content }) => /Nothing you wrote/.test(content)),
    "Retry",
  );
  await wait(599);
  expect([turn(), spoke()]).toEqual(["Cy", ["Mirel"]]);
});

test("after Stop nothing goes on by itself, and continue has the same cast act", async () => {
  const { ana, turn, spoke, wait } = await midTurn(TIMED);
  await ana.runs("/reply stop");
  await wait(DAY);
  expect([turn(), spoke()]).toEqual(["Cy", []]);
  await ana.runs("/reply continue");
  expect([turn(), spoke()]).toEqual(["Cy", ["Orc", "Mirel"]]);
});

test("Stop also holds the cast who were past max-replies", async () => {
  const { ana, cy, line, turn, spoke, wait } = await midTurn({ set: "max-replies:1" });
  await ana.runs("/reply stop");
  await wait(DAY);
  expect([turn(), spoke()]).toEqual(["Mirel", []]);
  expect(line()).toContain("waits until someone writes");
  await cy.runs("/go");
  expect([turn(), spoke()]).toEqual(["Cy", ["Mirel"]]);
});

test("after an X-card the table rests until someone writes", async () => {
  const { ben, cy, story, turn, wait } = await openFight(TIMED);
  await ben.says("I swing.");
  await cy.runs("/x");
  await wait(DAY);
  expect([story().at(-1), turn()]).toEqual(["Ben: I swing.", "Cy"]);
  await cy.says("I look away.");
  expect(turn()).toBe("Ana");
});

test("a new take moves no turn, whether the turn was written or passed", async () => {
  const { ana, ben, cy, turn, story, model } = await openFight({
    order: "Ben, Orc, Cy, Mirel, Ana",
  });
  await ben.says("I swing.");
  model.writes("Again.");
  await ana.runs("/reply regenerate");
  expect([turn(), story().at(-1)]).toEqual(["Cy", "Orc: Again."]);
  await cy.runs("/pass");
  model.writes("Anew.");
  await ana.runs("/reply regenerate");
  await ana.runs("/reply take number:1");
  expect(turn()).toBe("Ana");
});

test("the turn follows an undo, its taking back, and a replay", async () => {
  const { ana, ben, cy, turn, story } = await openFight({ order: "Ben, Orc, Cy, Mirel, Ana" });
  await ben.says("I swing.");
  await cy.runs("/pass");
  await ana.runs("/reply undo");
  expect(turn()).toBe("Cy");
  await ana.runs("/reply undo");
  expect(turn()).toBe("Ben");
  await ana.runs("/reply undo back:true");
  expect(turn()).toBe("Cy");
  await ana.runs("/reply replay");
  expect([turn(), story().at(-1)]).toEqual(["Cy", "Orc: Reply 4."]);
});

test("a cast member's turn that is undone is not taken again unasked", async () => {
  const { ana, turn, spoke, wait } = await openFight({ order: "Orc, Ben" });
  expect(spoke()).toEqual(["Orc"]);
  await ana.runs("/reply undo");
  await wait(DAY);
  expect([turn(), spoke()]).toEqual(["Orc", []]);
  await ana.runs("/initiative next");
  expect([turn(), spoke()]).toEqual(["Ben", ["Orc"]]);
});

test.each([
  ["leaves", ({ ben }) => ben.runs("/leave")],
  ["is removed", ({ ana, ben }) => ana.runs("/scene players", { remove: ben })],
  ["is erased", ({ ben }) => erases(ben)],
  [
    "leaves the server",
    ({ guild, ben, wait }) => {
      guild.removeMember(ben);
      return wait(60);
    },
  ],
])("the turn moves on from a player who %s", async (_, act) => {
  const fight = await openFight({ order: ORDER });
  await act(fight);
  expect(fight.spoke()).toEqual(["Orc", "Mirel"]);
  expect(fight.line()).toContain(": Orc → Mirel → **Cy** → Ana. ");
});

test("what the next player wrote before someone left is not their turn", async () => {
  const { ben, cy, turn } = await openFight({ order: "Ben, Cy, Ana" });
  await cy.says("Ben?");
  await ben.runs("/leave");
  expect(turn()).toBe("Cy");
  await cy.says("I duck.");
  expect(turn()).toBe("Ana");
});

test("erasing a player leaves their id nowhere", async () => {
  const fight = await openFight({ order: ORDER });
  await fight.ben.runs("/pass");
  await fight.ana.runs("/scene checkpoint");
  await erases(fight.ben);
  expect(JSON.stringify(await rowsOf(fight))).not.toContain(fight.ben.id);
  expect(fight.turn()).toBe("Cy");
});

test("with no player left the cast waits, and one who returns has their place", async () => {
  const { ana, ben, cy, model, line, turn, spoke, restart, wait } = await openFight({
    ...TIMED,
    narrator: true,
  });
  const calls = model.requests.length;
  for (const player of [ana, cy, ben]) await player.runs("/leave");
  await restart();
  await wait(DAY);
  expect(model.requests).toHaveLength(calls);
  expect(line()).toContain("No player is left");

  await ana.runs("/initiative next");
  await wait(DAY);
  expect(spoke()).toEqual(["Orc", "Mirel"]);
  await ben.says("I am back.");
  expect([turn(), spoke()]).toEqual(["Ben", ["Narrator", "Orc", "Mirel"]]);
});

test("newcomers go last, and cast who are muted or removed are passed over", async () => {
  const { ana, ben, join, line, spoke } = await openFight({ order: ORDER });
  await join("Dee").says("I burst in.");
  await ana.runs("/character import", { file: cardFile("Wolf") });
  await ana.runs("/cast add character:Wolf");
  await ana.runs("/cast mute character:Orc");
  await ana.runs("/cast remove character:Mirel");
  expect(line()).toContain(": **Ben** → Cy → Ana → Dee → Wolf. ");
  await ben.says("I swing.");
  expect(spoke()).toEqual([]);
  await ana.runs("/cast unmute character:Orc");
  expect(line()).toContain(": Ben → Orc → **Cy** → ");
});

test("a checkpoint keeps the order and the turn, which has not run out when it is opened", async () => {
  const { ana, ben, cy, turn, wait } = await openFight(TIMED);
  await ben.says("I swing.");
  await ana.runs("/scene checkpoint title:Ambush");
  await cy.says("I duck.");
  await ana.presses((await ana.runs("/scene end")).message, "End the scene");
  expect(turn()).toBe("");
  await wait(DAY);
  await ana.runs("/scene open scene:Ambush");
  await wait(60);
  expect(turn()).toBe("Cy");
});

test("a checkpoint's turn does not follow rounds that were left out of it", async () => {
  const { ana, ben, cy, turn } = await openFight({ order: "Ben, Orc, Cy, Mirel, Ana" });
  await ben.says("I swing.");
  await cy.says("I duck.");
  for (const line of ["/reply undo", "/reply undo", "/scene checkpoint title:Ambush"])
    await ana.runs(line);
  await ana.presses((await ana.runs("/scene end")).message, "End the scene");
  await ana.runs("/scene open scene:Ambush");
  for (const text of ["Rain.", "Wind.", "Hail."]) await ana.runs("/narrate", { text });
  await ana.runs("/reply undo");
  expect(turn()).toBe("Ben");
});

test("a pass is paid for by whoever passed", async () => {
  const { ana, ben } = await openFight({ order: ORDER });
  const spent = async ({ id }) =>
    new RegExp(`<@${id}>: ([\\d,]+)`).exec((await ana.runs("/server usage")).text)[1];
  const before = [await spent(ana), await spent(ben)];
  await ben.runs("/pass");
  expect(await spent(ana)).toBe(before[0]);
  expect(await spent(ben)).not.toBe(before[1]);
});
