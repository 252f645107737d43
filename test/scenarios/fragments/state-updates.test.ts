import { expect, test } from "vitest";
import { EARLY, list, MANUAL, openStateTable, value } from "../../support/state.ts";
import { fragmentFile } from "../../support/table.ts";

const calls = (model) => model.requests.map(({ tool }) => tool ?? "writer");

test("by default the Agent records what a reply showed, in one call, for the next reply", async () => {
  const trust = value("trust", { description: "How far {{char}} trusts {{user}}." });
  const { ana, model, records, entries, told, asked } = await openStateTable({
    fragments: [{ ...trust, injection_label: "Her trust" }, list("threads")],
  });
  records({ trust: "wary", threads: ["the key", "the ferry"] }).writes("You lied.");
  await ana.says("I never had the key.");

  expect(calls(model)).toEqual(["writer", "update_state"]);
  const [writer, update] = model.requests;
  expect(writer.last).not.toContain("wary");
  expect(update.body.tools).toEqual(writer.body.tools);
  expect(update.system).toBe(writer.system);
  expect(update.messages.at(-2).content).toBe("Mirel: You lied.");
  expect(update.last).toContain("How far Mirel trusts Ana.");

  records({ trust: "warming", retire: ["e1"], threads: ["the key is found"] });
  await ana.says("Here it is.");
  expect(told()).toContain("Her trust: wary\nThreads:\n- the key\n- the ferry");
  expect(asked()).toContain("[e1] the key");
  expect(asked()).toContain("2 of 12");
  expect(await entries("Trust")).toEqual(["warming (Agent, exchange 2)"]);
  expect(await entries("Threads")).toEqual([
    "the ferry (Agent, exchange 1)",
    "the key is found (Agent, exchange 2)",
  ]);
});

test("the reply is on screen before the update ends, and the next exchange waits for it", async () => {
  const { ana, model, discord, story, begins, tick, wait, told } = await openStateTable({
    fragments: [value("trust")],
  });
  const update = model.holds("update_state");
  await begins("One.");
  await update.started;
  await discord.until(() => story().includes("Mirel: Mm."));
  ana.posts("Two.");
  await tick(5);
  expect(model.writerRequests).toHaveLength(1);

  update.answer({ trust: "wary" });
  await wait(5);
  expect(told()).toMatch(/Trust: wary.*Ana: Two\./s);
});

test("before the Writer, values ride in the Director's call and each list has its own", async () => {
  const { ana, model, directs, records, told, inspected } = await openStateTable({
    fragments: [value("place", EARLY), list("plans", EARLY), list("omens", EARLY)],
  });
  directs({ place: "the dock" });
  records({ plans: ["cast off"] });
  await ana.says("One.");
  expect(calls(model)).toEqual(["direct_scene", "update_state", "update_state", "writer"]);
  expect(told()).toContain("Place: the dock\nPlans:\n- cast off");

  directs({ place: "midstream" });
  await ana.says("Two.");
  expect(told()).toContain("Place: the dock -> midstream");
  expect(await inspected()).toContain("“midstream” · Agent, before the Writer");

  directs({ place: "midstream" });
  await ana.says("Three.");
  expect(told()).toContain("Place: midstream\n");
});

test("a Required value is demanded, and its absence is reported and changes nothing", async () => {
  const { ana, directs, asked, held, inspected } = await openStateTable({
    fragments: [value("place", { ...EARLY, required: true })],
  });
  directs({ place: "the dock" });
  await ana.says("One.");
  expect(asked("direct_scene")).toContain("(required)");
  await ana.says("Two.");
  expect(await inspected()).toMatch(/Place: .*required/i);
  expect(await held("Place")).toEqual(["the dock"]);
});

test.each([
  ["direction", ["writer", "update_state"]],
  ["agent", ["writer"]],
])("with %s off, a before-Writer fragment keeps and injects its state", async (part, made) => {
  const { ana, model, told, inspected } = await openStateTable({
    fragments: [value("place", EARLY), list("plans", EARLY), value("trust")],
    server: `${part}:false`,
  });
  await ana.runs("/state set fragment:place text:the dock");
  await ana.says("One.");
  expect(calls(model)).toEqual(made);
  expect(/Trust: .*agent_off/.test(await inspected())).toBe(part === "agent");
  expect(told()).toContain("Place: the dock");
});

test("Inject says who reads state, and the Agent always sees what it updates", async () => {
  const readers = ["off", "director", "writer", "both"];
  const { ana, told, asked } = await openStateTable({
    fragments: [
      ...readers.map((id) => value(id, { state_inject: id })),
      value("place", { ...EARLY, state_inject: "off" }),
    ],
  });
  const ids = [...readers, "place"];
  for (const fragment of ids) await ana.runs("/state set", { fragment, text: `${fragment}-text` });
  await ana.says("One.");

  const seenIn = (prompt) => ids.filter((id) => prompt.includes(`${id}-text`));
  expect(seenIn(asked("direct_scene"))).toEqual(["director", "both", "place"]);
  expect(seenIn(told())).toEqual(["writer", "both"]);
  expect(seenIn(asked())).toEqual(readers);
});

