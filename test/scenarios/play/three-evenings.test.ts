import { expect, test } from "vitest";
import { NARRATOR_ROLE, OPEN_SCENE } from "../../../src/pipeline/prompt/narrator.ts";
import { LENGTH_RULES } from "../../../src/pipeline/prompt/style.ts";
import { EACH, SHOWN } from "../../support/company.ts";
import { avraeRoll, factsIn } from "../../support/dice-bots.ts";
import { openGroup } from "../../support/evenings.ts";
import { DAY, HOUR, MINUTE } from "../../support/pings.ts";
import { value } from "../../support/state.ts";
import { cardFile, fragmentFile } from "../../support/table.ts";

// Ana runs a game for Ben, Cy and Dee. Each evening ends with all that the channel then shows.

const PREMISE = "Neon Row, 2091. The players are couriers with a stolen chip.";
const STYLE = "novel prose, present tense";
const TILDAS_SHEET = "Tilda is a one-eyed cook who hides couriers.";

// The secrets: Ana's note, state that only owners see, Cy's aside, and Cy's secret roll.
const NOTE = /The chip is a decoy/;
const TRAITOR = /the dispatcher/;
const ASIDE = /I copied the chip|sell me the copy/;
const SECRET_ROLL = /pickpocket|1d20\+7/;

const rookIs = (health) => ({ health: [{ player: "Rook", value: health }] });

test("a game master runs one story over three evenings", async () => {
  const group = await openGroup();
  await firstEvening(group);
  await daysPass(group, 7);
  await secondEvening(group);
  await daysPass(group, 5);
  await thirdEvening(group);
});

/** The host restarts the bot between evenings. Nothing is posted, and no model is asked. */
async function daysPass({ channel, model, restart, wait }, days) {
  const counts = () => [channel.log.size, model.requests.length];
  const before = counts();
  await wait(days * DAY);
  await restart();
  await wait(HOUR);
  expect(counts()).toEqual(before);
}

