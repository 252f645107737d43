import { expect, test } from "vitest";
import { STARTER_FRAGMENTS } from "../../../src/content/starter-fragments.ts";
import {
  cardWith,
  draftIn,
  editing,
  expectToExtend,
  feedback,
  inspected,
  openUnstreamed,
  PATCH,
  patches,
  stepPages,
} from "../../support/editing.ts";
import { fragmentFile } from "../../support/table.ts";

const withEdits = (fragments, rest) =>
  openUnstreamed({ cast: ["Mirel"], server: "direction:false", fragments, ...rest });

const headings = (model) => model.requestsFor(PATCH).map(({ last }) => /^## (.*)/m.exec(last)[1]);

test("fragments edit in list order, each on what the last left, and the story keeps the result", async () => {
  const { ana, ben, model, story } = await withEdits([
    editing("first", { injection_label: "Name the drink", description: "Ask {{char}} what." }),
    editing("idle", { enabled: false }),
    editing("second"),
  ]);
  model.writes("She pours a drink.");
  model.calls(PATCH, patches(["a drink", "tea"])).calls(PATCH, patches(["tea", "cold tea"]));
  await ben.says("I sit.");

  expect(story().at(-1)).toBe("Mirel: She pours cold tea.");
  const [first, second] = model.requestsFor(PATCH);
  expect(first.last).toContain("## Name the drink\nAsk {{char}} what.");
  expect([first, second].map(draftIn)).toEqual(["She pours a drink.", "She pours tea."]);
  for (const request of [first, second]) expectToExtend(request, model.writerRequests[0]);

  await ana.runs("/fragment move fragment:first position:99");
  model.writes("She waits.").calls(PATCH, patches()).calls(PATCH, patches());
  await ben.says("I sip.");
  expect(headings(model).slice(2)).toEqual(["Second", "Name the drink"]);
  expect(model.writerRequests[1].text).toContain("Mirel: She pours cold tea.");
  expect(model.writerRequests[1].text).not.toContain("a drink");
});

test("every generated reply is edited, whatever started it, and the owner's own words are not", async () => {
  const { ana, ben, model, story, lastReply, plans, channel } = await openUnstreamed({
    cast: [{ name: "Mirel", first_mes: "A rough welcome." }, "Tobin"],
    fragments: [editing("polish")],
  });
  let takes = 0;
  model.otherwise(({ tool }) => {
    if (tool === "direct_scene") return { speaking_plan: [{ speaker: "Mirel", cue: "" }] };
    return tool ? patches(["Rough", "Polished"]) : `Rough take ${++takes}.`;
  });
  plans("Mirel", "Tobin");
  await ben.says("Hello.");
  expect(story()).toEqual([
    "Mirel: A rough welcome.",
    "Ben: Hello.",
    "Mirel: Polished take 1.",
    "Tobin: Polished take 2.",
  ]);

  const retry = async () => {
    model.fails({ status: 400 });
    await ben.says("Again.");
    await ben.presses(channel.messages.at(-1), "Retry");
  };
  for (const start of [
    () => ben.runs("/reply regenerate"),
    () => ben.presses(lastReply(), "Regenerate"),
    () => ana.runs("/reply rewrite", { instruction: "Colder" }),
    () => ana.runs("/reply replay"),
    () => ben.runs("/reply continue"),
    () => ana.runs("/cast speak character:Tobin"),
    retry,
  ]) {
    const next = takes + 1;
    await start();
    expect(lastReply().content).toBe(`Polished take ${next}.`);
    expectToExtend(model.requestsFor(PATCH).at(-1), model.writerRequests.at(-1));
  }

  await ana.runs("/reply edit", { text: "Rough by choice." });
  expect(lastReply().content).toBe("Rough by choice.");
  expect(model.requestsFor(PATCH)).toHaveLength(takes);
});

test("bad patches are skipped and reported, good ones apply, and nothing is retried", async () => {
  const table = await withEdits([editing("trim")]);
  table.model.writes("Hahaha. The toll is two coins. She waits.").calls(PATCH, {
    patches: [
      { find: "two coins", replace: "$& or $1" },
      { find: "or $1", replace: "or $$5" },
      { find: "she waits", replace: "x" },
      { find: "aha", replace: "x" },
      { find: "", replace: "x" },
      { find: "toll", replace: "toll" },
      { find: "Hahaha", replace: 7 },
      "nonsense",
      { find: "waits", replace: "grins" },
    ],
  });
  await table.ben.says("How much?");

  expect(table.lastReply().content).toBe("Hahaha. The toll is $& or $$5. She grins.");
  expect(table.model.requestsFor(PATCH)).toHaveLength(1);
  const codes = [...(await inspected(table)).matchAll(/^- Edit: Trim.*`(\w+)`$/gm)];
  expect(codes.map(([line, code]) => [code, line.match(/Edit: Trim/g).length])).toEqual([
    ["missing", 1],
    ["ambiguous", 1],
    ["empty", 1],
    ["no_op", 1],
    ["malformed", 2],
  ]);
});

test("a deletion leaves no seam in the posted reply", async () => {
  const { ben, model, lastReply } = await withEdits([editing("trim")]);
  for (const [marked, mended] of [
    ["She waited. [He sighed.] The door opened.", "She waited. The door opened."],
    ['"Fine." *[She shrugs.]* "Go."', '"Fine." "Go."'],
    ['*She stands. [She sighs.*] "No."', '*She stands.* "No."'],
    ["He left[, and nobody followed.] Rain fell.", "He left. Rain fell."],
    ["It was late. [Somehow, ]the bell rang.", "It was late. The bell rang."],
    ["“Out,” [she hisses.]\n\nThe door slams.", "“Out.”\n\nThe door slams."],
    ["她笑了[，眼里闪着光]。门开了。", "她笑了。门开了。"],
  ]) {
    model.writes(marked.replace(/[[\]]/g, ""));
    model.calls(PATCH, patches([/\[(.*)\]/.exec(marked)[1], ""]));
    await ben.says("Go on.");
    expect(lastReply().content).toBe(mended);
  }
});

test("a fragment that fails leaves the draft as it was, and the next one runs", async () => {
  const table = await withEdits([
    ...["refused", "chatty", "greedy"].map((id) => editing(id)),
    editing("blank", { description: " " }),
    editing("sound"),
  ]);
  table.model
    .writes("She nods.")
    .fails({ status: 403, tool: PATCH })
    .answersInProse(PATCH, "Looks good to me!")
    .calls(PATCH, patches(["She nods.", ""]))
    .calls(PATCH, patches(["nods", "bows"]));
  await table.ben.says("Well?");

  expect(table.story()).toEqual(["Ben: Well?", "Mirel: She bows."]);
  const text = await inspected(table);
  expect(text).toMatch(/^- Edit: Refused: /m);
  expect(text).toMatch(/Chatty.*`no_tool_call`/);
  expect(text).toMatch(/Greedy.*`empty_result`/);
  expect(text).toMatch(/Blank.*`invalid_definition`/);
});

test("with the Agent off nothing is edited, and the Inspector says why", async () => {
  const table = await withEdits([editing("trim"), feedback("hints")], {
    server: "agent:false auditor:true length-guard:true word-limit:10 feedback:true",
    set: "language:French",
  });
  const draft = "She speaks barely above a whisper, and goes on for a good deal too long.";
  table.model.writes(draft);
  await table.ben.says("Well?");

  expect(table.lastReply().content).toBe(draft);
  expect(table.model.requests.map(({ body }) => body.tools)).toEqual([undefined]);
  expect(await inspected(table)).toMatch(/Trim and Hints: .*`agent_off`/);
});

test("a card's fragments edit every speaker, after the server's, until they are switched off or leave", async () => {
  const { ana, ben, model, plans } = await openUnstreamed({
    cast: ["Mirel", cardWith("Tobin", editing("drawl", { label: "Drawl" }))],
    fragments: [editing("trim")],
  });
  model.otherwise(({ tool }) => (tool === PATCH ? patches() : tool ? {} : "Aye."));
  plans("Mirel");
  await ben.says("Ready?");
  expect(headings(model)).toEqual(["Trim", "Drawl"]);

  const { message } = await ana.runs("/scene fragments");
  await ana.picks(message, "Switch off", "Trim");
  await ana.runs("/reply regenerate");
  expect(headings(model).slice(2)).toEqual(["Drawl"]);

  await ana.runs("/cast remove character:Tobin");
  await ana.runs("/reply regenerate");
  expect(model.writerRequests).toHaveLength(3);
  expect(headings(model)).toHaveLength(3);
});

test("a cooldown counts exchanges, covers all their speakers, and ignores regenerating", async () => {
  const table = await openUnstreamed({
    cast: ["Mirel", "Tobin"],
    fragments: [editing("polish", { cooldown_turns: 1 })],
  });
  const { ben, model, story, lastReply } = table;
  const speaking_plan = ["Mirel", "Tobin"].map((speaker) => ({ speaker, cue: "" }));
  model.otherwise(({ tool }) =>
    tool === PATCH ? patches(["Rough", "Polished"]) : tool ? { speaking_plan } : "Rough.",
  );
  await ben.says("One.");
  expect(story().slice(-2)).toEqual(["Mirel: Polished.", "Tobin: Polished."]);
  await ben.runs("/reply regenerate");
  expect(lastReply().content).toBe("Polished.");

  await ben.says("Two.");
  expect(story().slice(-2)).toEqual(["Mirel: Rough.", "Tobin: Rough."]);
  expect(await inspected(table)).toMatch(/Polish: On cooldown.*`resting`/);
  await ben.runs("/reply regenerate");
  expect(lastReply().content).toBe("Rough.");

  await ben.says("Three.");
  expect(lastReply().content).toBe("Polished.");
});

test("a fragment that has changed nothing does not rest", async () => {
  const { ben, model, lastReply } = await withEdits([editing("polish", { cooldown_turns: 5 })]);
  model.fails({ status: 403, tool: PATCH });
  model.calls(PATCH, patches(["absent", "x"])).calls(PATCH, patches(["Rough", "Polished"]));
  for (const expected of ["Rough.", "Rough.", "Polished.", "Rough."]) {
    model.writes("Rough.");
    await ben.says("Go on.");
    expect(lastReply().content).toBe(expected);
  }
});

test("the tools keep their order, and no edit or switch rewrites them", async () => {
  const fragments = [editing("unused", { enabled: false })];
  const { ana, ben, model } = await openUnstreamed({ cast: ["Mirel"], fragments });
  model.otherwise(({ tool }) => (tool ? {} : "Aye."));
  await ben.says("One.");
  await ana.runs("/fragment import", { file: fragmentFile([editing("trim")]) });
  await ben.says("Two.");
  await ana.runs("/fragment disable fragment:trim");
  await ana.runs("/fragment enable fragment:next-moves");
  await ana.runs("/server set auditor:true length-guard:true fixation:true feedback:true");
  await ana.runs("/scene set language:French");
  await ben.says("Three.");

  const tools = model.requests[0].body.tools.map((tool) => tool.function);
  expect(tools.map(({ name }) => name)).toEqual([
    ...["direct_scene", "update_state"],
    ...["editor_rewrite", "editor_find_replace", "give_feedback"],
  ]);
  const { properties } = tools[3].parameters.properties.patches.items;
  expect(Object.keys(properties)).toEqual(["find", "replace"]);
  for (const { name } of tools.slice(2)) expect(model.requestsFor(name)).toHaveLength(1);
  const openings = model.requests.map(({ body, system }) => JSON.stringify(body.tools) + system);
  expect(new Set(openings).size).toBe(1);
});

test("no tool is sent without properties, even on a server with no fragments", async () => {
  const { ana, ben, model } = await openUnstreamed({ cast: ["Mirel", "Brask"] });
  model.otherwise(({ tool }) => (tool ? {} : "Aye."));
  for (const { id: fragment } of STARTER_FRAGMENTS) {
    await ana.presses((await ana.runs("/fragment delete", { fragment })).message, "Delete");
  }
  await ben.says("One.");

  const tools = model.requests[0].body.tools.map((tool) => tool.function);
  expect(tools.map(({ name, parameters }) => [name, Object.keys(parameters.properties)])).toEqual([
    ["direct_scene", ["speaking_plan", "moods"]],
    ["update_state", ["retire"]],
    ["editor_rewrite", ["text"]],
    ["editor_find_replace", ["patches"]],
  ]);
});

test("the Inspector shows an edit as a before and after, with its prompt as it was sent", async () => {
  const table = await withEdits([editing("trim", { label: "Trim ".repeat(40).trim() })]);
  table.model.writes("*She nods.* Rain falls.");
  table.model.calls(PATCH, patches(["*She nods.*", "*She bows.*"], ["Rain falls.", ""]));
  await table.ben.says("Well?");

  const [page] = await stepPages(table, /Edit/);
  expect(page.text).toContain("**Before**\n> \\*She nods.\\*\n**After**\n> \\*She bows.\\*");
  expect(page.text).toContain("**Before**\n> Rain falls.\n**Deleted**");
  const { message, text } = await table.ana.presses(page, "Prompt");
  expect(text).toBe("The prompt, as it was sent.");
  const sent = table.model.requestsFor(PATCH)[0].messages;
  expect(String(message.files[0].data)).toContain(
    sent.map(({ role, content }) => `===== ${role} =====\n${content}\n`).join("\n"),
  );
});
