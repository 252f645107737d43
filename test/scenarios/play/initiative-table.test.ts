import { expect, test } from "vitest";
import { openFight } from "../../support/initiative.ts";
import { watchPings } from "../../support/pings.ts";
import { proxy, TUPPERBOX } from "../../support/proxies.ts";

// Initiative where it meets the party, proxies, dice and pings.

test("someone whose only line is deleted takes no turn, until they write again", async () => {
  const { ana, ben, cy, join, line, turn } = await openFight({ order: "Ben, Cy, Ana" });
  const dee = join("Dee");
  dee.delete(await dee.says("Wrong channel."));
  for (const player of [ben, cy, ana]) await player.says("I act.");
  expect(turn()).toBe("Ben");
  await dee.says("I join after all.");
  expect(line()).toContain("Dee");
});

test("members who share a proxied character each have a turn that the line shows", async () => {
  const { ana, ben, channel, join, turn, wait } = await openFight();
  const [dee, eli] = [join("Dee"), join("Eli")];
  const proxies = async (person) => {
    proxy(channel, TUPPERBOX, person, "Wren", "Here.");
    await wait(5);
  };
  await proxies(dee);
  await ana.runs("/initiative start order:Ben, Wren");
  await proxies(eli);
  await ben.says("I swing.");
  expect(turn()).toBe("Wren");
  expect((await dee.runs("/pass")).text).toContain("You pass");
});

test("a proxied player rolls as their character, however many turns ago they wrote", async () => {
  const { ana, ben, cy, channel, join, model, reads, wait } = await openFight();
  const dee = join("Dee");
  proxy(channel, TUPPERBOX, dee, "Wren", "Here.");
  await wait(5);
  await ana.runs("/initiative start order:Ben, Cy, Ana, Wren");
  for (const player of [ben, cy, ana]) await player.runs("/pass");
  await dee.runs("/roll dice:1d1");
  await dee.runs("/pass");
  expect(model.writerRequests.at(-1).last).toContain("<roll>Wren rolled");
  expect(await reads(ana, "/scene show")).not.toContain("Dee");
});

test("a /go that comes after its writer's turn has closed skips nobody", async () => {
  const { ben, turn } = await openFight({ order: "Ben, Cy, Ana", set: "rounds:go" });
  await ben.says("I swing.");
  expect((await ben.runs("/go")).text).toContain("another player's turn");
  expect(turn()).toBe("Cy");
  await ben.says("Cy is asleep.");
  await ben.runs("/go");
  expect(turn()).toBe("Ana");
});

test("what a player wrote out of turn is not the turn that an undo gives back", async () => {
  const { ana, ben, turn, spoke, wait } = await openFight({ order: "Ben, Orc, Cy" });
  await ben.says("I swing.");
  await ben.says("Ouch!");
  spoke();
  const { message } = await ana.runs("/reply undo");
  await ana.presses(message, message.buttons[0]);
  await wait(60);
  expect([turn(), spoke()]).toEqual(["Ben", []]);
  await ben.says("I duck instead.");
  expect([turn(), spoke()]).toEqual(["Cy", ["Orc"]]);
});

test("a pass ends the rest after an X-card, so the next player is pinged before their turn runs out", async () => {
  const fight = await openFight({
    order: "Ben, Orc, Cy, Ana",
    set: "rounds:everyone time-limit:600",
  });
  const { ana, ben, cy } = fight;
  await ana.runs("/notify");
  await ben.says("I swing.");
  await cy.runs("/x");
  await cy.runs("/pass");
  await watchPings(fight).pingsAfter(60, ana);
});

test("a reply that the owner asks for in mid-turn brings no second ping", async () => {
  const fight = await openFight({ order: "Ben, Cy, Ana" });
  const { ana, ben, cy } = fight;
  const { pingsAfter, staysQuiet, shownPings } = watchPings(fight);
  await ben.runs("/notify");
  await pingsAfter(60, ben);
  await cy.says("Mirel, is he awake?");
  await ana.runs("/cast speak character:Mirel");
  await staysQuiet();
  expect(shownPings()).toHaveLength(1);
});
