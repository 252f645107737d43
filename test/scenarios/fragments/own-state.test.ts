import { expect, test } from "vitest";
import { EACH, openCompany, SHOWN } from "../../support/company.ts";
import { erases, jsonIn, onDisk } from "../../support/privacy.ts";
import { proxy, TUPPERBOX } from "../../support/proxies.ts";
import { list, value } from "../../support/state.ts";

async function openTrusting() {
  const table = await openCompany([
    value("health", { ...EACH, ...SHOWN }),
    list("pack", { ...EACH, ...SHOWN }),
    value("weather", SHOWN),
    list("curse", EACH),
  ]);
  const { ana, round } = table;
  await round({ ben: "I duck.", cy: "I run." });
  await ana.runs("/state add fragment:curse text:Werewolf player:Ben");
  await ana.runs("/state add fragment:pack text:lute player:Cy");
  await ana.runs("/scene set own-state:true");
  return table;
}

test("a player makes every kind of correction, and the owner sees who made it", async () => {
  const { ana, ben, round, reads, told, restart } = await openTrusting();
  const answer = await ben.runs("/state set fragment:health text:Bruised");
  expect(answer.text).toMatch(/Saved.*Health \(Ben\)\*\*\nBruised/s);
  expect(answer.ephemeral && answer.message.buttons).toEqual([]);
  for (const line of [
    "clear fragment:health",
    "add fragment:pack text:rope",
    "add fragment:pack text:torch",
    "edit fragment:pack entry:1 text:chain",
    "retire fragment:pack entry:torch",
  ]) {
    expect((await ben.runs(`/state ${line}`)).text).toContain("Saved.");
  }
  await restart();
  await ana.runs("/reply regenerate");
  await round({ ben: "On." });
  expect(told()).toContain("chain");
  expect(told()).not.toMatch(/Bruised|rope|torch/);
  expect(await reads(ana, "/state history fragment:pack player:Ben")).toContain(
    "edited to “chain” · Its player",
  );
  expect(await reads(ana, "/state show")).toMatch(/lute\n-# You/);
  expect(await reads(ana, "/state show")).toMatch(/chain\n-# Its player/);
});

test("a player reaches only their own table-visible state, and learns of no other", async () => {
  const { ana, ben, reads } = await openTrusting();
  const before = await reads(ana, "/state show");
  const refusal = async (fragment) =>
    (await ben.runs(`/state retire fragment:${fragment} entry:1`)).text.replace(fragment, "");
  for (const hidden of ["curse", "cursd", "notes", "weather"])
    expect(await refusal(hidden)).toBe(await refusal("nonesuch"));
  expect((await ben.runs("/state retire fragment:pack entry:1 player:Cy")).text).toContain(
    "one of: Ben.",
  );
  for (const line of ["history fragment:pack", "purge fragment:pack"])
    expect((await ben.runs(`/state ${line}`)).text).toContain("Only the scene's owner");

  expect((await ben.completes("/state set fragment:")).sort()).toEqual(["Health", "Pack"]);
  expect(await ben.completes("/state set fragment:health player:")).toEqual(["Ben"]);
  for (const given of ["fragment:curse", "fragment:curse player:Ben", "fragment:pack player:Cy"])
    expect(await ben.completes(`/state edit ${given} entry:`)).toEqual([]);
  expect(await reads(ana, "/state show")).toBe(before);
});

test("a player's proxied characters are their own, and nobody else's", async () => {
  const { ben, cy, channel, wait } = await openTrusting();
  proxy(channel, TUPPERBOX, ben, "Wren", "Hello.");
  await wait(5);
  const sets = async (person, rest) =>
    (await person.runs(`/state set fragment:health text:Well ${rest}`.trim())).text;
  expect(await sets(ben, "")).toContain("one of: Ben, Wren.");
  expect(await sets(cy, "player:Wren")).toContain("one of: Cy.");
  expect(await sets(ben, "player:Wren")).toMatch(/Health \(Wren\)\*\*\nWell/);
});

test("it ends when the owner switches it off, or removes the player", async () => {
  const { ana, ben, cy } = await openTrusting();
  const sets = async (person) => (await person.runs("/state set fragment:health text:Well")).text;
  await ana.runs("/scene players", { remove: cy });
  expect(await sets(cy)).toContain("Only the scene's owner");
  await ana.runs("/scene set own-state:false");
  expect(await sets(ben)).toContain("Only the scene's owner");
});

test("during a reply, a player's Retry makes their own correction and no other", async () => {
  const { ana, ben, model, channel, opens, settled, reads } = await openTrusting();
  const held = model.streams();
  await opens("Again.");
  await held.started;
  const his = await ben.run(channel, "/state set fragment:health text:Winded");
  const hers = await ana.run(channel, "/state add fragment:curse text:Vampire player:Ben");
  held.send("Mm.");
  held.end();
  await settled();

  const stolen = await ben.pressesId(his.message, hers.message.controls[0].custom_id);
  expect(stolen.text).toContain("can no longer be made");
  expect(stolen.text).not.toMatch(/curse|vampire/i);
  expect((await ben.presses(his.message, "Retry")).text).toMatch(/Saved.*Winded/s);
  expect(await reads(ana, "/state show")).not.toContain("Vampire");
  expect((await ana.presses(hers.message, "Retry")).text).toContain("Vampire");
});

test("a player's corrections are in their export, and are erased with them", async () => {
  const table = await openTrusting();
  const { ben, cy } = table;
  await ben.runs("/state set fragment:health text:canaryHealth");
  await cy.runs("/state set fragment:health text:Well");
  const his = jsonIn(await ben.presses((await ben.runs("/privacy")).message, "Export my data"));
  expect(his.scenes[0].corrections).toEqual([
    { label: "Health (Ben)", op: "set", text: "canaryHealth" },
  ]);
  await erases(ben);
  expect(await onDisk(table, ["canaryHealth"])).toEqual([]);
});
