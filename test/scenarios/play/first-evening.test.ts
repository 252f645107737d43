import { expect, test } from "vitest";
import { fragmentFile, openTable } from "../../support/table.ts";

const author = async (person, line, answers) =>
  (await person.runs(`/fragment create ${line}`)).submit(answers);

test("a first evening: one command, three fragments made without the manual, and why it happened", async () => {
  const { ana, ben, model, judge, plans, channel } = await openTable({ judge: true });
  const [pointer] = (await ana.runs("/scene start")).followUps;
  expect(pointer.text).toMatch(/`\/scene start setup:`.*Bees Before Sunrise/s);
  expect((await ben.runs("/cast list")).text).toMatch(/Hesper Quill\n-# A weathered ferry pilot/);

  await author(ana, "type:decision label:Odds", {
    "If yes": "{{user}} makes it.",
    Settled: "Most likely, for the scene",
  });
  await author(ana, "type:state label:Trust", {
    Description: "How far Hesper trusts the passengers.",
  });
  await author(ana, "type:post_processing label:No sighs", {
    Description: "Delete every sigh.",
    "Run only when": "Does anyone sigh?",
  });

  judge.answers(({ type }) => (type === "noul" ? 0.9 : [0.1, 0.8, 0.1]));
  plans("Hesper Quill");
  model.writes('"Get in." She sighs.');
  model.calls("editor_find_replace", { patches: [{ find: " She sighs.", replace: "" }] });
  model.calls("update_state", { trust: "wary" });
  await ben.says("I jump aboard.");

  const { text } = await ana.runs("/inspect");
  expect(text).toContain('- **Ben**: I jump aboard.\n- **Hesper Quill**: "Get in."');
  expect(text).toContain("Odds: **yes** (80%)");
  expect(text).toContain("Edit: No sighs: cut “She sighs.”");
  expect(text).toContain("Trust: set to “wary”");
  expect((await ben.runs("/inspect")).text).toMatch(/Only the scene's owner.*Ask them/);

  // The playbill is all that Troupe itself has said in the channel.
  expect(channel.messages.map(({ name }) => name)).toEqual([
    "Troupe",
    "Hesper Quill",
    "Ben",
    "Hesper Quill",
  ]);

  const inspectId = channel.messages.at(-1).controls.at(-1).custom_id;
  await ben.runs("/x");
  const struck = await ana.pressesId(pointer, inspectId);
  expect(struck.text).toContain("- **Hesper Quill**: (removed by the X-card)");
});

test("/fragment test and /fragment show reach a fragment on a cast member's card", async () => {
  const trim = { id: "trim", field_type: "post_processing", description: "Cut the weather." };
  const fragments = JSON.parse(fragmentFile([trim]).data);
  const { ana, model } = await openTable({
    cast: [{ name: "Mirel", extensions: { orb: { fragments } } }],
  });
  expect((await ana.runs("/fragment show fragment:trim")).text).toContain("Cut the weather.");

  model.calls("editor_find_replace", { patches: [{ find: "Rain. ", replace: "" }] });
  const { text } = await ana.runs("/fragment test fragment:trim text:Rain. Come in.");
  expect(text).toContain("**The reply**\nCome in.");
});

test("a failure that Retry cannot cure says whom to tell", async () => {
  const { ben, model, channel } = await openTable({ cast: ["Mirel"] });
  model.fails({ status: 401 });
  await ben.says("Hello?");
  expect(channel.messages.at(-1).content).toMatch(/API key.*Tell the host/);
});