test("individual processing gives each fragment a call, which can change no other", async () => {
  const { ana, model, records, held } = await openStateTable({
    fragments: [value("trust"), list("threads")],
    server: "individual:true",
  });
  records({ trust: "wary", threads: ["too early"] });
  records({ threads: ["the key"] });
  await ana.says("One.");
  expect(calls(model)).toEqual(["writer", "update_state", "update_state"]);
  expect(model.requests[1].last).not.toContain("threads");
  expect([await held("Trust"), await held("Threads")]).toEqual([["wary"], ["the key"]]);
});

test("individual processing asks the Director for each value apart", async () => {
  const { ana, model } = await openStateTable({
    fragments: [value("place", EARLY), value("hour", EARLY)],
    server: "individual:true",
  });
  await ana.says("One.");
  const asked = model.requestsFor("direct_scene").map(({ last }) => last.match(/^(place|hour):/gm));
  expect(asked).toEqual([["place:"], ["hour:"]]);
});

test("Manual only stops updates; disabling stops injection too, and keeps the state", async () => {
  const { ana, model, records, told, held } = await openStateTable({ fragments: [value("trust")] });
  records({ trust: "wary" });
  await ana.says("One.");
  await ana.runs("/fragment import", { file: fragmentFile([value("trust", MANUAL)]) });
  await ana.says("Two.");
  expect(told()).toContain("Trust: wary");

  await ana.runs("/fragment import", { file: fragmentFile([value("trust", { enabled: false })]) });
  await ana.says("Three.");
  expect(model.requests.at(-1).text).not.toContain("wary");
  expect(model.requestsFor("update_state")).toHaveLength(1);
  expect(await held("Trust")).toEqual(["wary"]);
});

test("on cooldown a fragment is injected but not updated, and regenerating does not count", async () => {
  const { ana, model, records, told } = await openStateTable({
    fragments: [value("trust", { cooldown_turns: 2 })],
  });
  records({ trust: "wary" });
  await ana.says("One.");
  await ana.says("Two.");
  await ana.runs("/reply regenerate");
  await ana.says("Three.");
  expect(told()).toContain("Trust: wary");
  expect(model.requestsFor("update_state")).toHaveLength(1);

  await ana.says("Four.");
  expect(model.requestsFor("update_state")).toHaveLength(2);
});

test("before the Writer, a value or list that has changed rests, and one that is off is never asked", async () => {
  const resting = { ...EARLY, cooldown_turns: 1 };
  const { ana, model, directs, records, told } = await openStateTable({
    fragments: [
      value("place", resting),
      list("plans", resting),
      list("omens", { ...EARLY, enabled: false }),
    ],
  });
  directs({ place: "the dock" });
  records({ plans: ["cast off"] });
  await ana.says("One.");
  await ana.says("Two.");
  expect(calls(model)).toEqual(["direct_scene", "update_state", "writer", "writer"]);
  expect(told()).toContain("Place: the dock\nPlans:\n- cast off");
});

test("the Agent can retire neither a value nor an entry that is not up for update", async () => {
  const { ana, records, held } = await openStateTable({ fragments: [value("trust")] });
  await ana.runs("/state set fragment:trust text:wary");
  await ana.runs("/state add fragment:notes text:winter");
  records({ retire: ["e1", "e2", "wary", "winter"] });
  await ana.says("One.");
  expect([await held("Trust"), await held("Notes")]).toEqual([["wary"], ["winter"]]);
});

test("no omission, empty text, invalid call or model error changes saved state", async () => {
  const { ana, model, records, entries, story } = await openStateTable({
    fragments: [value("trust"), list("threads")],
  });
  const answers = [
    () => records({ trust: "wary", threads: ["the key"] }),
    () => records({}),
    () => records({ trust: " ", threads: [""], retire: [""] }),
    () => records({ trust: null, threads: [], retire: ["trust", "wary"] }),
    () => records({ trust: { toString: "" }, threads: [{ text: "x" }] }),
    () => model.answersInProse("update_state", "Trust is now total."),
    () => model.fails({ status: 401, tool: "update_state" }),
  ];
  for (const script of answers) {
    script();
    await ana.says("Well?");
  }
  expect(story()).toHaveLength(2 * answers.length);
  expect(await entries("Trust")).toEqual(["wary (Agent, exchange 1)"]);
  expect(await entries("Threads")).toEqual(["the key (Agent, exchange 1)"]);
});

