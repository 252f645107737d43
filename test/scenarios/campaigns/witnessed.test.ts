import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { marksIn, summaryOf } from "../../support/chapters.ts";
import { yesNo } from "../../support/decisions.ts";
import { field } from "../../support/directing.ts";
import { editing, feedback, gated } from "../../support/editing.ts";
import { jsonFile, worldInfo } from "../../support/lore.ts";
import { asLlamaCpp } from "../../support/model/servers.ts";
import { allPages, isSummary } from "../../support/state.ts";
import { cardFile, openTable } from "../../support/table.ts";
import { openRoom, speakerOf } from "../../support/witnesses.ts";

/** Everyone has heard mark1, and all but Brask mark2. He is back in the room. */
async function afterSecret(options, secret = "mark2") {
  const table = await openRoom(options);
  await table.tells("Mirel", "mark1");
  await table.exits("Brask");
  const post = await table.tells("Mirel", secret);
  await table.enters("Brask");
  return { ...table, post };
}

test("history holds what each speaker saw, and marks what they missed", async () => {
  const { ana, model, requestFor } = await afterSecret();
  await ana.runs("/cast add character:Narrator");
  await ana.says("Mirel, Brask and Narrator, mark3.");

  const director = model.requestsFor("direct_scene").at(-1);
  for (const { text } of [director, requestFor("Mirel"), requestFor("Narrator")])
    expect(marksIn(text)).toEqual(["mark1", "mark2", "mark3"]);
  expect(requestFor("Brask").text).toMatch(
    /mark1.*Answer 1.*Brask was not there.*mark3.*Answer 3/s,
  );
  expect(requestFor("Brask").text).not.toMatch(/mark2|Answer 2/);
  expect(requestFor("Narrator").text).toContain("Brask: Answer 4.");
});

test("one without gaps shares the scene's prefix, and one with gaps keeps a prefix of their own", async () => {
  const { ana, model, requestFor } = await afterSecret();
  const before = ({ messages }) => JSON.stringify(messages.slice(0, -1)).slice(0, -1);
  await ana.says("Mirel, go on.");
  expect(before(requestFor("Mirel"))).toBe(before(model.requestsFor("direct_scene").at(-1)));

  await ana.says("Brask, go on.");
  const first = before(requestFor("Brask"));
  await ana.says("Brask, go on.");
  expect(before(requestFor("Brask")).slice(0, first.length)).toBe(first);
});

test("where nobody has missed anything, requests are the same as under knowledge:shared", async () => {
  const bodies = [];
  for (const knowledge of ["shared", "witnessed"]) {
    const cast = [{ name: "Mirel", first_mes: "Well met." }, "Brask"];
    const { ana, model } = await openRoom({ cast });
    await ana.runs(`/scene set knowledge:${knowledge}`);
    await ana.says("Mirel and Brask, hello.");
    bodies.push(model.requests.map(({ messages }) => messages));
  }
  expect(bodies[0]).toHaveLength(3);
  expect(bodies[1]).toEqual(bodies[0]);
});

test("one who joins late knows nothing before, not even the greeting", async () => {
  const cast = [{ name: "Mirel", first_mes: "Well met, mark0." }];
  const { ana, tells, knownTo } = await openRoom({ cast });
  await tells("Mirel", "mark1");
  await ana.runs("/character import", { file: cardFile("Odile") });
  await ana.runs("/cast add character:Odile");
  expect(await knownTo("Odile", "mark2")).toEqual(["mark2"]);
  expect((await ana.runs("/cast npc name:Ferryman")).text).toContain("Give a `description`");
});

test("the cue and the Director's fields go only to those without gaps, and the Inspector says so", async () => {
  const moods = [{ id: "fog", description: "Fog.", prompt_text: "Fog over {{lastMessage}}" }];
  const table = await afterSecret({ fragments: [field("beat")], moods });
  const { ana, model, requestFor, exits, enters, tells } = table;
  const speaking_plan = ["Mirel", "Brask"].map((speaker) => ({ speaker, cue: "hint at mark2" }));
  model.calls("direct_scene", { speaking_plan, beat: "mark2 looms" });
  await ana.says("Well?");
  expect(requestFor("Mirel").task).toMatch(/mark2 looms.*hint at mark2/s);
  expect(requestFor("Brask").text).not.toContain("mark2");
  expect(await allPages(ana, await ana.runs("/inspect"))).toContain("got no cue");

  await exits("Brask");
  model.writes("So, mark3.");
  await tells("Mirel", "now");
  await enters("Brask");
  model.calls("direct_scene", { speaking_plan: [], moods: ["fog"] });
  await ana.runs("/cast speak character:Brask");
  expect(requestFor("Brask").task).toContain("Fog over");
  expect(requestFor("Brask").text).not.toContain("mark3");
});

