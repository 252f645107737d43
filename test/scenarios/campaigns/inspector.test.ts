import { expect, test } from "vitest";
import { marksIn } from "../../support/chapters.ts";
import { filler } from "../../support/filler.ts";
import { asLlamaCpp } from "../../support/model/servers.ts";
import { allPages, compresses } from "../../support/state.ts";
import { openRoom } from "../../support/witnesses.ts";

const KNOWS = "What a character knows";

const viewOf = async (ana, character) => allPages(ana, await ana.runs("/inspect", { character }));
const outline = (text) => text.match(/mark\d+\b|Missed: \d+ \w+/g);
const causesIn = (text) => [...text.matchAll(/missed it.*`(\w+)`/g)].map(([, code]) => code);
const inspected = async (ana) => allPages(ana, await ana.runs("/inspect"));

test("/inspect character: shows what their Writer gets, and marks each stretch that they missed", async () => {
  const { ana, exits, enters, tells, knownTo, restart } = await openRoom();
  await tells("Mirel", "mark1");
  await exits("Brask");
  await tells("Mirel", "mark2");
  await enters("Brask");
  for (const mark of ["mark3", "mark4", "mark5"]) await tells("Mirel", mark);
  await compresses(ana);
  await exits("Brask");
  const secret = await tells("Mirel", "mark6");
  await tells("Mirel", "mark7");
  expect(await viewOf(ana, "Brask")).toContain("Brask is out of the room.");
  await enters("Brask");
  await ana.says("Mirel, mark8", { replyTo: secret });
  for (const mark of ["mark9", "mark10", "mark11", "mark12"]) await tells("Mirel", mark);
  await restart();

  const view = await viewOf(ana, "Brask");
  expect(view).toMatch(/The story as Brask knows it.*Brask is in the room\..*Page 2 of/s);
  expect(outline(view).join()).toBe(
    "mark1,Missed: 1 summary,mark3,mark4,mark5,Missed: 4 messages,mark8,mark9,mark10,mark11,mark12",
  );
  expect(marksIn(view).sort()).toEqual(await knownTo("Brask"));
  const mirels = await viewOf(ana, "Mirel");
  expect(mirels).toMatch(/mark2.*mark7.*replying to Ana, "Mirel, mark6/s);
  expect(mirels).not.toContain("Missed");
});

test("the Inspector leads there only where characters know different things, and only for owners", async () => {
  const { ana, ben, exits, settled } = await openRoom({ set: "rounds:go" });
  ana.posts("mark1");
  await settled();
  await exits("Brask");
  ana.posts("mark2");
  await settled();
  const { message } = await ana.runs("/inspect");
  await ana.picks(message, KNOWS, "Brask");
  expect(outline(message.text)).toEqual(["mark1", "Missed: 1 message"]);
  await ana.picks(message, KNOWS, "Odile");
  expect(outline(message.text)).toEqual(["mark1", "mark2"]);
  await ana.presses(message, "Back");
  expect(message.text).toContain("no exchange to show");
  expect((await ben.runs("/inspect character:Brask")).text).toMatch(/^Only /);

  await ana.runs("/scene set knowledge:shared");
  expect((await ana.runs("/inspect")).message.selects).toEqual([]);
  const shared = await viewOf(ana, "Brask");
  expect([outline(shared), shared]).toEqual([
    ["mark1", "mark2"],
    expect.stringContaining("everyone knows the whole scene"),
  ]);
  await ana.runs("/cast remove character:Brask");
  expect((await ana.runs("/inspect character:Brask")).text).toContain("not in this scene");
});

/** Brask has missed one exchange. */
async function afterAbsence(options) {
  const room = await openRoom(options);
  await room.tells("Brask", "mark1");
  await room.exits("Brask");
  await room.tells("Mirel", "mark2");
  await room.enters("Brask");
  return room;
}

test("the Main tab says whose cue was withheld, and Prompt has that speaker's own history", async () => {
  const { ana, tells, requestFor } = await afterAbsence();
  await tells("Brask", "mark3");
  await tells("Mirel and Brask", "mark4");
  const { message } = await ana.runs("/inspect");
  expect(message.text).toMatch(
    /1\. \*\*Mirel\*\*: be brief\n2\. \*\*Brask\*\*: be brief\n-# Withheld: .*`not_witnessed`/,
  );
  expect(await inspected(ana)).not.toContain("Skipped or failed");

  const { label } = message.selects[0].options.findLast((it) => /Writer/.test(it.label));
  await ana.picks(message, "Look closer", label);
  const answer = await ana.presses(message, "Prompt");
  const prompt = String(answer.message.files[0].data);
  expect(answer.text).toBe("The prompt, as it was sent.");
  expect(marksIn(prompt)).toEqual(["mark1", "mark3", "mark4"]);
  for (const { content } of requestFor("Brask").messages) expect(prompt).toContain(content);
});

test("a speaker's own prefix is named as such, once, and never as a change to the scene", async () => {
  const { ana, tells } = await afterAbsence();
  await tells("Brask", "mark3");
  expect(causesIn(await inspected(ana))).toEqual(["own_prefix"]);
  for (const name of ["Mirel", "Brask", "Mirel and Brask", "Brask"]) {
    await tells(name, "on");
    expect(causesIn(await inspected(ana))).toEqual([]);
  }
});

test("a server that keeps one prompt is said to, and no other scene is blamed", async () => {
  const { ana, model, restart, exits, enters } = await openRoom();
  asLlamaCpp(model, { context: 32_768, keeps: 0 });
  await restart({ MODEL_WARM: "off" });
  await exits("Brask");
  await ana.says("Mirel, a secret.");
  await enters("Brask");
  for (const seed of [1, 2, 3, 4]) await ana.says(`Brask, ${filler("qz~~~ ", 320, seed)}`);
  await ana.says("Brask, and now?");
  expect(causesIn(await inspected(ana))).toEqual(["prompts_took_turns"]);
});
