import { expect, test } from "vitest";
import {
  draftIn,
  editing,
  FEEDBACK,
  feedback,
  gated,
  openUnstreamed,
  PATCH,
  patches,
} from "../../support/editing.ts";
import { filler } from "../../support/filler.ts";
import { isSummary, summaryFor } from "../../support/state.ts";
import { fragmentFile, openTable, setScene } from "../../support/table.ts";

test("three starters edit replies once they are switched on, two of them behind a gate", async () => {
  const table = await openTable({ judge: true, cast: ["Mirel"], server: "direction:false" });
  const { ana, ben, model, judge } = table;
  const { text } = await ana.runs("/fragment list");
  const starters = [...text.matchAll(/· (\w+) · Post-processing · (\S+)/g)];
  expect(starters.map(([, state]) => state)).toEqual(["off", "off", "off"]);

  for (const [, , fragment] of starters) await ana.runs("/fragment enable", { fragment });
  judge.answers(() => 1);
  model.writes("One.").calls(PATCH, patches(["One", "Two"]));
  model.calls(PATCH, patches(["Two", "Three"])).calls(PATCH, patches(["Three", "Four"]));
  await ben.says("Go.");
  expect(table.lastReply().content).toBe("Four.");
  expect(judge.requests).toHaveLength(2);
});

test("/fragment test edits the last reply with that fragment alone, and saves nothing", async () => {
  const table = await openTable();
  const { ana, ben, model, story } = table;
  await ana.runs("/fragment import", { file: fragmentFile([editing("trim", { enabled: false })]) });
  expect((await ana.runs("/fragment test fragment:trim")).text).toContain("sample `text`");
  await setScene(table, { cast: ["Mirel"], server: "direction:false" });
  expect((await ana.runs("/fragment test fragment:trim")).text).toContain("no reply");

  model.writes("She nods, barely above a whisper.");
  await ben.says("Well?");
  await ana.runs("/fragment enable fragment:plain-speech");
  await ana.runs("/server set auditor:true");
  await ana.runs("/scene set language:French");
  expect((await ben.runs("/fragment test fragment:trim")).text).toContain("Manage Server");

  model.calls(PATCH, patches([", barely above a whisper", ""]));
  const { text, ephemeral } = await ana.runs("/fragment test fragment:trim");
  expect(ephemeral).toBe(true);
  expect(text).toMatch(/Before.*whisper.*The reply\*\*\nShe nods\.\n.*Nothing was saved/s);
  expect(story()).toEqual(["Ben: Well?", "Mirel: She nods, barely above a whisper."]);
});

test("/fragment test takes sample text, and shows a gate's odds and feedback's notes", async () => {
  const table = await openTable({ judge: true });
  const { ana, model, judge } = table;
  const file = fragmentFile([gated("trim", "Too busy?"), feedback("moves")]);
  await ana.runs("/fragment import", { file });
  const tries = async (fragment) =>
    (await ana.runs("/fragment test", { fragment, text: "She nods." })).text;

  judge.answers(() => 0.46);
  expect(await tries("trim")).toMatch(/46%, so the edit was skipped.*condition_not_met.*0\.46/s);

  judge.answers(() => 0.54);
  model.calls(PATCH, patches(["nods", "bows"]));
  expect(await tries("trim")).toMatch(/condition_met.*0\.54.*She bows\./s);
  expect(draftIn(model.requests[0])).toBe("She nods.");

  model.calls(FEEDBACK, { moves: "Nod back" });
  expect(await tries("moves")).toContain("**Moves**\nNod back");
});

test.each([
  ["has chapters", summaryFor],
  ["could not be summarised", () => ""],
])("/fragment test has room for a long sample in a long scene that %s", async (_, summarise) => {
  const { ana, ben, model } = await openUnstreamed({
    env: { MODEL_CONTEXT: "4096" },
    cast: ["Mirel"],
    server: "direction:false",
    fragments: [editing("trim", { enabled: false })],
  });
  const text = `${"The ferry creaks on. ".repeat(150)}She nods.`;
  model.otherwise((request) => {
    if (isSummary(request)) return summarise(request);
    if (request.tool) return patches(["nods", "bows"]);
    return filler("Oars ~~~. ", 120, model.requests.length);
  });
  for (let round = 1; round <= 8; round++) {
    await ben.says(`Round ${round}.`);
    await ana.runs("/fragment test", { fragment: "trim", text });
    expect(model.requestsFor(PATCH)).toHaveLength(round);
  }
});
