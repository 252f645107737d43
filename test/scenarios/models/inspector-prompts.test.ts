import { expect, test } from "vitest";
import { readConfig } from "../../../src/host/config.ts";
import { openDatabase } from "../../../src/storage/database.ts";
import { createStore } from "../../../src/storage/store.ts";
import { alwaysDirects, FOG, field, promptOf } from "../../support/directing.ts";
import { isSummary } from "../../support/state.ts";
import { openTable } from "../../support/table.ts";

function expectFileOf({ messages, body }, file) {
  const [, ...parts] = file.split(/(?:^|\n)===== (\w+) =====\n/);
  const [tools, ...turns] = parts.flatMap((role, i) =>
    i % 2 === 0 ? [{ role, content: parts[i + 1].slice(0, -1) }] : [],
  );
  expect(turns).toEqual(messages);
  expect(JSON.parse(tools.content)).toEqual(body.tools?.map((tool) => tool.function) ?? []);
}

test("every step's prompt file is what the model received, whatever has changed since", async () => {
  const { ana, ben, model, restart, wait } = await openTable({
    cast: [{ name: "Brask", first_mes: "Oi, {{user}}.", description: "{{roll::1d999}}" }, "Odile"],
    fragments: [field("omen"), field("trust", { field_type: "state" })],
    moods: [FOG],
    set: "stream:final",
  });
  const direction = { speaking_plan: ["Odile", "Brask"], moods: ["fog"], omen: "Crow." };
  model.otherwise(({ tool }) =>
    tool ? (tool === "update_state" ? {} : direction) : "Well, 小夜.",
  );
  await ana.says("One <troupe>.");
  await wait(2);
  await ana.runs("/reply regenerate");
  const from = model.requests.length;
  const line = await ben.says("Two.\nAnd a half.");
  const received = model.requests.slice(from);

  await ana.runs("/scene set context:shared");
  await ana.runs("/cast remove character:Brask");
  await ana.says("Three.");
  await restart();

  const inspect = `/inspect message:${line.id}`;
  const [, , ...steps] = (await ana.runs(inspect)).message.selects[0].options;
  expect([steps.length, received.length]).toEqual([4, 4]);
  for (const [index, { label }] of steps.entries()) {
    const { said, file } = await promptOf(ana, label, inspect);
    expect(said).toContain("as it was sent");
    expectFileOf(received[index], file);
  }
});

test("a trimmed prompt, a failed one and its Retry each show as they were sent", async () => {
  const { ana, model, channel } = await openTable({ cast: ["Mirel"] });
  model.writes("One.").writes("Two.");
  await ana.says("The first thing.");
  await ana.says("The second thing.");
  const body = { error: { code: "context_length_exceeded", message: "maximum context length" } };
  // No chapter can be written, so the trim stands.
  model.fails({ status: 400, body }).writes("").fails({ status: 402 }).writes("Three.");
  model.otherwise(() => "");
  await ana.says("The third thing.");
  const notice = channel.messages.findLast(({ buttons }) => buttons.includes("Retry"));
  await (await ana.runs("/cast sheet character:Mirel")).submit({ Description: "A nun." });
  await ana.presses(notice, "Retry");

  const [failed, retried] = model.requests.filter((it) => !isSummary(it)).slice(3);
  expect(failed.text).not.toContain("first thing");
  expectFileOf(failed, (await promptOf(ana, "2. Writer: Mirel")).file);
  expectFileOf(retried, (await promptOf(ana, "3. Writer: Mirel")).file);
});

test("a prompt whose history was edited since says so", async () => {
  const { ana, model, settled } = await openTable({ cast: ["Mirel"] });
  model.writes("One.").writes("Two.");
  const first = await ana.says("I take the key.");
  await ana.says("I leave.");
  ana.edit(first, "I take the lamp.");
  await settled();

  const { said, file } = await promptOf(ana, "1. Writer: Mirel");
  expect(said).toContain("edited or deleted since");
  expect(file).toContain("I take the lamp.");
});

test("the Director's prompt can be read while the Writer is still at work", async () => {
  const table = await openTable({ cast: ["Brask", "Pim"] });
  const { ana, model, plans, channel, discord, lastReply, tick, settled } = table;
  const reply = plans("Pim").streams();
  ana.posts("Well?");
  await tick(1);
  reply.send("Well, ");
  await discord.until(lastReply);

  const { message } = await ana.run(channel, "/inspect");
  await ana.select(message, "Look closer", "1. Director");
  const answer = await ana.press(message, "Prompt");
  reply.send("Done.");
  reply.end();
  await settled();
  expect(answer.text).toContain("as it was sent");
  expectFileOf(model.requests[0], answer.message.files[0].data.toString());
});

test("prompts are kept for 100 exchanges, without their history; the rest of a record stays", async () => {
  const { ana, model, house } = await openTable({
    cast: [{ name: "Mirel", description: "A ferrywoman." }],
    fragments: [field("omen")],
    set: "stream:final",
    env: { MODEL_CONTEXT: "65536" },
  });
  alwaysDirects(model, { omen: "A crow." });
  const first = `/inspect message:${(await ana.says("The very first line.")).id}`;
  const second = `/inspect message:${(await ana.says("The second line.")).id}`;
  // Exchanges in which nobody can speak are the quickest.
  await ana.runs("/cast mute character:Mirel");
  for (let exchange = 3; exchange <= 100; exchange++) await ana.says("Hello?");
  expect((await promptOf(ana, "1. Director", first)).file).toContain("The very first line.");

  await ana.says("One too many.");
  expect(await promptOf(ana, "1. Director", first)).toEqual({
    said: expect.stringContaining("last 100 exchanges"),
  });
  expect((await promptOf(ana, "1. Director", second)).file).toContain("The very first line.");
  const { text, message } = await ana.runs(first);
  expect(text).toContain("A crow.");

  const database = await openDatabase(readConfig(house.env).databaseUrl);
  const sceneId = message.controls[0].custom_id.split(":")[1];
  const stored = JSON.stringify(await createStore(database).traces.get([sceneId, 2]));
  await database.disconnect();
  expect(stored.match(/ferrywoman|very first/g)).toEqual(["ferrywoman"]);
});
