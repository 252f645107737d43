import { expect, test } from "vitest";
import { EACH, openCompany, SHOWN } from "../../support/company.ts";
import { erases, jsonIn, onDisk } from "../../support/privacy.ts";
import { proxy, TUPPERBOX } from "../../support/proxies.ts";
import { value } from "../../support/state.ts";

/** Players may correct their own health, and Cy has played Zorvath, who is poisoned. */
async function openPoisoned({ proxied = false } = {}) {
  const table = await openCompany([value("health", { ...EACH, ...SHOWN })]);
  const { ana, cy, channel, discord, round, records, wait, model } = table;
  const proxies = async (person, name) => {
    proxy(channel, TUPPERBOX, person, name, "Here.");
    await wait(5);
    discord.advance(5000);
  };
  await ana.runs("/scene set own-state:true");
  records({ health: [{ player: "Zorvath", value: "Poisoned" }] });
  if (proxied) await proxies(cy, "Zorvath");
  else {
    await cy.runs("/persona set name:Zorvath");
    await round({ cy: "I drink." });
  }
  return {
    ...table,
    proxies,
    lastLine: () => model.writerRequests.at(-1).story,
    heals: async (person) =>
      (await person.runs("/state set fragment:health text:Well player:Zorvath")).text,
  };
}

test("a persona that was put aside keeps its name and its state for its player", async () => {
  const { ben, cy, round, told, lastLine, heals, restart } = await openPoisoned();
  await cy.runs("/persona set name:Wren");
  await round({ cy: "I am Wren." });
  expect(told()).not.toContain("Poisoned");
  await cy.runs("/persona set name:Moss");
  await restart();

  await round({ ben: "Hello." });
  expect((await ben.runs("/persona set name:zorvath")).text).toContain(
    "You play as **zorvath (player)** here",
  );
  await round({ ben: "Mine now." });
  expect(lastLine()).toBe("zorvath (player): Mine now.");
  expect(await heals(ben)).toContain("**Health (zorvath (player))**");

  await cy.runs("/persona use name:Zorvath");
  await round({ cy: "I am back." });
  expect(lastLine()).toBe("Zorvath: I am back.");
  expect(told()).toContain("Poisoned");
});

test("a name that was put aside without state is free", async () => {
  const { ben, cy, round, lastLine } = await openPoisoned();
  await cy.runs("/persona set name:Wren");
  await cy.runs("/persona set name:Moss");
  await ben.runs("/persona set name:Wren");
  await round({ ben: "Hello." });
  expect(lastLine()).toBe("Wren: Hello.");
});

test("no proxy takes over the state of someone who is away", async () => {
  const { ben, cy, proxies, lastLine, heals } = await openPoisoned();
  await cy.runs("/leave");
  await proxies(ben, "Zorvath");
  expect(lastLine()).toBe("Zorvath (player): Here.");
  expect(await heals(ben)).toContain("**Health (Zorvath (player))**");
});

test.each(["Zorvath", "zorvath"])(
  "the state of a character whom another member also proxies, as %s, is its first player's to correct",
  async (name) => {
    const { ben, cy, proxies, heals } = await openPoisoned({ proxied: true });
    await proxies(ben, name);
    expect(await heals(ben)).not.toContain("Saved");
    expect(await heals(cy)).toContain("Saved");
  },
);

test("a proxied character is still their player's after a time away", async () => {
  const { ana, ben, cy, round, proxies, lastLine, heals } = await openPoisoned({ proxied: true });
  await cy.runs("/leave");
  await round({ ana: "On we go." });
  await ana.runs("/persona set name:Zorvath");
  await proxies(ben, "Zorvath");
  expect(await heals(ben)).not.toContain("Saved");
  await proxies(cy, "Zorvath");
  expect(lastLine()).toBe("Zorvath: Here.");
  expect(await heals(cy)).toContain("**Health (Zorvath)**");
});

test("closing the table keeps both members who share a character, who is named once", async () => {
  const { ana, ben, cy, proxies, reads, model } = await openPoisoned({ proxied: true });
  await proxies(ben, "Zorvath");
  await ana.runs("/scene players closed:true");
  const answered = model.writerRequests.length;
  await proxies(cy, "Zorvath");
  expect(model.writerRequests).toHaveLength(answered + 1);
  expect(await reads(ana, "/scene show")).toMatch(/The party\*\*\nZorvath$/m);
});

test("the names that a member has played under are exported, and erased", async () => {
  const table = await openPoisoned();
  const { cy } = table;
  await cy.runs("/persona set name:Wren");
  const hers = jsonIn(await cy.presses((await cy.runs("/privacy")).message, "Export my data"));
  expect(JSON.stringify(hers.scenes)).toContain('"formerNames":["Zorvath"]');
  await erases(cy);
  expect(await onDisk(table, ["Zorvath"])).toEqual([]);
});
