import { expect, test } from "vitest";
import { allPages, list, MANUAL, openStateTable, value } from "../../support/state.ts";
import { fragmentFile } from "../../support/table.ts";

async function opens(person, label) {
  const { message } = await person.runs("/state show");
  await person.picks(message, "Open a fragment", label);
  return message;
}

test("the tabs appear with an enabled state fragment or saved state, for the owner alone", async () => {
  const { ana, ben, channel } = await openStateTable();
  await ana.says("One.");
  await ana.runs("/fragment disable fragment:notes");
  expect((await ana.runs("/inspect")).message.buttons).not.toContain("State");

  await ana.runs("/fragment enable fragment:notes");
  expect((await ana.runs("/inspect")).message.buttons).toContain("State");
  await ana.runs("/state add fragment:notes text:Mirel is the thief.");
  await ana.runs("/fragment disable fragment:notes");
  const { message } = await ana.runs("/inspect");
  await ana.presses(message, "State");
  expect(message.text).toMatch(/read-only\n1\. Mirel is the thief\.\n-# You, exchange 1/);
  await ana.presses(message, "Main");
  expect(message.text).toMatch(/State \(this reply\).*thief\.” · You/s);

  expect((await opens(ana, "Notes")).buttons).toEqual(["Back", "History"]);
  expect((await ana.runs("/state add fragment:notes text:More.")).text).toContain("read-only");
  expect((await ben.runs("/state show")).text).not.toContain("thief");
  expect((await ben.runs("/state history fragment:notes")).text).not.toContain("thief");
  expect(await ben.completes("/state retire fragment:notes entry:M")).toEqual([]);
  expect(channel.messages.map(({ text }) => text).join()).not.toContain("thief");
});

test("the buttons set, edit and clear a value, and History lists it newest first", async () => {
  const { ana, restart, held } = await openStateTable({ fragments: [value("trust")] });
  const tab = await opens(ana, "Trust");
  await (await ana.presses(tab, "Set")).submit({ Text: "wary" });
  expect(tab.text).toContain("wary\n-# You, the opening");

  await restart();
  const form = await ana.presses(tab, "Edit");
  expect(form.modal.fields[0].value).toBe("wary");
  await form.submit({ Text: "warm" });
  await ana.presses(tab, "Clear");
  expect(await held("Trust")).toEqual([]);
  await ana.presses(tab, "History");
  expect(tab.text).toMatch(/cleared.*warm.*\n.*warm.*\n.*wary/);
});

test("the buttons add, edit and retire entries, and a refused form keeps its text", async () => {
  const { ana, held } = await openStateTable();
  const tab = await opens(ana, "Notes");
  for (const Text of ["winter", "dusk"]) await (await ana.presses(tab, "Add")).submit({ Text });
  await (await ana.picks(tab, "Edit an entry", "1. winter")).submit({ Text: "spring" });
  expect(await held("Notes")).toEqual(["spring", "dusk"]);
  await ana.picks(tab, "Retire an entry", "2. dusk");

  const refused = await (await ana.presses(tab, "Add")).submit({ Text: "x".repeat(801) });
  expect(refused.text).toMatch(/801.*800/);
  const again = await ana.presses(refused.message, "Edit and try again");
  expect(again.modal.fields[0].value).toHaveLength(801);
  expect(await held("Notes")).toEqual(["spring"]);
});

test("the commands do the same, and each mistake is explained", async () => {
  const { ana, ben, held } = await openStateTable({ fragments: [value("trust")] });
  const answer = async (line) => (await ana.runs(`/state ${line}`)).text;
  await answer("add fragment:Notes text:winter");
  await answer("add fragment:Notes text:dusk");
  expect(await ana.completes("/state edit fragment:notes entry:du")).toEqual(["2. dusk"]);
  await answer("edit fragment:notes entry:2 text:dawn");
  expect(await answer("edit fragment:notes entry:2 text:winter")).toContain("repeats");
  expect(await answer(`edit fragment:notes entry:2 text:${"x".repeat(801)}`)).toMatch(/801.*800/);
  await answer("retire fragment:notes entry:winter");
  await answer("set fragment:trust text:wary");
  await answer("clear fragment:trust");

  expect(await answer("add fragment:notes text:dawn")).toContain("repeats");
  expect(await answer("retire fragment:notes entry:7")).toContain("no entry");
  expect(await answer("set fragment:notes text:x")).toContain("/state add");
  expect(await answer("add fragment:trust text:x")).toContain("/state set");
  expect(await answer("clear fragment:trust")).toContain("no value");
  expect(await answer("set fragment:weather text:x")).toContain("No state fragment");
  expect(await answer("purge fragment:notes")).toContain("still exists");
  expect((await ben.runs("/state add fragment:notes text:mine")).text).toContain("owner");
  expect([await held("Notes"), await held("Trust")]).toEqual([["dawn"], []]);
});

/** Ana adds a note while Mirel is writing. Returns the refusal, once the reply is done. */
async function refusedMidReply({ ana, model, channel, begins, settled }, text) {
  const reply = model.streams();
  await begins("One.");
  await reply.started;
  const refusal = await ana.run(channel, "/state add fragment:notes", { text });
  await ana.press(refusal.message, "Retry");
  reply.send("Done.");
  reply.end();
  await settled();
  return refusal.message;
}

test("an edit during a reply is refused and kept behind Retry, also across a restart", async () => {
  const table = await openStateTable();
  const { ana, restart, held } = table;
  const refusal = await refusedMidReply(table, "It is winter.");
  expect(refusal.text).toMatch(/being generated.*It is winter\./s);
  expect(await held("Notes")).toEqual([]);

  await restart();
  const { custom_id } = refusal.controls[0];
  await ana.presses(refusal, "Retry");
  await ana.runs("/state edit fragment:notes entry:1 text:It is spring.");
  await ana.pressesId(refusal, custom_id);
  expect(await held("Notes")).toEqual(["It is spring."]);
});

test("a Retry that is refused for another reason can be pressed again", async () => {
  const table = await openStateTable();
  const { ana, held } = table;
  const refusal = await refusedMidReply(table, "It is winter.");
  await ana.runs("/fragment disable fragment:notes");
  expect((await ana.presses(refusal, "Retry")).text).toContain("switched off");
  await ana.runs("/fragment enable fragment:notes");
  await ana.presses(refusal, "Retry");
  expect(await held("Notes")).toEqual(["It is winter."]);
});

test("a change of mode rewrites nothing, either way", async () => {
  const { ana, records, held, told } = await openStateTable({ fragments: [value("debts")] });
  const becomes = (fragment) => ana.runs("/fragment import", { file: fragmentFile([fragment]) });
  await ana.runs("/state set fragment:debts text:a coin");
  await becomes(list("debts"));
  records({ debts: ["a life", "an oar"] });
  await ana.says("One.");
  expect(await held("Debts")).toEqual(["a coin", "a life", "an oar"]);

  await becomes(value("debts"));
  const tab = await opens(ana, "Debts");
  expect(tab.text).toContain("next update replaces them with one value");
  await ana.picks(tab, "Retire an entry", "3. an oar");
  await (await ana.picks(tab, "Edit an entry", "1. a coin")).submit({ Text: "two coins" });
  records({ debts: "none" });
  await ana.says("Two.");
  expect(told()).toContain("Debts: two coins; a life");
  expect(await held("Debts")).toEqual(["none"]);
  expect((await ana.runs("/state history fragment:debts")).text).toMatch(/a life.*a coin/s);
});

test("a deleted fragment's state is read-only until it is purged from every branch", async () => {
  const debts = list("debts", { label: "Old debts" });
  const { ana, records, held } = await openStateTable({ fragments: [debts] });
  await ana.runs("/state add fragment:debts text:a coin");
  await ana.runs("/state add fragment:notes text:winter");
  // Enough for the state to be in a snapshot, too.
  for (let i = 0; i < 9; i++) await ana.says("On.");
  for (const debt of ["a life", "an oar"]) {
    records({ debts: [debt] });
    await ana.runs("/reply regenerate");
  }
  await ana.presses((await ana.runs("/fragment delete fragment:debts")).message, "Delete");

  expect(await held("Old debts")).toEqual(["a coin", "an oar"]);
  expect((await ana.runs("/state add fragment:debts text:x")).text).toContain("read-only");
  await ana.presses((await ana.runs("/state purge fragment:debts")).message, "Cancel");
  const tab = await opens(ana, "Old debts");
  expect(tab.buttons).toEqual(["Back", "Delete saved state", "History"]);
  await ana.presses(tab, "Delete saved state");
  await ana.presses(tab, "Delete saved state");
  expect((await ana.runs("/state show")).text).not.toContain("Old debts");

  await ana.runs("/fragment import", { file: fragmentFile([debts]) });
  for (const number of [1, 2, 3]) {
    await ana.runs("/reply take", { number });
    expect([await held("Old debts"), await held("Notes")]).toEqual([[], ["winter"]]);
    expect((await ana.runs("/state history fragment:debts")).text).toContain("not changed");
  }
});

test("a card's state acts while its character is in the cast, and waits for their return", async () => {
  const grudge = value("grudge", { label: "Grudge", description: "What {{char}} resents." });
  const odile = { name: "Odile", extensions: { orb: { fragments: { interactive: [grudge] } } } };
  const { ana, plans, records, asked, told, held } = await openStateTable({
    cast: ["Brask", odile],
  });
  plans("Brask");
  records({ grudge: "the toll" });
  await ana.says("One.");
  expect(asked()).toContain("What Odile resents.");

  await ana.runs("/cast remove character:Odile");
  await ana.says("Two.");
  expect(told()).not.toContain("the toll");
  expect(await held("Grudge")).toEqual(["the toll"]);

  await ana.runs("/cast add character:Odile");
  plans("Odile");
  await ana.says("Three.");
  expect(told()).toContain("Grudge: the toll");
});

test("twelve entries of 800 characters in several fragments display whole", async () => {
  const ids = ["a", "b", "c"].map((letter) => letter.repeat(64));
  const labelOf = (id) => id[0].repeat(200);
  const full = (id) =>
    Array.from({ length: 12 }, (_, i) => `${id[0]}${i}:`.padEnd(800, i % 2 ? "*" : "word "));
  const { ana, records, inspected } = await openStateTable({
    fragments: ids.map((id) => list(id, { label: labelOf(id) })),
  });
  records(Object.fromEntries(ids.map((id) => [id, full(id)])));
  await ana.says("One.");

  const unescaped = async (answer) => (await allPages(ana, answer)).replaceAll("\\", "");
  const everything = await unescaped(await ana.runs("/state show"));
  for (const text of ids.flatMap(full)) expect(everything).toContain(text.trim());
  const history = await unescaped(await ana.runs("/state history", { fragment: ids[0] }));
  for (const text of full(ids[0])) expect(history).toContain(text.trim());
  expect((await inspected()).match(/: added/g)).toHaveLength(36);
  expect(await ana.completes(`/state edit fragment:${ids[0]} entry:a`)).toHaveLength(12);

  const { message } = await ana.runs("/state show");
  await ana.picks(message, 0, message.selects[0].options.at(-1).label);
  const form = await ana.picks(message, "Edit an entry", message.selects[0].options[11].label);
  expect(form.modal.fields[0].value).toBe(full(ids[2])[11]);
});

test("a fragment past the 25th can still be opened", async () => {
  const fragments = Array.from({ length: 30 }, (_, i) => value(`fact${i}`, MANUAL));
  const { ana, held } = await openStateTable({ fragments });
  const { message } = await ana.runs("/state show");
  await ana.presses(message, "Other fragments");
  await ana.picks(message, "Open a fragment", "Fact29");
  await (await ana.presses(message, "Set")).submit({ Text: "last" });
  expect(await held("Fact29")).toEqual(["last"]);
});
