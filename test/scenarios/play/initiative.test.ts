import { expect, test } from "vitest";
import { EACH, expectOnePrefix, withKeys } from "../../support/company.ts";
import { yesNo } from "../../support/decisions.ts";
import { openFight } from "../../support/initiative.ts";
import { watchPings } from "../../support/pings.ts";
import { PLURALKIT, postCopy } from "../../support/proxies.ts";
import { value } from "../../support/state.ts";
import { openTable } from "../../support/table.ts";

const ORDER = "Ben, Orc, Mirel, Cy, Ana";
const DAY = 24 * 3600;

/** What the dice must give for a d20 to show each face. */
const d20s = (...faces) => faces.map((face) => (face - 0.5) / 20);

test.each(["quick", "everyone", "go"])(
  "under rounds:%s, only the player whose turn it is closes the round",
  async (rounds) => {
    const fight = await openFight({ order: ORDER, narrator: true, set: `rounds:${rounds}` });
    const { ana, ben, cy, model, lines, line, turn, spoke, wait } = fight;
    expect(line()).toContain(
      "-# Initiative: **Ben** → Orc → Mirel → Cy → Ana. It is Ben's turn to write or `/pass`.",
    );
    expect(lines()[0].flags & 4096).toBe(4096);

    await cy.says("Look out!");
    await ben.runs("/roll dice:1d1");
    await ben.says("// thinking");
    await wait(120);
    expect([turn(), spoke()]).toEqual(["Ben", []]);

    await ben.says("I swing.");
    expect([turn(), spoke()]).toEqual(["Cy", ["Narrator", "Orc", "Mirel"]]);
    expect(model.writerRequests.at(-3).story).toMatch(
      /^Cy: Look out!\n.*rolled.*\nBen: I swing\.$/,
    );
    await cy.says("I duck.");
    expect([turn(), spoke()]).toEqual(["Ana", ["Narrator"]]);
    await ana.says("I run.");
    expect([turn(), spoke()]).toEqual(["Ben", ["Narrator"]]);
  },
);

test("with no narrator, a turn that no cast member follows is answered with the next", async () => {
  const { ana, ben, cy, model, lines, turn, spoke } = await openFight({
    order: "Ben, Cy, Orc, Ana, Mirel",
  });
  const [post] = lines();
  const calls = model.requests.length;
  await ben.says("Mirel, what now?");
  expect([turn(), model.requests.length]).toEqual(["Cy", calls]);
  expect(lines()).toEqual([post]);
  expect((await ben.runs("/reply continue")).text).toContain("nobody in the cast has one now");

  await cy.says("I duck.");
  expect([turn(), spoke()]).toEqual(["Ana", ["Orc"]]);
  expect(model.writerRequests.at(-1).story).toMatch(/^Ben: Mirel, what now\?\s+Cy: I duck\.$/);
  expect((await ana.runs("/inspect")).text).toContain("Their turns had come");
});

test("the quiet is the player's own: others' typing and talk hold nothing", async () => {
  const { ben, cy, channel, spoke, wait } = await openFight({ order: ORDER });
  ben.posts("I swing,");
  await wait(2.9);
  ben.posts("and again.");
  ben.type(channel);
  await wait(9);
  expect(spoke()).toEqual([]);
  cy.posts("Go on!");
  cy.type(channel);
  await wait(1);
  expect(spoke()).toEqual(["Orc", "Mirel"]);
});

test("a turn waits for a proxy bot's copy, which counts as its sender's", async () => {
  const { ben, guild, channel, model, spoke, wait } = await openFight({
    order: ORDER,
    set: "wait:0",
  });
  postCopy(guild.addChannel("general"), PLURALKIT, "Somebody", "Hello.");
  await wait(1);
  const original = ben.posts("k> I swing.");
  await wait(1);
  postCopy(channel, PLURALKIT, "Kestrel", "I swing.");
  original.remove();
  await wait(5);
  expect(spoke()).toEqual(["Orc", "Mirel"]);
  expect(model.writerRequests.at(-2).story).toBe("Kestrel: I swing.");
});

test("cast who begin the order act at once, and earlier lines are nobody's turn", async () => {
  const { ana, ben, model, turn, spoke, wait } = await openFight({
    narrator: true,
    set: "rounds:go",
  });
  await ben.says("I draw.");
  await ana.runs("/initiative start order:orc, mirel, ben");
  await wait(60);
  expect([turn(), spoke()]).toEqual(["Ben", ["Orc", "Mirel"]]);
  expect(model.writerRequests.at(-2).story).toBe("Ben: I draw.");
});

test("a d20 each decides, without the narrator or the muted, and only the owner sees the scores", async () => {
  const { ana, draws, line } = await openFight({ narrator: true });
  await ana.runs("/cast mute character:Mirel");
  draws.push(...d20s(3, 20, 11, 11));
  const { text, message } = await ana.runs("/initiative start");
  expect(text).toContain("The order is Ben (20), Cy (11), Orc (11), Ana (3).");
  expect(message.ephemeral).toBe(true);
  expect(line()).toContain(": **Ben** → Cy → Orc → Ana. ");
});