/** A premise becomes a scene, the players bring their characters, and Ana makes it her own. */
async function firstEvening(group) {
  const { ana, ben, cy, dee, moth, guild, model } = group;
  const { privately, castAnswers, status, pinned, whoHasSeen } = group;

  // Two people mention the bot, and it hints once. A premise is all that a scene needs.
  await ben.says(`<@${guild.bot.id}> do you run games?`);
  await cy.says(`<@${guild.bot.id}> allô ?`);
  expect(await privately(ana, "/help")).toContain("/scene start");
  const opening = await castAnswers(
    { Narrator: "Rain runs down Neon Row. You have ten minutes." },
    { after: () => ana.runs("/scene start title:Couriers", { premise: PREMISE }) },
  );
  expect(model.requests).toHaveLength(1);
  for (const part of [PREMISE, NARRATOR_ROLE, OPEN_SCENE])
    expect(opening.Narrator.text).toContain(part);

  // Ben has two characters, Cy has a card, and Dee saves the one that she plays through Tupperbox.
  await privately(ben, "/persona set name:Rook description:A courier with a steel arm.");
  await privately(ben, "/persona set name:Sable description:A retired duellist.");
  await privately(ben, "/persona use name:Rook");
  expect(await privately(ben, "/persona list")).toMatch(/Rook.*steel arm.*Sable.*duellist/s);
  const file = cardFile({ name: "Vesper", description: "{{char}} cracks locks." });
  await privately(cy, "/persona import", { file });
  await privately(dee, "/persona set name:Moth description:A street medic.");
  await privately(dee, "/persona clear");

  // Ana adds all three, so even the first round waits for each of them.
  await privately(ana, "/scene set rounds:everyone");
  for (const add of [ben, cy, dee]) await privately(ana, "/scene players", { add });
  await ben.says("*I duck into the noodle bar.*");
  expect(status()).toEqual([expect.stringContaining("Waiting for Vesper and Dee to write")]);
  await cy.says("*I watch the street.*");
  expect(status()).toEqual([expect.stringContaining("Waiting for Dee to write")]);
  moth.posts("*I follow.*");
  // The model goes on to speak for a player. The transcript does not have that sentence.
  const { Narrator: first } = await castAnswers({
    Narrator: 'Rook, a one-eyed cook called Tilda waves you in. "Thanks," you say.',
  });
  expect(first.story).toBe(
    "Rook: *I duck into the noodle bar.*\nVesper: *I watch the street.*\nMoth 🦋: *I follow.*",
  );
  expect(first.notes).toMatch(/Rook.*steel arm.*\n.*Vesper cracks locks.*\n.*Moth.*street medic/);
  expect(first.text).not.toMatch(/Sable|duellist/);

  // Ana can speak as any passer-by, but not as a player. The cook joins the cast from the story.
  await privately(ana, "/narrate as:Patrol drone text:Curfew in five minutes.");
  expect(await privately(ana, "/narrate as:Moth text:I give up.")).toContain("a player's name");
  model.writes(TILDAS_SHEET);
  expect(await privately(ana, "/cast npc name:Tilda")).toContain(TILDAS_SHEET);
  expect(model.requests.at(-1).story).toBe(
    "Narrator: Rook, a one-eyed cook called Tilda waves you in.",
  );

  // She chooses how the story is told, and what is tracked: health for all to see, a traitor for her.
  await privately(ana, "/scene set length:short samplers:temperature=1.1", {
    style: STYLE,
    note: "The chip is a decoy.",
  });
  const fragments = [value("health", { ...EACH, ...SHOWN }), value("traitor")];
  await privately(ana, "/fragment import", { file: fragmentFile(fragments) });
  expect(await privately(ben, "/scene show")).toContain(STYLE);
  ben.posts("Tilda, we need a back room.");
  await privately(cy, "/pass");
  moth.posts("Quickly, please.");
  const asked = await castAnswers(
    { Tilda: "Behind the freezer. Mind the wire.", Narrator: "Rook, the wire opens your shin." },
    { changes: { ...rookIs("Grazed"), traitor: "the dispatcher" } },
  );
  for (const { text, body } of [asked.Tilda, asked.Narrator]) {
    for (const part of [STYLE, LENGTH_RULES.short, "Patrol drone: Curfew", NOTE])
      expect(text).toMatch(part);
    expect(body).toMatchObject({ max_tokens: 400, temperature: 1.1 });
  }
  expect(asked.Tilda.text).toContain(TILDAS_SHEET);
  expect(asked.Narrator.text).not.toContain(TILDAS_SHEET);
  expect(asked.direct_scene.text).toMatch(NOTE);
  expect(asked.direct_scene.body.temperature).not.toBe(1.1);
  expect(pinned()).toEqual(["**Health (Rook)**: Grazed"]);

  // Once Ana allows it, Ben corrects his own health, and nobody else's.
  const bandage = "/state set fragment:health text:Bandaged";
  expect(await privately(ben, bandage)).toContain("Only the scene's owner");
  await privately(ana, "/scene set own-state:true");
  expect(await privately(ben, `${bandage} player:Vesper`)).toContain("one of: Rook.");
  expect(await privately(ben, bandage)).toContain("Saved.");
  expect(pinned()).toEqual(["**Health (Rook)**: Bandaged"]);
  expect(await privately(cy, "/state show")).toContain("Bandaged");
  await privately(ana, "/state show");

  group.expectEvening(
    "Ben: @Troupe do you run games?",
    "Troupe: -# There is no scene here. `/scene start` opens one, and `/help` has the rest.",
    "Cy: @Troupe allô ?",
    expect.stringContaining(`Troupe: Couriers\n${PREMISE}`),
    "Narrator: Rain runs down Neon Row. You have ten minutes.",
    "Ben: *I duck into the noodle bar.*",
    "Cy: *I watch the street.*",
    "Moth 🦋: *I follow.*",
    "Narrator: Rook, a one-eyed cook called Tilda waves you in.",
    "Patrol drone: Curfew in five minutes.",
    "Troupe: -# **Tilda** joins the scene.",
    "Ben: Tilda, we need a back room.",
    "Moth 🦋: Quickly, please.",
    "Tilda: Behind the freezer. Mind the wire.",
    "Narrator: Rook, the wire opens your shin.\n-# 📋 Changed: Health (Rook) · Board",
    "📌",
  );
  expect([NOTE, TRAITOR, /hides couriers/].map(whoHasSeen)).toEqual([["Ana"], ["Ana"], ["Ana"]]);
  expectDiscreetRequests(group);
}

