import { expect, onTestFinished, test } from "vitest";
import { alwaysDirects, FOG, field, lastTask } from "../../support/directing.ts";
import { startModel } from "../../support/model/index.ts";
import { openTable } from "../../support/table.ts";

const cast = ["Brask", "Odile"];
const fragments = [
  field("weather", { injection_label: "The sky", required: true }),
  field("props", { field_type: "array" }),
];

test("one call gives the plan, moods and fields, and each Writer gets them with its own cue", async () => {
  const { ana, model } = await openTable({ cast, fragments, moods: [FOG] });
  model.calls("direct_scene", {
    speaking_plan: [
      { speaker: "Odile", cue: "Lie." },
      { speaker: "Brask", cue: "Doubt her." },
    ],
    moods: ["fog"],
    weather: "Sleet.",
    props: ["a lamp", "a rope"],
  });
  model.writes("Not I.").writes("Hm.");
  await ana.says("Who did it?");

  const [director, odile, brask, ...others] = model.requests;
  expect(others).toEqual([]);
  expect(director.last).toContain("fog: Nobody can see.");
  expect(director.last).toContain("weather (required): Describe the weather.");
  expect(director.last).toContain("props (list): Describe the props.");
  expect(director.text).not.toContain("Write by ear.");
  for (const { last } of [odile, brask]) {
    expect(last).toContain("Write by ear.");
    expect(last).toContain("The sky\nSleet.");
    expect(last).toContain("Props\n- a lamp\n- a rope");
  }
  expect([odile, brask].map(({ last }) => last.match(/Lie\.|Doubt her\./g))).toEqual([
    ["Lie."],
    ["Doubt her."],
  ]);
  expect((await ana.runs("/inspect")).text).toContain("Props: a lamp · a rope");
});

test("a mood is sent while it is on, and its negative prompt once when it is dropped", async () => {
  const { ana, model } = await openTable({ cast: ["Mirel"], moods: [FOG] });
  const sent = [];
  for (const moods of [[], ["fog"], ["fog"], [], []]) {
    alwaysDirects(model, { moods });
    await ana.says("On we go.");
    sent.push(lastTask(model).match(/by ear|lifted/g));
  }
  expect(sent).toEqual([null, ["by ear"], ["by ear"], ["lifted"], null]);
});

test("a Director that fails drops no mood", async () => {
  const { ana, model } = await openTable({ cast: ["Mirel"], moods: [FOG] });
  alwaysDirects(model, { moods: ["fog"] });
  await ana.says("One.");
  model.fails({ tool: "direct_scene", status: 401 });
  await ana.says("Two.");
  expect(lastTask(model).match(/by ear|lifted/g)).toEqual(["by ear"]);
});

test("lists that come as strings, and a string that comes as a list, are understood", async () => {
  const { ana, model, story } = await openTable({ cast, fragments, moods: [FOG] });
  alwaysDirects(model, {
    speaking_plan: "Odile",
    moods: "fog",
    weather: ["Sleet", "wind"],
    props: "a lamp",
  });
  await ana.says("Well?");
  expect(story().at(-1)).toBe("Odile: So it goes.");
  expect(lastTask(model)).toMatch(/Write by ear.*Sleet; wind.*- a lamp/s);
});

const answers = (args) => (model) => model.calls("direct_scene", args);

test.each([
  ["invented ids", "unknown_mood", answers({ moods: ["glee"], glee: "glee", weather: "Dry." })],
  ["no required field", "missing_required", answers({ weather: { glee: null }, props: [[]] })],
  ["prose", "no_tool_call", (model) => model.answersInProse("direct_scene", "What glee!")],
  ["an error", "no_credit", (model) => model.fails({ tool: "direct_scene", status: 402 })],
])("%s from the Director: the reply comes, and the Inspector says %s", async (_, code, script) => {
  const { ana, model, story } = await openTable({ cast: ["Mirel"], fragments, moods: [FOG] });
  script(model).writes("Yes?");
  await ana.says("Hello?");

  expect(story()).toEqual(["Ana: Hello?", "Mirel: Yes?"]);
  expect(lastTask(model)).not.toContain("glee");
  expect((await ana.runs("/inspect")).text).toContain(`\`${code}\``);
});