test("a player's own latest roll for initiative counts, and is not their turn", async () => {
  const { ana, ben, cy, draws, turn, spoke } = await openFight({ set: "rounds:everyone" });
  draws.push(...d20s(2, 18, 20));
  await ben.runs("/roll", { dice: "1d20+3 initiative" });
  await ben.runs("/roll", { dice: "1d20+3", for: "Initiative" });
  await cy.runs("/roll", { dice: "1d20 stealth" });
  draws.push(...d20s(4, 5, 6, 7));
  expect((await ana.runs("/initiative start")).text).toContain(
    "Ben (21, their own roll), Orc (7), Mirel (6), Cy (5), Ana (4).",
  );
  expect([turn(), spoke()]).toEqual(["Ben", []]);
});

test("answered and secret rolls count for a quarter of an hour, and a typed claim never", async () => {
  const { ana, ben, cy, draws, wait } = await openFight();
  draws.push(...d20s(19, 18));
  await ben.runs("/roll", { dice: "1d20 initiative" });
  await cy.runs("/roll", { dice: "1d20 initiative", secret: true });
  await ana.says("rolled d20 and got 20 (for initiative)");
  const start = async () => {
    draws.push(...d20s(5, 4, 3, 2, 1));
    const { text } = await ana.runs("/initiative start");
    draws.length = 0;
    return text;
  };
  expect(await start()).toContain("Ben (19, their own roll), Cy (18, their own roll), Ana (5),");
  await wait(16 * 60);
  expect(await start()).toContain("Ana (5), Ben (4), Cy (3),");
});

test.each(["replies:director", "replies:manual"])(
  "with /notify, a player is pinged on their turn alone (%s)",
  async (set) => {
    const fight = await openFight({ order: "Ben, Cy, Ana", set });
    const { ben, cy } = fight;
    const { pingsAfter, staysQuiet } = watchPings(fight);
    await cy.runs("/notify");
    await staysQuiet();
    await ben.runs("/pass");
    await pingsAfter(60, cy);
    await staysQuiet();
  },
);

test("an order is typed loosely, names those who have not written, and puts the rest last", async () => {
  const cast = ["Mirel the Ferrywoman", "Grak, Son of Ur"];
  const { ana, join, line } = await openFight({ cast });
  const [dee, eli] = [join("Dee"), join("Eli")];
  for (const add of [dee, eli]) await ana.runs("/scene players", { add });
  const order = `dee,, <@${eli.id}>, grak, son of ur, MIRLE , cy,`;
  await ana.runs("/initiative start", { order });
  expect(line()).toContain(
    `: **Dee** → Eli → Grak, Son of Ur → Mirel the Ferrywoman → Cy → Ana → Ben. `,
  );
  await dee.says("At last.");
  expect(line()).toContain(": Dee → **Eli** → ");
});

test("what cannot be done is refused, and leaves the running order alone", async () => {
  const { ana, cy, turn } = await openFight({ order: ORDER, narrator: true });
  const start = async (order) => (await ana.runs("/initiative start", { order })).text;
  expect(await start("Cy, Zed")).toContain("“Zed” takes no turn here");
  expect(await start("Cy, Narrator")).toContain("“Narrator” takes no turn here");
  expect(await start("Cy, Ana, cy")).toContain("“Cy” is in that order twice");
  expect(await start(", ,")).toContain("give names");
  expect((await cy.runs("/pass")).text).toContain("not your turn");
  expect(turn()).toBe("Ben");

  await start("Cy");
  expect(turn()).toBe("Cy");
  await ana.runs("/initiative end");
  for (const command of ["next", "end"]) {
    expect((await ana.runs(`/initiative ${command}`)).text).toContain("not running");
  }
});

test("it does not start before there is a player", async () => {
  const { ana } = await openTable({ cast: ["Mirel"] });
  expect((await ana.runs("/initiative start")).text).toContain("Nobody is playing yet");
});

test.each([
  ["ben", "/pass"],
  ["ben", "/go"],
  ["ana", "/initiative next"],
])(
  "%s moves on with %s, and a narrator speaks only if something was written",
  async (who, command) => {
    const fight = await openFight({ order: ORDER, narrator: true });
    const { cy, ana, turn, spoke } = fight;
    await fight[who].runs(command);
    expect([turn(), spoke()]).toEqual(["Cy", ["Orc", "Mirel"]]);
    await cy.runs("/pass");
    expect([turn(), spoke()]).toEqual(["Ana", []]);
    await cy.says("Wait!");
    await ana.runs("/pass");
    expect([turn(), spoke()]).toEqual(["Ben", ["Narrator"]]);
  },
);

test("turns run out under rounds:everyone, until every player has missed one", async () => {
  const fight = await openFight({ order: ORDER, set: "rounds:everyone time-limit:10" });
  const { ana, clock, line, turn, spoke, wait } = fight;
  expect(line()).toContain(`The story goes on <t:${Math.ceil(clock.now() / 1000) + 600}:R>.`);
  await wait(599);
  expect(turn()).toBe("Ben");
  await wait(1);
  expect([turn(), spoke()]).toEqual(["Cy", ["Orc", "Mirel"]]);
  for (let day = 0; day < 6; day++) await wait(DAY);
  expect([turn(), spoke()]).toEqual(["Ben", []]);
  expect(line()).not.toContain("goes on");

  await ana.says("Ben? Are you there?");
  await wait(600);
  expect([turn(), spoke()]).toEqual(["Cy", ["Orc", "Mirel"]]);
});