/** Secrets, dice of every kind, and a fight that leaves Rook on the floor. */
async function secondEvening(group) {
  const { ana, ben, cy, dee, moth, avrae, channel, model, lastReply, restart, wait } = group;
  const { privately, castAnswers, diceShow, status, pinned, whoHasSeen, requestsWith } = group;

  // Cy reads last week's ending in French, and has a word with Tilda. Each takes one call.
  const calls = model.requests.length;
  model.writes("Rook, le fil t'ouvre le tibia.");
  expect(await privately(cy, "Translate", { on: lastReply() })).toContain("le tibia");
  model.writes("Then sell me the copy.");
  const whisper = "/whisper character:Tilda text:I copied the chip. answer:true";
  expect(await privately(cy, whisper)).toContain("Then sell me the copy.");
  const [translation, aside, ...others] = model.requests.slice(calls);
  expect(translation.story).toBe("Rook, the wire opens your shin.");
  expect(translation.task).toContain("French");
  expect(translation.text).not.toMatch(NOTE);
  expect([translation, aside].map(({ body }) => body.temperature)).toEqual([undefined, 1.1]);
  expect(aside.story).toMatch(/^Vesper: .*I copied the chip\.$/);
  expect([others, pinned()]).toEqual([[], ["**Health (Rook)**: Bandaged"]]);

  // A secret roll opens no round. Its roller sees it, and Ana does in the Inspector.
  diceShow(20, 12);
  expect(await privately(cy, "/roll dice:1d20+7 for:pickpocket secret:true")).toContain("**19**");
  expect(status()).toEqual([]);
  expect(await privately(ana, "/inspect")).toMatch(/Vesper.*got 19 \(for pickpocket\)/);

  // Open rolls are facts, Avrae's too. What is typed to Avrae or to the music bot is not story.
  await privately(ana, "/server set ignore:$", { "dice-bots": `<@${avrae.id}>` });
  await dee.says("$play rain sounds");
  diceShow(20, 5, 13);
  await ben.runs("/roll dice:1d20+5 adv stealth");
  diceShow(3, 3, 3, 2, 1);
  await cy.runs("/roll dice:4dF");
  diceShow(10, 7, 2, 10);
  await cy.runs("/roll dice:3d10>=7 for:lock 2");
  dee.posts("!r 1d20+2 listen");
  channel.post({ member: avrae }, { content: avraeRoll(dee, "1d20 (15) + 2", 17, "listen") });
  ben.posts("I creep to the back door.");
  cy.posts("I pick its lock.");
  moth.posts("I listen.");
  const asked = await castAnswers({ Tilda: "Hush.", Narrator: "An enforcer kicks the door in." });
  expect(factsIn(asked.Narrator)).toEqual([
    "Rook rolled 1d20+5 adv and got 18",
    "Vesper rolled 4dF and got 1",
    "Vesper rolled 3d10>=7 and got 2 successes",
    "Moth 🦋 rolled 1d20+2 and got 17",
  ]);
  expect(asked.Narrator.story).toContain("stealth");
  expect(asked.Narrator.notes).toContain("Bandaged");
  expect(asked.Tilda.notes).toMatch(/a moment ago\): I copied the chip.*sell me the copy/s);

  // The enforcer joins from one line. Ben rolls his own initiative, and Troupe rolls the rest.
  await ana.runs("/cast npc name:Enforcer description:Paid by the hour.");
  diceShow(20, 19, 10, 8, 3, 15);
  await ben.runs("/roll dice:d20 initiative");
  expect(await privately(ana, "/initiative start")).toContain("Rook (19, their own roll)");
  const rooksTurn = "**Rook** → Enforcer → Vesper → Moth 🦋 → Tilda. It is Rook's turn";
  await cy.says("Look out!");
  diceShow(6, 6, 3, 1);
  await ben.runs("/roll dice:2d6! punch");
  expect(status()).toEqual([expect.stringContaining(rooksTurn)]);
  ben.posts("I swing.");
  const blow = await castAnswers(
    { Narrator: "Rook, you dent his visor.", Enforcer: "*He swings back, harder.*" },
    { changes: rookIs("Unconscious") },
  );
  expect(blow.Narrator.story).toMatch(/Vesper: Look out!\n.*got 10.*\nRook: I swing\.$/);
  expect(blow.Enforcer.notes).toContain("Paid by the hour.");

  // The turn outlasts a restart. Vesper ends the fight, and the enforcer leaves the story.
  await restart();
  expect(status()).toEqual([expect.stringContaining("It is Vesper's turn")]);
  diceShow(6, 3);
  await cy.runs("/roll dice:(1d6+2)*2 taser");
  cy.posts("I tase him.");
  await castAnswers({ Narrator: "Vesper, he drops." });
  expect(status()).toEqual([expect.stringContaining("It is Moth 🦋's turn")]);
  await privately(ana, "/initiative end");
  await ana.presses((await ana.runs("/cast remove character:Enforcer")).message, "Remove");

  // Ben has gone to bed. Three rounds wait for Rook until their time is up, and the fourth does not.
  for (const place of ["alley", "market", "canal", "clinic"]) {
    await cy.says(`I drag Rook to the ${place}.`);
    moth.posts("I keep watch.");
    const after = async () => {
      await wait(5);
      if (place === "clinic") return;
      expect(status()).toEqual([expect.stringContaining("Waiting for Rook to write")]);
      await wait(10 * MINUTE);
    };
    const { Narrator } = await castAnswers({ Narrator: `The ${place} is empty.` }, { after });
    expect(Narrator.notes).toMatch(/steel arm.*Health \(Rook\): Unconscious/s);
  }
  expect(pinned()).toEqual(["**Health (Rook)**: Unconscious"]);

  group.expectEvening(
    "Dee: $play rain sounds",
    "Troupe: 🎲 **Rook** rolls `1d20+5 adv`: [~~5~~, 13] + 5 = **18** (for stealth)",
    "Troupe: 🎲 **Vesper** rolls `4dF`: [1, 1, 0, -1] = **1**",
    "Troupe: 🎲 **Vesper** rolls `3d10>=7`: [7, ~~2~~, 10] = **2** successes (for lock 2)",
    "Dee: !r 1d20+2 listen",
    "Avrae: @Dee  :game_die:\n**listen**: 1d20 (15) + 2\n**Total**: 17",
    "Ben: I creep to the back door.",
    "Cy: I pick its lock.",
    "Moth 🦋: I listen.",
    "Tilda: Hush.",
    "Narrator: An enforcer kicks the door in.",
    "Troupe: -# **Enforcer** joins the scene.",
    "Troupe: 🎲 **Rook** rolls `d20`: [19] = **19** (for initiative)",
    "Cy: Look out!",
    "Troupe: 🎲 **Rook** rolls `2d6!`: [6!, 3, 1] = **10** (for punch)",
    "Ben: I swing.",
    "Narrator: Rook, you dent his visor.",
    "Enforcer: *He swings back, harder.*\n-# 📋 Changed: Health (Rook) · Board",
    "Troupe: 🎲 **Vesper** rolls `(1d6+2)*2`: ([3] + 2) × 2 = **10** (for taser)",
    "Cy: I tase him.",
    "Narrator: Vesper, he drops.",
    "Troupe: -# **Enforcer** leaves the scene.",
    ...["alley", "market", "canal", "clinic"].flatMap((place) => [
      `Cy: I drag Rook to the ${place}.`,
      "Moth 🦋: I keep watch.",
      `Narrator: The ${place} is empty.`,
    ]),
  );
  expect([NOTE, TRAITOR].map(whoHasSeen)).toEqual([["Ana"], ["Ana"]]);
  expect([ASIDE, /le tibia/, SECRET_ROLL].map(whoHasSeen)).toEqual([["Cy"], ["Cy"], ["Ana", "Cy"]]);
  expect(requestsWith(/\$play|!r 1d20|le tibia/)).toEqual([]);
  expectDiscreetRequests(group);
}

