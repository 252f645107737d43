import { expect, test } from "vitest";
import { alwaysDirects, FOG, field, lastTask } from "../../support/directing.ts";
import { addServer, cardFile, openTable, setScene } from "../../support/table.ts";

const carrying = (name, fragments) => ({ name, extensions: { orb: { fragments } } });
const labelled = (item) => ({ label: item.id.toUpperCase(), ...item });

test("two servers each feel their own fragments alone, even under one id", async () => {
  const table = await openTable({ cast: ["Mirel"], moods: [FOG], fragments: [field("tide")] });
  const { house, model, settled } = table;
  const other = addServer(house);
  await settled();
  const moods = [{ id: "fog", prompt_text: "Cough a lot." }];
  await setScene(other, { cast: ["Mirel"], moods, fragments: [field("traffic")] });
  alwaysDirects(model, { moods: ["fog"], tide: "Ebbing.", traffic: "Jammed." });
  const seenAfter = async ({ ana }) => {
    const from = model.requests.length;
    await ana.says("Well?");
    const sent = JSON.stringify(model.requests.slice(from).map(({ body }) => body));
    return [...new Set(sent.match(/by ear|tide|Ebbing|Cough|traffic|Jammed/g))].sort();
  };

  expect(await seenAfter(table)).toEqual(["Ebbing", "by ear", "tide"]);
  expect(await seenAfter(other)).toEqual(["Cough", "Jammed", "traffic"]);
  await other.ana.runs("/server set agent:false");
  await other.ana.runs("/fragment disable fragment:fog");
  expect(await seenAfter(table)).toEqual(["Ebbing", "by ear", "tide"]);
  expect((await other.ana.runs("/fragment test fragment:tide")).text).toContain("no fragment");
});

test("a field made wholly through the panel changes the Writer's request", async () => {
  const { ana, model } = await openTable({ cast: ["Mirel"] });
  alwaysDirects(model, { smells: ["tar", "kelp"] });
  await ana.says("One.");
  expect(lastTask(model)).not.toContain("kelp");

  const form = await ana.runs("/fragment create type:array");
  const { message } = await form.submit({ Label: "Smells", Description: "What is in the air." });
  await ana.presses(message, "More");
  await (await ana.presses(message, "Injection label")).submit({ "Injection label": "Nose" });
  await ana.picks(message, "Change a setting", "Required: Yes");
  await ana.says("Two.");

  expect(model.requestsFor("direct_scene")[0].last).toMatch(
    /\(list, required\): What is in the air\./,
  );
  expect(lastTask(model)).toContain("Nose\n- tar\n- kelp");
});

test.each([
  ["/fragment disable fragment:tide", "/fragment enable fragment:tide", "Ebbing."],
  ["/fragment disable fragment:fog", "/fragment enable fragment:fog", "Write by ear."],
  ["/scene fragments fragment:tide switch:off", "/scene fragments fragment:tide switch:on", "Ebb"],
  ["/scene fragments fragment:tic switch:off", "/scene fragments fragment:tic switch:on", "Wink"],
])("%s leaves system text, tools and history byte-identical", async (off, on, effect) => {
  const cast = [carrying("Mirel", { interactive: [labelled(field("tic"))] })];
  const { ana, model } = await openTable({ cast, moods: [FOG], fragments: [field("tide")] });
  alwaysDirects(model, { moods: ["fog"], tide: "Ebbing.", tic: "Winks." });
  await ana.says("One.");
  const from = model.requests.length;
  await ana.says("Two.");
  for (const line of [off, on]) {
    await ana.runs(line);
    await ana.runs("/reply regenerate");
  }

  const prefixes = model.requests
    .slice(from)
    .map(({ body }) => JSON.stringify([body.tools, body.messages.slice(0, -1)]));
  expect(prefixes).toEqual(Array(6).fill(prefixes[0]));
  const felt = model.writerRequests.slice(1).map(({ last }) => last.includes(effect));
  expect(felt).toEqual([true, false, true]);
});