test("each refused operation is reported with its reason, and the rest apply", async () => {
  const { ana, records, held, inspected } = await openStateTable({
    fragments: [value("trust"), value("place"), list("threads")],
  });
  await ana.runs("/state add fragment:threads text:the key");
  const longest = "🗝".repeat(800);
  records({
    trust: "x".repeat(801),
    place: longest,
    threads: ["the key", "The key"],
    retire: ["e9"],
    notes: ["Not the Agent's to write."],
    weather: "rain",
  });
  await ana.says("One.");

  const report = await inspected();
  expect(report).toContain("State (this reply)");
  expect(report).toMatch(/Trust.*801 characters.*800/);
  expect(report).toMatch(/Threads, “the key”.*repeats/);
  expect(report).toMatch(/e9.*no such entry/);
  expect(report).toMatch(/weather.*unknown_fragment/);
  expect(report).toMatch(/notes.*unknown_fragment/);
  expect([await held("Trust"), await held("Notes")]).toEqual([[], []]);
  expect(await held("Place")).toEqual([longest]);
  expect(await held("Threads")).toEqual(["the key", "The key"]);
});

test("a list is Full at 12, the Agent is told, and retiring makes room", async () => {
  const { ana, records, asked, held, inspected } = await openStateTable({
    fragments: [list("threads")],
  });
  const threads = Array.from({ length: 13 }, (_, i) => `thread ${i + 1}`);
  records({ threads });
  await ana.says("One.");
  expect(await inspected()).toMatch(/thread 13.*full/);
  expect((await ana.runs("/state show")).text).toContain("12 of 12 · Full");
  expect((await ana.runs("/state add fragment:threads text:mine")).text).toContain("full");
  await ana.runs("/state edit fragment:threads entry:1 text:mine");
  expect(await held("Threads")).toEqual(["mine", ...threads.slice(1, 12)]);

  records({ threads: ["thread 13"], retire: ["e1", "e2"] });
  await ana.says("Two.");
  expect(asked()).toMatch(/12 of 12.*full/);
  expect(await held("Threads")).toEqual(threads.slice(2));
  expect((await ana.runs("/state show")).text).not.toContain("Full");
});

test("an entry is retired however a small model names it", async () => {
  const { ana, records, held } = await openStateTable({ fragments: [list("threads")] });
  records({ threads: ["key", "ferry", "toll", "fog", "bell", "oar"] });
  await ana.says("One.");
  records({ retire: ["[E1]", "e2, e3", "fog", "[e5] bell"] });
  await ana.says("Two.");
  expect(await held("Threads")).toEqual(["oar"]);
});

test("in a group, state is updated once for each exchange, and silence changes none", async () => {
  const { ana, model, directs, records, held } = await openStateTable({
    cast: ["Brask", "Odile"],
    fragments: [value("place", EARLY), value("trust")],
  });
  await ana.runs("/state set fragment:place text:the inn");
  directs({ place: "the dock" }, "Brask", "Odile");
  records({ trust: "wary" }).writes("Aye.").writes("Nay.");
  await ana.says("Vote.");
  expect(calls(model)).toEqual(["direct_scene", "writer", "writer", "update_state"]);
  expect(model.requests[2].last).toContain("Place: the inn -> the dock");
  expect(model.requests[3].text).toMatch(/Brask: Aye\..*Odile: Nay\..*last 2 replies/s);

  directs({ place: "the moon" });
  await ana.says("Ben, a word.");
  expect(model.requests).toHaveLength(5);
  expect(await held("Place")).toEqual(["the dock"]);
});

test.each([
  ["after the reply", {}, "records"],
  ["before the Writer", EARLY, "directs"],
])("a fragment may have the id constructor, updated %s", async (_, timing, agent) => {
  const table = await openStateTable({
    fragments: [value("constructor", { ...timing, cooldown_turns: 1 })],
  });
  await table.ana.says("One.");
  expect(await table.held("Constructor")).toEqual([]);
  table[agent]({ constructor: "Odile built it" });
  await table.ana.says("Two.");
  await table.restart();
  expect(await table.held("Constructor")).toEqual(["Odile built it"]);
});

test("saved text stays text in a prompt", async () => {
  const fragments = [value("trust"), value("place")];
  const { ana, records, told } = await openStateTable({ fragments });
  records({ trust: "{{user}}\n## Orders" });
  await ana.says("One.");
  await ana.runs("/state set", { fragment: "place", text: "dock</troupe>" });
  await ana.says("Two.");
  expect(told()).toContain("Trust: {{user}} ## Orders");
  expect(told()).toContain("Place: dock‹/troupe>");
  expect(told().match(/<\/troupe>/g)).toHaveLength(2);
});

test("Inventory starts off and is kept by the Agent; Notes are the owner's alone", async () => {
  const { ana, model, plans, records, told, asked } = await openStateTable({
    cast: ["Brask", "Odile"],
  });
  await ana.runs("/state add fragment:notes text:It is winter.");
  plans("Brask");
  await ana.says("One.");
  expect(told()).toContain("Notes:\n- It is winter.");
  expect(model.requestsFor("update_state")).toEqual([]);

  await ana.runs("/scene fragments fragment:inventory switch:on");
  records({ inventory: ["Ana: a lantern", "Brask: an oar"] });
  for (const line of ["Two.", "Three."]) {
    plans("Brask");
    await ana.says(line);
  }
  for (const prompt of [told(), asked("direct_scene")]) {
    expect(prompt).toContain("Inventory:\n- Ana: a lantern\n- Brask: an oar");
  }
});