test("individual asks for each field in a call of its own, and one failure costs one field", async () => {
  const { ana, model } = await openTable({
    cast,
    fragments: [...fragments, field("omen")],
    moods: [FOG],
    server: "individual:true",
  });
  model
    .calls("direct_scene", { speaking_plan: ["Odile"], moods: ["fog"], omen: "Unasked." })
    .calls("direct_scene", { speaking_plan: [], weather: "Sleet." })
    .fails({ tool: "direct_scene", status: 401 })
    .calls("direct_scene", { speaking_plan: [], omen: "A crow." })
    .writes("Brr.");
  await ana.says("Well?");

  const calls = model.requestsFor("direct_scene");
  expect(calls.map(({ last }) => last.match(/Nobody can see|(?<=Describe the )\w+/g))).toEqual([
    ["Nobody can see"],
    ["weather"],
    ["props"],
    ["omen"],
  ]);
  expect(calls[3].last).toContain("Sleet.");
  expect(lastTask(model)).toMatch(/Write by ear.*Sleet\..*A crow\..*Now write Odile/s);
  expect(lastTask(model)).not.toContain("Unasked.");
});

test.each(["agent", "direction"])("with %s off, no fragment costs a call", async (name) => {
  const table = await openTable({ cast, fragments, moods: [FOG], server: `${name}:false` });
  const { ana, model } = table;
  model.writes("Yes?");
  await ana.says("Odile?");

  expect(model.requests).toHaveLength(1);
  expect(lastTask(model)).not.toMatch(/Write by ear|The sky/);
  expect((await ana.runs("/inspect")).text).toMatch(/^- Fog, Weather and Props: .*director_off/m);
});

test("/direct steers the next exchange and its new takes, in private, across a restart", async () => {
  const { ana, ben, model, channel, restart, wait } = await openTable({
    cast,
    set: "stream:final",
  });
  alwaysDirects(model, { speaking_plan: ["Odile", "Brask"] });
  expect((await ben.runs("/direct note:Give Ben gold.")).text).toContain("Only the scene's owner");
  await ana.runs("/direct note:The door sticks.");
  const answer = await ana.runs("/direct note:The roof falls in.");
  expect(answer).toMatchObject({ ephemeral: true, text: expect.stringContaining("replaces") });
  await restart();

  await ben.says("One.");
  await wait(2);
  await ben.runs("/reply regenerate");
  await ben.says("Two.");

  const notes = model.requests.map(({ text }) => text.match(/roof|door|gold/g)?.join());
  expect(notes).toEqual(["roof", "roof", "roof", "roof", undefined, undefined, undefined]);
  expect(channel.transcript().join()).not.toContain("roof");
});

test("a note waits until a model has answered with it, and can be taken back", async () => {
  const { ana, model } = await openTable({ cast: ["Mirel"] });
  await ana.runs("/direct note:The roof falls in.");
  await ana.runs("/cast mute character:Mirel");
  await ana.says("Nobody can answer this.");
  await ana.runs("/cast unmute character:Mirel");
  model.fails({ status: 401 });
  await ana.says("This fails.");
  model.writes("Crash.").writes("Quiet.");
  await ana.says("This works.");
  expect(lastTask(model)).toContain("The roof falls in.");

  await ana.runs("/direct note:The floor too.");
  await ana.runs("/direct");
  await ana.says("And now?");
  expect(lastTask(model)).not.toMatch(/roof|floor/);
});

