import { expect, test } from "vitest";
import { midReply } from "../../support/mid-reply.ts";
import { erases, jsonIn, onDisk, openAviary, rowsOf, sql } from "../../support/privacy.ts";
import { compresses, isSummary } from "../../support/state.ts";
import { addServer, openTable, setScene } from "../../support/table.ts";

test("/privacy names the models' hosts, and no more of their addresses", async () => {
  const { ben, model } = await openTable({ judge: true, env: { MODEL_API_KEY: "sk-the-hosts" } });
  const { text, ephemeral } = await ben.runs("/privacy");
  expect(ephemeral).toBe(true);
  expect(text).toMatch(/Writer: 127\.0\.0\.1, chosen by the host\n- Agent: .*\n- Judge: /);
  expect(text).toContain("30 days");
  expect(text).not.toMatch(new RegExp(`http|sk-|${new URL(model.url).port}`));
});

test("a member's export has their words from every branch, and nobody else's", async () => {
  const { ben, cy } = await openAviary();
  const exports = async (person) =>
    jsonIn(await person.presses((await person.runs("/privacy")).message, "Export my data"));
  const his = await exports(ben);
  expect(his.scenes.map(({ lines }) => lines.map(({ text }) => text))).toEqual([
    ["canaryFirst", "canaryBranch", "canaryLate", "canaryOpen"],
    ["canaryFirst"],
  ]);
  expect(his.scenes[0].whispers).toMatchObject([{ text: "canaryWhisper" }]);
  expect(his.personas.latest).toEqual({ name: "Zorvath", description: "canaryPersona" });
  expect(his.usage).toHaveLength(1);
  expect(JSON.stringify(his)).not.toMatch(/Ana|Mirel nods|canaryWound|Saved/);
  expect(JSON.stringify(await exports(cy))).not.toMatch(/canary|Zorvath/);
});

test("erasing a member leaves no byte of theirs, and the story goes on", async () => {
  const table = await openAviary();
  const { ana, ben, model, his, signs, reads } = table;
  await ana.runs("/scene players", { add: ben });
  await ben.runs("/leave");
  expect(await onDisk(table, his)).toEqual(his);
  const asked = await ben.presses((await ben.runs("/privacy")).message, "Erase my data");
  await ben.presses(asked.message, "Cancel");
  expect(JSON.stringify(await rowsOf(table))).toContain("canaryFirst");

  const called = model.requests.length;
  expect((await erases(ben)).text).toMatch(/is erased\. What characters wrote in answer stays/);
  expect(await onDisk(table, his)).toEqual([]);
  expect(signs().filter((it) => it.includes("Health"))).toEqual(["**Health (Ana)**: Unhurt"]);
  expect(await reads(ana, "/state show")).toContain("Unhurt");
  const [rewritten, ...others] = model.requests.slice(called);
  expect([isSummary(rewritten), others]).toEqual([true, []]);
  expect(rewritten.text).toMatch(/I open the door.*I follow.*What was that/s);
  expect(rewritten.text).not.toMatch(/canary|Zorvath/);
  expect((await ana.runs("/scene summary")).text).toContain("Mirel heard nothing.");
  expect(await reads(ana, "/inspect")).toContain("Mirel");

  await ana.says("Still here.");
  await ana.runs("/go");
  expect(model.writerRequests.at(-1).text).toMatch(/Mirel heard nothing.*Onward.*Still here/s);
  await compresses(ana);
  expect(model.requests.findLast(isSummary).text).toContain("Onward.");
  expect(await onDisk(table, his)).toEqual([]);
});

test("erasing finds a member whose only message was deleted in Discord", async () => {
  const table = await openTable({ cast: ["Mirel"], set: "stream:final" });
  table.model.otherwise(({ tool }) => (tool ? {} : "Hm."));
  const post = await table.ben.says("canaryRegret");
  table.ben.delete(post);
  await table.wait(20);
  expect(JSON.stringify(await rowsOf(table))).toContain(table.ben.id);
  // The channel's mark holds the id of its latest post, whoever wrote that.
  await table.ana.says("// Never mind.");
  await erases(table.ben);
  expect(await onDisk(table, ["canaryRegret", table.ben.id, post.id])).toEqual([]);
});

test("erasing stops the reply, and the owner's scene passes to nobody", async () => {
  const table = await midReply();
  const { ana, join, story } = table;
  const mia = join("Mia", { permissions: ["ManageGuild"] });
  const asked = await ana.press(
    (await ana.run(table.channel, "/privacy")).message,
    "Erase my data",
  );
  await ana.presses(asked.message, "Erase for good");

  expect(story().at(-1)).toBe("Mirel: It began at dusk.");
  expect(await onDisk(table, ["Tell me.", ana.id])).toEqual([]);
  expect((await ana.runs("/scene pause")).text).toContain("it has none");
  expect((await mia.runs("/scene owner")).text).toContain("took this scene over from nobody");
});

test("borrowing another player's name erases nothing of theirs, nor of another server", async () => {
  const table = await openAviary();
  const { ana, house, join, reads } = table;
  const other = addServer(house);
  const eve = join("Eve");
  await table.settled();
  await setScene(other, { cast: ["Oren"] });
  await other.join("Eve", { id: eve.id }).says("Elsewhere.");
  await ana.runs("/scene set rounds:quick");
  for (const text of ["One.", "Two.", "Three."]) await ana.says(text);
  await eve.runs("/persona set name:Zorvath");
  await eve.says("It is I.");

  await erases(eve);
  expect(await reads(ana, "/state show")).toContain("canaryWound");
  expect((await ana.runs("/scene summary")).text).toContain("canaryFirst");
  expect(await onDisk(table, ["It is I.", "Elsewhere."])).toEqual(["Elsewhere."]);
});

test.each(["exchange/%/3", "message/%/3", "whispers/%"])(
  "an erasure that fails at %s is finished after a restart",
  async (key) => {
    const table = await openAviary();
    await sql(
      table,
      `CREATE TRIGGER fault BEFORE UPDATE ON keyv WHEN new.key LIKE 'keyv:${key}'
       BEGIN SELECT RAISE(FAIL, 'The disk is full'); END`,
    );
    table.expectFault("An erasure was interrupted");
    const { followUps, text } = await erases(table.ben);
    expect(followUps[0]?.text ?? text).toContain("will finish by itself");
    expect(await onDisk(table, ["canaryWhisper"])).toHaveLength(1);

    await sql(table, "DROP TRIGGER fault");
    await table.restart();
    expect(await onDisk(table, table.his)).toEqual([]);
  },
);

test("a damaged record is left as it is, and the member is told", async () => {
  const table = await openAviary();
  const damaged = '{"value":{"format":99,"data":"from the future"}}';
  const { key } = (await rowsOf(table)).find((it) => /exchange\/\w+\/2$/.test(it.key));
  await sql(table, "UPDATE keyv SET value = ? WHERE key = ?", damaged, key);
  await table.restart();

  expect((await erases(table.ben)).text).toContain("except for anything in 1 damaged record");
  expect(await rowsOf(table)).toContainEqual({ key, value: damaged });
  expect(await onDisk(table, ["canaryLate", "canaryOpen"])).toEqual([]);
});