/** The group can no longer meet, so Dee helps to run the game and they play by post. */
async function thirdEvening(group) {
  const { ana, ben, cy, dee, moth, model, restart, wait } = group;
  const { privately, castAnswers, status, pinned, whoHasSeen, allHelp } = group;
  const { pingsAfter, staysQuiet, everPinged } = group;

  // As a co-owner, Dee has Ana's commands and Inspector, with all the secrets so far.
  expect(await privately(dee, "/inspect")).toContain("Only the scene's owner");
  expect(await allHelp(dee)).not.toMatch(/\/initiative|\/cast npc|\/inspect/);
  await ana.runs("/scene owner share:true", { member: dee });
  expect(await privately(dee, "/scene set time-limit:1440")).toMatch(NOTE);
  expect(await privately(dee, "/state show")).toMatch(TRAITOR);
  expect(await privately(dee, "/inspect")).toMatch(SECRET_ROLL);
  const whispers = await dee.presses((await dee.runs("/inspect")).message, "Whispers");
  expect(whispers.text).toMatch(/I copied the chip.*sell me the copy/s);
  expect(await privately(ben, "/inspect")).toContain("owners, @Ana and @Dee,");

  // `/help` has the commands that the group has used, for those who may use them.
  const [playersHelp, ownersHelp] = [await allHelp(ben), await allHelp(dee)];
  for (const name of ["/persona use", "/persona import", "/roll", "/whisper", "/recap", "/notify"])
    expect(playersHelp).toContain(name);
  expect(playersHelp).toContain("Translate");
  for (const name of ["/narrate", "/cast npc", "/initiative start", "/scene set", "/scene players"])
    expect(ownersHelp).toContain(name);
  for (const name of ["character:Narrator", "style:", "note:", "own-state:"])
    expect(ownersHelp).toContain(name);
  expect(await allHelp(ana)).toMatch(
    /^(?=.*dice-bots:)(?=.*\/cast keep)(?=.*\/scene owner)(?=.*\/server set)/s,
  );

  // Ben catches up, word for word. Ana keeps Tilda for other stories.
  expect(await privately(ben, "/recap")).toMatch(/you dent his visor.*The clinic is empty\.$/s);
  expect(await privately(ana, "/character list")).not.toContain("Tilda");
  await privately(ana, "/cast keep character:Tilda");
  expect(await privately(ana, "/character list")).toContain("Tilda");

  // Cy asks for pings, and gets one and one reminder, however often the bot restarts.
  await privately(cy, "/notify");
  moth.posts("I give Rook a stim. Tilda, hold him still.");
  await pingsAfter(MINUTE, cy);
  await restart();
  await staysQuiet(17 * HOUR);
  await restart();
  await pingsAfter(HOUR - MINUTE, cy);
  expect(status()).toEqual([
    expect.stringContaining("Waiting for Vesper to write"),
    "-# @Cy The table is still waiting for you. The story goes on (time).",
  ]);
  await restart();
  await staysQuiet(5 * HOUR);

  // Rook has been silent for five rounds, and can still be healed. Tilda, now kept, still remembers.
  cy.posts("I hold the lamp.");
  const healing = await castAnswers(
    { Tilda: "He is coming round.", Narrator: `Rook, you wake. <@${ben.id}> @everyone` },
    { changes: rookIs("Awake") },
  );
  expect(healing.update_state.last).toMatch(/Rook.*Unconscious/);
  expect(healing.Tilda.notes).toMatch(/\d+ replies ago\): I copied the chip/);
  expect(pinned()).toEqual(["**Health (Rook)**: Awake"]);

  // Cy's recap is in French, and is made only from what the table saw.
  model.writes("Rook se réveille.");
  expect(await privately(cy, "/recap")).toContain("Rook se réveille.");
  const recap = model.requests.at(-1);
  expect(recap.story).toContain("Rook, you wake.");
  expect(recap.task).toContain("French");
  expect(recap.body.temperature).toBeUndefined();
  for (const secret of [NOTE, TRAITOR, TILDAS_SHEET]) expect(recap.text).not.toMatch(secret);
  await privately(cy, "/notify on:false");

  // Ben asks for pings too, which tells the table to wait for Rook again.
  await staysQuiet();
  await privately(ben, "/notify");
  await pingsAfter(MINUTE, ben);
  ben.posts("What did I miss?");
  await privately(cy, "/pass");
  await privately(dee, "/pass");
  await castAnswers({ Narrator: "Rook, dawn finds you on Neon Row." });
  await privately(ben, "/notify on:false");
  await wait(DAY);

  group.expectEvening(
    "Troupe: -# @Ana made @Dee a co-owner of this scene. Co-owners can read its whispers, earlier ones too.",
    "Moth 🦋: I give Rook a stim. Tilda, hold him still.",
    "Cy: I hold the lamp.",
    "Tilda: He is coming round.",
    "Narrator: Rook, you wake. @Ben @everyone\n-# 📋 Changed: Health (Rook) · Board",
    "Ben: What did I miss?",
    "Narrator: Rook, dawn finds you on Neon Row.",
  );
  // The simulator fails a test for any other post that pings.
  expect(everPinged()).toHaveLength(3);
  expect([NOTE, TRAITOR, ASIDE, SECRET_ROLL, /réveille/].map(whoHasSeen)).toEqual([
    ["Ana", "Dee"],
    ["Ana", "Dee"],
    ["Cy", "Dee"],
    ["Ana", "Cy", "Dee"],
    ["Cy"],
  ]);
  expectDiscreetRequests(group);
}

/** What no request may hold on any evening. */
function expectDiscreetRequests({ requestsWith }) {
  expect(requestsWith(ASIDE).filter(({ text }) => !text.includes(TILDAS_SHEET))).toEqual([]);
  expect(requestsWith(NOTE).filter(({ tool }) => tool === "update_state")).toEqual([]);
  expect(requestsWith(SECRET_ROLL)).toEqual([]);
  expect(requestsWith(/📋|Waiting for|do you run games|I give up/)).toEqual([]);
}