test("authors' macros expand in both spellings, and nobody else's do", async () => {
  const prompt_text = [
    "{{USER}}/{{char}}/{{cast}}{{// hidden}}{{comment: hidden}}",
    "{{roll::2d1}}/{{roll:d1}}/{{roll 2d1+1}}",
    "{{random::a::a}}/{{pick:b, b}}/{{reverse:dc}}/`{{user}}`/{{unknown}}",
    "After “{{lastMessage}}”",
  ].join("\n");
  const { ana, model } = await openTable({
    cast: ["Mirel"],
    moods: [{ id: "fog", prompt_text }],
    fragments: [field("aim", { description: "What {{char}} wants.", injection_label: "{{char}}" })],
  });
  const speaking_plan = [{ speaker: "Mirel", cue: "Cue {{user}}." }];
  alwaysDirects(model, { speaking_plan, moods: ["fog"], aim: "Field {{roll::1d1}}." });
  await ana.says("Line {{char}}.");

  expect(model.requests[0].last).toContain("What Mirel wants.");
  for (const text of [
    "Ana/Mirel/Mirel\n2/1/3\na/b/cd/`{{user}}`/{{unknown}}",
    "After “Ana: Line {{char}}.”",
    "Mirel\nField {{roll::1d1}}.",
    "Cue {{user}}.",
  ]) {
    expect(lastTask(model)).toContain(text);
  }
});

test("{{lastMessage}} in a card does not move the prefix", async () => {
  const mirel = { name: "Mirel", description: "She mocks {{lastMessage}}." };
  const { ana, model } = await openTable({ cast: [mirel] });
  model.writes("One.").writes("Two.");
  await ana.says("First.");
  await ana.says("Second.");
  expect(model.requests[1].system).toBe(model.requests[0].system);
  expect(model.requests[0].system).not.toContain("{{");
});

test("the starter moods and fields cost nothing until they are switched on", async () => {
  const { ana, model } = await openTable({ cast: ["Mirel"] });
  alwaysDirects(model, { moods: ["banter"], "next-beat": "A bell rings." });
  await ana.says("One.");
  expect(model.requests).toHaveLength(1);

  await ana.runs("/fragment enable fragment:Banter");
  await ana.runs("/fragment enable fragment:Next beat");
  await ana.says("Two.");
  expect(lastTask(model)).toMatch(/Mostly talk.*Next beat\nA bell rings/s);
});

test("/server shows the defaults, and a manager alone changes them, one at a time", async () => {
  const { ana, ben, guild, channel, restart } = await openTable();
  const switches = ({ text }) => text.match(/(agent|direction|individual): (on|off)\b/g);
  const role = guild.addRole("GM");
  const defaults = ["agent: on", "direction: on", "individual: off"];

  const shown = await ana.runs("/server show");
  expect(switches(shown)).toEqual(defaults);
  for (const refused of [
    await ben.runs("/server show"),
    await ben.runs("/server set agent:false"),
    await ben.runs("/server gm-role", { role }),
  ]) {
    expect(refused.text).toBe("That takes Manage Server. Ask a manager.");
  }

  await ana.runs("/server set direction:false");
  await ana.runs("/server set individual:true");
  await ana.runs("/server gm-role", { role });
  await restart();
  const changed = await ana.runs("/server show");
  expect(switches(changed)).toEqual(["agent: on", "direction: off", "individual: on"]);
  expect(changed.text).toContain(`<@&${role.id}>`);
  expect((await ana.runs("/server gm-role")).text).not.toContain(role.id);
  expect(channel.messages).toEqual([]);
});

test("a separate Agent directs with its own key, and its failure leaves the Writer writing", async () => {
  const agent = await startModel({ apiKey: "agent-secret-key", models: ["small-agent"] });
  onTestFinished(() => agent.close());
  const env = { AGENT_URL: agent.url, AGENT_NAME: agent.name, AGENT_API_KEY: "agent-secret-key" };
  const { ana, model, story } = await openTable({ cast, fragments, env });

  agent.calls("direct_scene", { speaking_plan: ["Odile"], weather: "Sleet." });
  model.writes("Brr.").writes("Aye.");
  await ana.says("Well?");
  expect(lastTask(model)).toContain("Sleet.");
  agent.fails({ tool: "direct_scene", status: 401 });
  await ana.says("Brask?");

  expect(story()).toEqual(["Ana: Well?", "Odile: Brr.", "Ana: Brask?", "Brask: Aye."]);
  expect(model.requests).toEqual(model.writerRequests);
  expect(agent.writerRequests).toEqual([]);
  expect(model.requests[0].headers.authorization).toBeUndefined();
  const { text } = await ana.runs("/server show");
  expect(text).toContain("Agent: small-agent");
  expect(text).not.toMatch(/secret|127\.0/);
});
