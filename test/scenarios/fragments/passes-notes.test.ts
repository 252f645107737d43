import { expect, test } from "vitest";
import {
  draftIn,
  editing,
  FEEDBACK,
  feedback,
  inspected,
  openUnstreamed,
  PATCH,
  patches,
  REWRITE,
} from "../../support/editing.ts";

const withNotes = (fragments, rest) =>
  openUnstreamed({ cast: ["Mirel"], server: "direction:false feedback:true", fragments, ...rest });

test("one call leaves every fragment's notes behind a button, and never in the story", async () => {
  const { ben, model, story, lastReply, restart, channel } = await withNotes([
    feedback("moves", { injection_label: "Moves for {{user}}" }),
    feedback("idle", { enabled: false }),
    feedback("recap"),
  ]);
  model.writes("She waits.");
  model.calls(FEEDBACK, { moves: ["Bribe her", "Swim *away*"], recap: "A toll", idle: "Unasked" });
  await ben.says("I stop.");
  await restart();

  const { last } = model.requestsFor(FEEDBACK)[0];
  expect(last).toMatch(/Give moves\..*Give recap\./s);
  expect(last).not.toContain("idle");
  const notes = await ben.presses(lastReply(), "Notes");
  expect(notes.ephemeral).toBe(true);
  expect(notes.text).toContain(
    "**Moves for Ben**\nBribe her\nSwim \\*away\\*\n\n**Recap**\nA toll",
  );
  expect(notes.text).not.toContain("Unasked");

  model.writes("She yawns.").calls(FEEDBACK, {});
  await ben.says("I think.");
  expect(lastReply().buttons).not.toContain("Notes");
  expect(story()).toHaveLength(4);
  for (const { text } of [...model.requests, ...channel.messages]) {
    expect(text).not.toContain("Bribe");
  }
});

test("feedback reads the edited reply, and nothing that only the Writer was told", async () => {
  const { ana, ben, model, plans } = await withNotes([editing("polish"), feedback("moves")], {
    cast: ["Mirel", "Tobin"],
    server: "feedback:true",
  });
  const sheet = await ana.runs("/cast sheet character:Mirel");
  await sheet.submit({ [sheet.modal.fields[0].label]: "Secretly a smuggler." });
  await ana.runs("/direct", { note: "Hint at the ambush." });
  plans({ speaker: "Mirel", cue: "Stall them." }).writes("Rough.");
  model.calls(PATCH, patches(["Rough", "Polished"])).calls(FEEDBACK, {});
  await ben.says("Well?");

  for (const secret of ["smuggler", "ambush", "Stall"]) {
    expect(model.writerRequests[0].text).toContain(secret);
  }
  const [request] = model.requestsFor(FEEDBACK);
  expect(request.text).not.toMatch(/smuggler|ambush|Stall|Rough/);
  expect(request.messages.slice(1, -1).map(({ content }) => content)).toEqual([
    "Ben: Well?",
    "Mirel: Polished.",
  ]);
});

test("the button has the notes on each of the exchange's speakers, and on no earlier reply", async () => {
  const { ben, model, plans, lastReply } = await withNotes([feedback("moves")], {
    cast: ["Mirel", "Tobin"],
    server: "feedback:true",
  });
  const notes = async () => (await ben.presses(lastReply(), "Notes")).text;
  plans("Mirel", "Tobin").writes("Pay up.").writes("Or swim.");
  model.calls(FEEDBACK, { moves: "Haggle" }).calls(FEEDBACK, { moves: "Dive" });
  await ben.says("Well?");
  expect(await notes()).toMatch(/Mirel.*Haggle.*Tobin.*Dive/s);

  plans("Mirel", "Tobin").writes("Last chance.").writes("Hm.");
  model.calls(FEEDBACK, { moves: "Pay" }).calls(FEEDBACK, {});
  await ben.runs("/reply continue");
  expect(await notes()).toContain("Pay");
  expect(await notes()).not.toMatch(/Haggle|Dive/);
});

test("notes that fail or are missing cost the reply nothing, and only a note starts a cooldown", async () => {
  const table = await withNotes([feedback("moves", { required: true, cooldown_turns: 1 })]);
  const { ben, model, lastReply } = table;
  model.writes("One.").fails({ status: 403, tool: FEEDBACK });
  await ben.says("Go.");
  expect(lastReply().content).toBe("One.");

  model.writes("Two.").calls(FEEDBACK, { moves: " " });
  await ben.says("Go.");
  expect(await inspected(table)).toContain("missing_required");

  model.writes("Three.").calls(FEEDBACK, { moves: "Run" }).writes("Four.");
  await ben.says("Go.");
  await ben.says("Go.");
  expect(await inspected(table)).toMatch(/Moves.*`resting`/);
});

test("a translation is only what the table sees, and each take keeps its own with its notes", async () => {
  const { ana, ben, model, lastReply, restart } = await withNotes([feedback("moves")]);
  expect((await ana.runs("/scene set workflow:translate")).text).toContain("`language`");
  await ana.runs("/scene set workflow:translate language:French");
  const take = (text, translation, moves) =>
    model.writes(text).calls(FEEDBACK, { moves }).calls(REWRITE, { text: translation });

  take("Good day.", "Bonjour.", "Wave");
  await ben.says("Hello.");
  expect(lastReply().content).toBe("Bonjour.");
  expect(model.requestsFor(REWRITE)[0].last).toContain("French");
  expect(draftIn(model.requestsFor(REWRITE)[0])).toBe("Good day.");

  take("Go away.", "Va-t'en.", "Leave");
  await ana.runs("/reply rewrite", { instruction: "Ruder" });
  expect(lastReply().content).toBe("Va-t'en.");
  expect((await ben.presses(lastReply(), "Notes")).text).toContain("Leave");

  await restart();
  await ben.presses(lastReply(), "◀");
  expect(lastReply().content).toBe("Bonjour.");
  expect((await ben.presses(lastReply(), "Notes")).text).toContain("Wave");

  await ana.runs("/scene set workflow:none");
  model.writes("Come in.").calls(FEEDBACK, {});
  await ben.says("May I?");
  expect(lastReply().content).toBe("Come in.");
  expect(model.writerRequests.at(-1).text).toContain("Mirel: Good day.");
  for (const { text } of model.requests) expect(text).not.toContain("Bonjour");
});

test("a translation that fails or is empty leaves the reply as written", async () => {
  const { ben, model, story } = await withNotes(undefined, { set: "language:French" });
  model.writes("One.").fails({ status: 403, tool: REWRITE });
  await ben.says("Go.");
  model.writes("Two.").calls(REWRITE, { text: "" });
  await ben.says("Go.");
  expect(story()).toEqual(["Ben: Go.", "Mirel: One.", "Ben: Go.", "Mirel: Two."]);
});