test("a ruling on a round reaches only those who heard the round", async () => {
  const fragments = [yesNo("theft", { threshold: 0.5, inject: "writer" })];
  const table = await openRoom({ fragments, judge: true, set: "rounds:go" });
  const { ana, judge, exits, enters, requestFor } = table;
  await exits("Brask");
  await ana.says("I pocket the key.");
  await enters("Brask");
  await ana.says("Mirel and Brask, good evening.");
  judge.answers(() => 0.9);
  await ana.runs("/go");
  expect(requestFor("Mirel").task).toContain("[theft true]");
  expect(requestFor("Brask").text).not.toContain("[theft");
});

test("lore fires for each speaker on what they saw", async () => {
  const { ana, exits, enters, requestFor } = await openRoom();
  const entries = [
    { key: ["mill"], content: "The mill hides mark1." },
    { key: ["well"], content: "The well hides mark2." },
  ];
  await ana.runs("/lore import", {
    file: jsonFile(worldInfo(entries, { scan_depth: 9 }), "Vale.json"),
  });
  await ana.runs("/lore attach book:Vale");
  await exits("Brask");
  await ana.says("Mirel, to the mill.");
  await enters("Brask");
  await ana.says("Mirel and Brask, to the well.");
  expect(marksIn(requestFor("Mirel").notes).sort()).toEqual(["mark1", "mark2"]);
  expect(marksIn(requestFor("Brask").text)).toEqual(["mark2"]);
});

test("a quote of a missed post is left out, also once that post is edited", async () => {
  const { ana, ben, post, requestFor, settled } = await afterSecret();
  await ben.says("Mirel and Brask, about that.", { replyTo: post });
  expect(requestFor("Mirel").story).toContain('(replying to Ana, "Mirel, mark2');
  expect(requestFor("Brask").text).not.toMatch(/mark2|replying to/);

  ana.edit(post, "Mirel, mark3.");
  await settled();
  await ana.says("Mirel and Brask, again.");
  expect(requestFor("Mirel").text).toContain('(replying to Ana, "Mirel, mark3');
  expect(requestFor("Brask").text).not.toContain("mark3");
});

test("the Editor's calls and feedback are the speaker's, while the Judge and state know all", async () => {
  const fragments = [
    editing("tidy"),
    gated("trim", "Too long?", { post_processing_gate_replies: 9 }),
  ];
  fragments.push(feedback("tips"), { id: "mood", field_type: "state" });
  const table = await openRoom({ fragments, judge: true, server: "feedback:true" });
  const { ana, model, judge, exits, enters } = table;
  await exits("Brask");
  model.writes("Hush, mark2.");
  judge.answers(() => 0.9);
  await ana.says("Mirel, mark1.");
  await enters("Brask");
  const from = model.requests.length;
  await ana.says("Brask, well?");

  const seen = model.requests
    .slice(from)
    .map((it) => `${it.tool ?? "Writer"}: ${marksIn(it.text)}`);
  expect(seen).toEqual([
    "direct_scene: mark1,mark2",
    "Writer: ",
    "editor_find_replace: ",
    "editor_find_replace: ",
    "give_feedback: ",
    "update_state: mark1,mark2",
  ]);
  expect(judge.requests.at(-1).situation).toContain("mark2");

  await ana.runs("/fragment test fragment:trim");
  expect(model.requests.at(-1).tool).toBe("editor_find_replace");
  expect(marksIn(model.requests.at(-1).text)).toEqual([]);
});

test("an X-card steers everyone away, but quotes the struck reply only to its witnesses", async () => {
  const { ana, ben, model, exits, enters, lastReply, requestFor } = await openRoom();
  await ana.says("Mirel, hello.");
  await exits("Brask");
  model.writes("Grim, mark1.");
  await ana.runs("/cast speak character:Mirel");
  await ben.runsOn(lastReply(), "X-card");
  await enters("Brask");
  await ana.says("Mirel and Brask, anyway.");
  expect(requestFor("Mirel").task).toContain("mark1");
  expect(requestFor("Brask").task).toContain("Turn to something else");
  expect(requestFor("Brask").text).not.toMatch(/mark1|be brief/);
});