test("a scene's switch holds for that scene alone", async () => {
  const table = await openTable({ cast: ["Mirel"], fragments: [field("tide")] });
  const { ana, guild, model, settled, wait } = table;
  const annex = guild.addChannel("annex");
  await settled();
  await ana.run(annex, "/scene start character:Mirel");
  await ana.runs("/scene fragments fragment:tide switch:off");
  alwaysDirects(model, { tide: "Ebbing." });

  await ana.says("Here.");
  ana.say(annex, "There.");
  await wait(5);
  expect(model.writerRequests.map(({ last }) => last.includes("Ebbing."))).toEqual([false, true]);
});

test("a card's fragments act on the whole scene while its character is in the cast", async () => {
  const { ana, model } = await openTable({ cast: ["Brask"] });
  const odile = carrying("Odile", {
    mood: [labelled({ id: "sly", prompt_text: "{{char}} is watching." })],
    interactive: [labelled(field("tell", { injection_label: "{{char}}'s tell" }))],
  });
  await ana.runs("/character import", { file: cardFile(odile) });
  alwaysDirects(model, { speaking_plan: ["Brask"], moods: ["sly"], tell: "A twitch." });

  await ana.says("Before.");
  await ana.runs("/cast add character:Odile");
  await ana.says("During.");
  await ana.runs("/cast remove character:Odile");
  await ana.says("After.");

  const felt = /Odile is watching|Odile's tell\nA twitch/g;
  expect(model.writerRequests.map(({ last }) => last.match(felt)?.length)).toEqual([
    undefined,
    2,
    undefined,
  ]);
  expect((await ana.runs("/fragment list")).text).not.toMatch(/SLY|TELL/);
});

