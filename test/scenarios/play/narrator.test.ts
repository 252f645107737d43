import { describe, expect, test } from "vitest";
import { NARRATOR_ROLE, OPEN_SCENE } from "../../../src/pipeline/prompt/narrator.ts";
import { cardFile, openTable } from "../../support/table.ts";

const PREMISE = "Neon Row, 2091. The players are couriers with a stolen chip.";
const OPENING = "Rain runs down the signs of Neon Row. You have the chip, and ten minutes.";
const ORACLE = { name: "Oracle", description: "Grim.", extensions: { troupe: { narrator: true } } };

async function narratedTable() {
  const table = await openTable();
  table.model.writes(OPENING);
  await table.ana.runs("/scene start", { premise: PREMISE });
  return table;
}

describe("a premise alone", () => {
  test("is opened by the Narrator in one call, and adds nobody to the server", async () => {
    const { ana, model, story } = await narratedTable();

    expect(story()).toEqual([`Narrator: ${OPENING}`]);
    expect(model.requests).toHaveLength(1);
    const [{ system, task }] = model.requests;
    expect(system).toContain(PREMISE);
    expect(system).toContain(NARRATOR_ROLE);
    expect(task).toContain(OPEN_SCENE);
    expect((await ana.runs("/character list")).text).not.toMatch(/Narrator/);
  });

  test("has an opening that can be written again, and is asked for only once", async () => {
    const { ana, ben, model, story, lastReply } = await narratedTable();
    model.writes("Sirens, two streets off.").writes("The stall's owner looks up at you.");
    await ana.presses(lastReply(), "Regenerate");
    await ben.says("*I duck into a noodle stall.*");

    expect(story()[0]).toBe("Narrator: Sirens, two streets off.");
    expect(model.requests.map(({ task }) => task.includes(OPEN_SCENE))).toEqual([
      true,
      true,
      false,
    ]);
    expect(model.requests[2].task).toContain('Call them "you"');
    expect(model.requests[2].system).toBe(model.requests[0].system);
  });

  test("offers Retry if the opening fails", async () => {
    const { ana, model, channel, story } = await openTable();
    model.writes("").writes("");
    await ana.runs("/scene start", { premise: PREMISE });
    model.writes(OPENING);
    await ana.presses(channel.messages.at(-1), "Retry");
    expect(story()).toEqual([`Narrator: ${OPENING}`]);
  });
});

describe("a narrator's reply", () => {
  test.each([
    ['The guard glares. "Fine," you say. He waits.', "The guard glares. He waits."],
    ['The guard glares. You whisper, "Run."', "The guard glares."],
    ["The guard glares.\nYou: I surrender.", "The guard glares."],
    ['The guard glares. "Never," Ben says.', "The guard glares."],
  ])("gives no player words: %s", async (written, shown) => {
    const { ben, model, lastReply } = await narratedTable();
    model.writes(written);
    await ben.says("*I walk up to the gate.*");
    expect(lastReply().content).toBe(shown);
  });

  test.each([
    '"Halt," you hear. The guard asks you, "Papers?"',
    "**Ben**, you land hard. You feel the ice give way.",
    'You hear a crash, and then a shout: "Thief!"',
    "The gate creaks.\nGuard: Papers, please.",
  ])("keeps what happens to a player, and a passer-by's words: %s", async (written) => {
    const { ana, ben, model, lastReply } = await narratedTable();
    await ana.runs("/narrate as:Guard text:Next!");
    model.writes(written);
    await ben.says("*I walk up to the gate.*");
    expect(lastReply().content).toBe(written);
  });

  test("can be written again, unlike the owner's narration", async () => {
    const { ana, lastReply } = await narratedTable();
    expect(lastReply().buttons).toContain("Regenerate");
    await ana.runs("/narrate text:Thunder.");
    expect(lastReply().buttons).not.toContain("Regenerate");
    expect((await ana.runs("/reply regenerate")).text).toContain("No model wrote that");
  });
});

describe("in a cast", () => {
  test("the Narrator can join any scene, and answers actions when there is no Director", async () => {
    const { ana, model, lastReply } = await openTable({ cast: ["Mirel"], server: "agent:false" });
    expect(await ana.completes("/cast add character:narr")).toEqual(["Narrator"]);
    await ana.runs("/cast add character:narrator");
    model.writes("Yes?").writes("The lid sticks.").writes("Leave that.");

    const speakers = [];
    for (const text of ["Hello, Mirel.", "*I open the chest.*", "*I wave.* Mirel, look!"]) {
      await ana.says(text);
      speakers.push(lastReply().name);
    }
    expect(speakers).toEqual(["Mirel", "Narrator", "Mirel"]);
  });

  test("a server's own character called Narrator is the one that joins", async () => {
    const { ana, model } = await openTable({ cast: ["Mirel"], server: "agent:false" });
    await ana.runs("/character import", {
      file: cardFile({ name: "Narrator", description: "Wry." }),
    });
    await ana.runs("/cast add character:narrator");
    model.writes("Well.");
    await ana.runs("/cast speak character:Narrator");
    expect(model.requests[0].notes).toContain("Wry.");
  });

  test.each(["adventure", "mystery"])("the %s has a narrator", async (setup) => {
    const { ana, model, lastReply } = await openTable();
    await ana.runs("/scene start", { setup });
    model.otherwise(({ tool }) => (tool ? {} : "Something stirs."));
    await ana.runs("/cast speak character:Narrator");
    expect(lastReply().name).toBe("Narrator");
    expect(model.writerRequests[0].system).toContain(NARRATOR_ROLE);
  });
});

describe("a card", () => {
  test("that is a narrator opens a scene, unless it has a greeting", async () => {
    const { ana, model, story } = await openTable();
    for (const card of [ORACLE, { ...ORACLE, name: "Bard", first_mes: "Hark." }]) {
      await ana.runs("/character import", { file: cardFile(card) });
    }
    model.writes("Fog.");
    await ana.runs("/scene start character:Oracle");
    await ana.presses((await ana.runs("/scene end")).message, "End the scene");
    await ana.runs("/scene start character:Bard");
    expect(story()).toEqual(["Oracle: Fog.", "Bard: Hark."]);
  });

  test("becomes a narrator, and a character again, with a button", async () => {
    const { ana, model } = await openTable({ cast: ["Mirel"] });
    model.writes("One.").writes("Two.");
    for (const label of ["Make a narrator", "Make a character"]) {
      await ana.presses((await ana.runs("/character edit character:Mirel")).message, label);
      await ana.says("Hello?");
    }
    expect(model.requests.map(({ system }) => system.includes(NARRATOR_ROLE))).toEqual([
      true,
      false,
    ]);
  });
});

test("/character model suggests one Narrator, of the three that are built in", async () => {
  const { ana } = await openTable();
  expect(await ana.completes("/character model character:narr")).toEqual(["Narrator"]);
});