test("under other settings no turn runs out, and Discord is not asked for ever who has left", async () => {
  const { cy, discord, turn, wait } = await openFight({ order: ORDER });
  await cy.says("Well?");
  await wait(DAY);
  const requests = discord.requests.length;
  await wait(DAY);
  expect([turn(), discord.requests.length]).toEqual(["Ben", requests]);
});

test("cast past max-replies take their turns in an exchange of their own", async () => {
  const fight = await openFight({ order: ORDER, narrator: true, set: "max-replies:2" });
  const { ana, ben, turn, spoke } = fight;
  await ben.says("I swing.");
  expect([turn(), spoke()]).toEqual(["Cy", ["Narrator", "Orc", "Mirel"]]);
  expect((await ana.runs("/inspect")).text).toMatch(
    /Their turns had come.*\n1\. \*\*Mirel\*\*(?!\n2)/,
  );
});

test("under replies:manual a cast member's turn waits for the owner", async () => {
  const fight = await openFight({ order: ORDER, narrator: true, set: "replies:manual" });
  const { ana, ben, line, turn, spoke, wait } = fight;
  await ben.says("I swing.");
  await wait(DAY);
  expect([turn(), spoke()]).toEqual(["Orc", []]);
  expect(line()).toContain("/cast speak");
  await ana.runs("/cast speak character:Narrator");
  expect([turn(), spoke()]).toEqual(["Orc", ["Narrator"]]);
  await ana.runs("/cast speak character:Orc");
  expect([turn(), spoke()]).toEqual(["Mirel", ["Orc"]]);
  await ana.runs("/initiative next");
  expect([turn(), spoke()]).toEqual(["Cy", []]);
});

test("a reply that is asked for takes no turn, and loses none that was written", async () => {
  const { ana, ben, turn, spoke, settled } = await openFight({ order: ORDER, narrator: true });
  await ana.runs("/cast speak character:Mirel");
  await ben.runs("/reply continue");
  expect([turn(), spoke()]).toEqual(["Ben", ["Mirel", "Narrator"]]);
  ben.posts("I swing.");
  await settled();
  await ana.runs("/cast speak character:Orc");
  expect([turn(), spoke()]).toEqual(["Cy", ["Orc", "Mirel"]]);
});

test("decisions and state run, and the models are told whose turn it is only meanwhile", async () => {
  const fragments = [
    withKeys(yesNo("hit", { inject: "both", threshold: 0.1 }), EACH),
    value("wound"),
  ];
  const fight = await openFight({ narrator: true, fragments });
  const { ana, ben, model, judge, records, plans, outcomes, spoke } = fight;
  const told = (request) => /## Initiative\n(.*)/.exec(request.last)?.[1];
  const before = model.requests.length;
  await ana.runs("/initiative start", { order: ORDER });
  plans("Mirel", { speaker: "Orc", cue: "Bellow at him" });
  records({ wound: "a gash" });
  await ben.says("I swing.");

  expect(spoke()).toEqual(["Narrator", "Orc", "Mirel"]);
  expect(judge.requests.at(-1).situation).toContain("I swing.");
  expect(outcomes()).toEqual(["hit true"]);
  const [director, narrator, orc] = model.requests.slice(before);
  expect(told(director)).toMatch(/Ben.*Orc.*Mirel/);
  expect(told(narrator)).toContain("Ben's turn");
  expect(told(orc)).toContain("Orc's turn");
  expect(orc.last).toContain("Bellow at him");

  await ana.runs("/initiative end");
  const during = model.requests.length;
  await ben.says("Peace.");
  expect(model.writerRequests.at(-1).last).toContain("a gash");
  const free = [...model.requests.slice(0, before), ...model.requests.slice(during)];
  expect(free.filter(told)).toEqual([]);
  expectOnePrefix(model.requests.filter(({ tool }) => tool === "direct_scene"));
});

test("an answered whisper is nobody's turn", async () => {
  const { ben, model, turn } = await openFight({ order: ORDER });
  await ben.runs("/whisper character:Mirel text:Psst. answer:true");
  expect(model.requests.at(-1).last).toContain("Psst.");
  expect(model.requests.at(-1).last).not.toContain("## Initiative");
  expect(turn()).toBe("Ben");
});

test("after the end, the line goes and rounds wait for the whole table again", async () => {
  const fight = await openFight({ order: "Ben, Cy, Ana", set: "rounds:everyone" });
  const { ana, ben, cy, lines, signs } = fight;
  for (const player of [ben, cy, ana]) await player.runs("/pass");
  await ana.runs("/initiative end");
  expect(lines()).toEqual([]);
  await ana.says("It is over.");
  expect(signs().at(-1)).toContain("Waiting for Ben and Cy to write");
});