test("the server beats a card and an earlier card a later one; the Inspector names the rest", async () => {
  const moodsOf = (name) =>
    ["fog", "sly"].map((id) => labelled({ id, prompt_text: `${name}'s ${id}.` }));
  const broken = { id: "retire", label: "Pension" };
  const cast = [
    carrying("Brask", { mood: moodsOf("Brask") }),
    carrying("Odile", { mood: moodsOf("Odile"), interactive: [broken] }),
  ];
  const { ana, model } = await openTable({ cast, moods: [FOG] });
  alwaysDirects(model, { speaking_plan: ["Odile"], moods: ["fog", "sly"] });
  await ana.says("Well?");

  expect(lastTask(model).match(/by ear|\w+'s (fog|sly)/g)).toEqual(["by ear", "Brask's sly"]);
  const { text } = await ana.runs("/inspect");
  expect(text).toMatch(/Pension, on Odile's card.*reserved.*invalid_definition/);
  expect(text).toMatch(/FOG, on Brask's card.*id_taken/);
  expect(text).toMatch(/SLY, on Odile's card.*id_taken/);
});

/** A scene with an omen that rests for two exchanges. `felt` is whether the last Writer got it. */
async function withOmen(cast = ["Mirel"]) {
  const table = await openTable({
    cast,
    fragments: [field("omen", { cooldown_turns: 2 })],
    set: "stream:final",
  });
  alwaysDirects(table.model, { speaking_plan: [cast[0]], omen: "A crow." });
  const felt = () => lastTask(table.model).includes("A crow.");
  const play = async (rounds) => {
    const results = [];
    while (results.length < rounds) {
      await table.ana.says("On we go.");
      results.push(felt());
      await table.wait(2);
    }
    return results;
  };
  return { ...table, felt, play };
}

test("a cooldown counts exchanges, not replies, and outlives a restart", async () => {
  const { ana, model, play, restart } = await withOmen(["Brask", "Odile"]);
  model.calls("direct_scene", { speaking_plan: ["Brask", "Odile"], omen: "A crow." });
  expect(await play(2)).toEqual([true, false]);
  expect(model.requestsFor("direct_scene")[1].last).not.toContain("omen");
  expect((await ana.runs("/inspect")).text).toMatch(/Omen: .*2 exchanges.*resting/);
  await restart();
  expect(await play(3)).toEqual([false, true, false]);
});

test("silence, a failed reply and a new take do not count toward a cooldown", async () => {
  const { ana, model, plans, play, felt } = await withOmen(["Brask", "Odile"]);
  await play(2);
  await ana.runs("/reply regenerate");
  expect(felt()).toBe(false);
  plans();
  await ana.says("Nobody answers this.");
  model.fails({ status: 401 });
  await ana.says("This fails.");
  expect(await play(2)).toEqual([false, true]);
});

test("a cooldown follows the branch through takes and undo", async () => {
  const { ana, model, play, felt } = await withOmen();
  await play(1);
  await ana.runs("/reply regenerate");
  expect(felt()).toBe(true);
  model.calls("direct_scene", {});
  await ana.runs("/reply regenerate");
  expect(await play(1)).toEqual([true]);

  await ana.runs("/reply undo");
  await ana.runs("/reply take number:1");
  expect(await play(3)).toEqual([false, false, true]);
});

test("a mood with a cooldown is on for one exchange, and is then dropped", async () => {
  const { ana, model } = await openTable({
    cast: ["Mirel"],
    moods: [{ ...FOG, cooldown_turns: 1 }],
  });
  alwaysDirects(model, { moods: ["fog"] });
  for (const line of ["One.", "Two.", "Three."]) await ana.says(line);
  const sent = model.writerRequests.map(({ last }) => last.match(/by ear|lifted/g));
  expect(sent).toEqual([["by ear"], ["lifted"], ["by ear"]]);
});

test("/fragment test runs one fragment on the scene, even one that is off, and changes nothing", async () => {
  const fragments = [field("omen", { cooldown_turns: 5, enabled: false }), field("tide")];
  const { ana, model, channel } = await openTable({ cast: ["Mirel"], fragments });
  alwaysDirects(model, { omen: "A crow.", tide: "Ebbing." });
  await ana.says("We sail.");
  await ana.runs("/direct note:The mast cracks.");
  const before = channel.transcript();

  const answer = await ana.runs("/fragment test fragment:omen text:I look up.");
  expect(answer.ephemeral).toBe(true);
  expect(answer.text).toContain("Omen: A crow.");
  expect(answer.text).not.toContain("Ebbing.");
  expect(model.requests).toHaveLength(3);
  expect(model.requests[2].text).toMatch(/We sail\..*Ana: I look up\./s);
  expect(model.requests[2].last).not.toMatch(/tide|mast/);
  expect(channel.transcript()).toEqual(before);
  expect((await ana.runs("/inspect")).text).toContain("exchange 1");

  await ana.runs("/fragment enable fragment:omen");
  await ana.says("Onward.");
  expect(lastTask(model)).toMatch(/A crow\..*The mast cracks\./s);
  expect(model.requests.at(-1).text).not.toContain("I look up.");
});

test("/fragment test needs text where there is no scene, and shows what went wrong", async () => {
  const { ana, ben, model } = await openTable();
  const line = "/fragment test fragment:Banter text:Nice hat.";
  expect((await ben.runs(line)).text).toContain("takes Manage Server");
  expect((await ana.runs("/fragment test fragment:Banter")).text).toContain("sample `text`");

  model.calls("direct_scene", { moods: ["banter"] }).calls("direct_scene", { moods: [] });
  expect((await ana.runs(line)).text).toContain("Mostly talk.");
  expect((await ana.runs(line)).text).toContain("nothing to add");
  model.fails({ tool: "direct_scene", status: 402 });
  expect((await ana.runs(line)).text).toContain("`no_credit`");
  model.calls("direct_scene", { "next-beat": `${"Rain. ".repeat(1000)}The end.` });
  const long = await ana.runs("/fragment test fragment:Next beat text:Well?");
  expect(long.message.files[0].data.toString()).toContain("The end.");
});

test("an author who does not own the scene cannot read its secrets through a test", async () => {
  const { ana, join, model, settled } = await openTable({ cast: ["Mirel"] });
  const max = join("Max", { permissions: ["ManageGuild"] });
  await settled();
  await ana.runs("/fragment enable fragment:Inventory");
  await ana.runs("/state add fragment:Inventory text:The butler has the knife.");
  await (await ana.runs("/cast sheet character:Mirel")).submit({ Description: "A spy." });
  alwaysDirects(model, {});

  for (const person of [ana, max]) await person.runs("/fragment test fragment:Inventory text:Hi.");
  const secrets = model.requests.map(({ text }) => text.match(/spy|butler/g));
  expect(secrets).toEqual([["spy", "butler"], null]);
});