test("a cue stays withheld in a new take, once what the Director read has left the prompt", async () => {
  const { ana, ben, model, exits, enters, lastReply, requestFor } = await openRoom();
  await ana.says("Mirel, hello.");
  await exits("Brask");
  await ana.runs("/cast speak character:Mirel");
  await ben.runsOn(lastReply(), "X-card");
  await enters("Brask");
  for (const _ of [1, 2]) await ana.says("Mirel, anyway.");
  // This is the last exchange that the X-card steers.
  model.calls("direct_scene", { speaking_plan: ["Mirel", { speaker: "Brask", cue: "mark1" }] });
  await ana.says("Well?");
  await ana.runs("/reply regenerate");
  expect(requestFor("Brask").task).not.toContain("Turn to something else");
  expect(requestFor("Brask").text).not.toContain("mark1");
});

test("an aside is answered from what its speaker saw", async () => {
  const { ana, requestFor } = await afterSecret();
  await ana.runs("/whisper character:Brask text:mark3 answer:true");
  expect(marksIn(requestFor("Brask").text)).toEqual(["mark1", "mark3"]);
});

test("what is warmed for a speaker is what they saw, and their reply finds it cached", async () => {
  const { ana, channel, model, restart, settled, requestFor } = await afterSecret({
    server: "direction:false",
  });
  asLlamaCpp(model);
  await restart();
  await ana.says("Brask, go on.");
  ana.type(channel);
  await settled();
  const warmed = model.warmings.filter((it) => speakerOf(it) === "Brask");
  expect(warmed.length).toBeGreaterThan(0);
  for (const { text } of warmed) expect(marksIn(text)).toEqual(["mark1"]);
  await ana.says("Brask, and then?");
  const { prompt, cached } = requestFor("Brask").tokens;
  expect(prompt - cached).toBeLessThan(60);
});

test("one who steps out during a round still gets the image and the pin that its start called for", async () => {
  const table = await openRoom({ set: "replies:manual", server: "images:true" });
  const { ana, exits, enters, requestFor } = table;
  await ana.runs("/memory add", { text: "The lighthouse hides mark1." });
  const create = { width: 8, height: 8, channels: 3, background: "red" };
  const attachments = [{ name: "map.png", data: await sharp({ create }).png().toBuffer() }];
  await ana.says("Where is the lighthouse?", { attachments });
  await exits("Brask");
  await ana.says("Hush, mark2.", { attachments });
  await enters("Brask");
  await ana.says("Well?");
  await ana.runs("/cast speak character:Brask");

  const { body, text, story } = requestFor("Brask");
  expect(JSON.stringify(body).match(/data:image/g)).toHaveLength(1);
  expect(marksIn(text)).toEqual(["mark1"]);
  expect(story).toMatch(/lighthouse.*Brask was not there.*Well\?/s);
});

test("a speaker's own prompts keep within the context, when the server counts more tokens than Troupe", async () => {
  const env = { MODEL_CONTEXT: "8192", PLAYER_STARTS_PER_MINUTE: "off" };
  const { model, tells } = await afterSecret({ server: "direction:false", env });
  const sizes = [];
  model.otherwise((request) => {
    if (isSummary(request)) return summaryOf(request);
    request.tokens.prompt *= 3;
    return `Answer ${sizes.push(request.tokens.prompt + request.body.max_tokens)}0.`;
  });
  for (let round = 0; round < 16; round++) await tells("Brask", "go on");
  expect(sizes).toHaveLength(16);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(8192);
});

describe("the mystery", () => {
  test("keeps what one suspect admits from the others", async () => {
    const { ana, model, plans } = await openTable();
    model.otherwise(({ tool }, reply) =>
      tool === "letter" ? reply.weigh({ A: 1 }) : tool ? {} : "Hm.",
    );
    expect((await ana.runs("/scene start setup:mystery")).followUps.at(-1).text).toContain(
      "/cast exit",
    );
    for (const character of ["Bruna", "Denny"]) await ana.runs("/cast exit", { character });
    plans("Idris Pugh");
    model.writes("It was me, mark2.").calls("update_state", { clues: ["Idris admits mark3"] });
    await ana.says("Idris, mark1?");

    await ana.runs("/cast enter character:Denny");
    plans({ speaker: "Denny Loach", cue: "react to mark2" }, "Narrator");
    await ana.says("Denny, come in.");
    const [denny, narrator] = model.writerRequests.slice(-2);
    expect(speakerOf(denny)).toBe("Denny Loach");
    expect(marksIn(denny.text)).toEqual([]);
    expect(denny.text).toContain("two wars and a gas conversion");
    expect(marksIn(narrator.text)).toEqual(["mark1", "mark2"]);
  });
});
