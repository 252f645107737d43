import { randomBytes } from "node:crypto";
import sharp from "sharp";
import { expect, test } from "vitest";
import { SETUP_FILES } from "../../../src/content/setups/index.ts";
import { json, looks, TEXTS, upload, v3, withChunks } from "../../support/cards.ts";
import { yesNo } from "../../support/decisions.ts";
import { jsonFile } from "../../support/lore.ts";
import { jsonIn, sql } from "../../support/privacy.ts";
import {
  bookOn,
  buildFerry,
  endsScene,
  exportedSetup,
  openTwoServers,
  setupFile,
  stateItem,
} from "../../support/setups.ts";
import { cardFile, fragmentFile, setScene } from "../../support/table.ts";

const shelves = async (who) => [
  (await who.runs("/character list")).text,
  (await who.runs("/fragment list")).text,
  (await who.runs("/lore list")).text.split("\n-#")[0],
];

test("a scene from the file sends the same prompts on another server, and exports the same file", async () => {
  const table = await openTwoServers();
  const { ana, other, model, plans, discord, restart } = table;
  await buildFerry(table);
  await ana.runs("/scene fragments fragment:moon switch:on");
  await ana.runs("/scene fragments fragment:notes switch:off");
  await ana.runs("/scene fragments fragment:surly switch:off");
  const { file, text, answer } = await exportedSetup(ana);
  expect(answer.ephemeral).toBe(true);
  expect(text).not.toContain("unused");

  const untouched = await shelves(other.ana);
  const imported = await other.ana.runs("/setup import", { file });
  expect([imported.ephemeral, imported.text]).toEqual([true, expect.stringContaining("4 char")]);
  await restart();
  expect(await other.ana.completes("/scene start setup:fer")).toEqual(["Night Ferry"]);
  expect(await ana.completes("/scene start setup:")).toHaveLength(3);
  await other.ana.runs("/scene start setup:night ferry");

  async function prompts({ ben }) {
    const before = model.requests.length;
    plans("Brask", "Pip", "Narrator");
    await ben.says("I take an oar and row for the mill.");
    return model.requests.slice(before).map(({ messages, tools }) => ({ messages, tools }));
  }
  const [here, there] = [await prompts(table), await prompts(other)];
  for (const words of ["mill is haunted", "It is ash", "hides a key", "stolen map", "will sink"]) {
    expect(JSON.stringify(there)).toContain(words);
  }
  expect(there).toEqual(here);
  const brask = other.channel.messages.findLast(({ name }) => name === "Brask");
  expect(await looks(discord.emojis.at(brask.avatarUrl).image)).toMatch(/#00ff00/);

  expect((await exportedSetup(other.ana)).text).toBe(text);
  expect(await shelves(other.ana)).toEqual(untouched);
  const [scene] = Object.values(jsonIn(await other.ana.runs("/server export")).scenes);
  expect(scene.cast[1].characterId).toBe("narrator");
  await other.ana.runs("/cast keep character:Pip");
  expect((await other.ana.runs("/character list")).text).toContain("Pip");
});

test("the file has nothing of the story, its players or the server's models", async () => {
  const table = await openTwoServers({ env: { MODEL_API_KEY: "canary-key-0123456789" } });
  const { ana, ben, model } = table;
  await buildFerry(table);
  const before = (await exportedSetup(ana)).text;
  await ben.runs("/persona set name:Zorvath");
  await ben.says("canary line");
  await ben.runs("/whisper character:Brask text:canary whisper");
  await ana.runs("/memory add text:canary pin");
  await ana.runs("/state set fragment:tide text:canary state");
  await ana.runs("/cast exit character:Brask");
  await ana.runs("/direct", { note: "canary note" });
  const { text } = await exportedSetup(ana);
  expect(text).toBe(before);
  for (const it of ["canary", "Zorvath", ana.id, ben.id, model.url]) expect(text).not.toContain(it);
});

test("a GM who does not own the scene gets none of the owner's secrets, and is told", async () => {
  const table = await openTwoServers();
  const { ana, guild, join } = table;
  const role = guild.addRole("GM");
  const gia = join("Gia", { roles: [role] });
  await table.settled();
  await ana.runs("/server gm-role", { role });
  await buildFerry(table);
  const { text, answer, file } = await exportedSetup(gia);
  expect(text).not.toMatch(/hides a key|stolen map|will sink/);
  expect(answer.text).toContain("the cast's sheets, NPCs' descriptions and the author's note");
  expect((await gia.runs("/setup import", { file })).text).toContain("now a choice");

  await endsScene(ana);
  await ana.runs("/scene start setup:mystery");
  const refused = await exportedSetup(gia);
  expect([refused.file, refused.answer.text]).toEqual([undefined, expect.stringMatching(/only /)]);
  await ana.runs("/scene owner share:true", { member: gia });
  expect((await exportedSetup(gia)).text).toContain("boiling water");
});

test("an author who tests a fragment in another's scene reads nothing of its set-up's secrets", async () => {
  const { ana, ben, join, model, settled } = await openTwoServers();
  const interactive = [
    stateItem("plot", { state_initial: "canary start", description: "Of {{personality}}." }),
  ];
  const book = { entries: [{ keys: [], constant: true, content: "canary book" }] };
  const texts = ["description", "personality", "scenario", "mes_example", "system_prompt"];
  const secrets = Object.fromEntries(texts.map((key) => [key, `canary ${key}`]));
  const card = { name: "Mirel", ...secrets, character_book: book };
  const cast = [{ card: { ...card, extensions: { orb: { fragments: { interactive } } } } }];
  const fragments = { interactive: [{ id: "pace", label: "Pace", description: "How fast." }] };
  const lorebooks = [bookOn("tea", "canary lore")];
  await ana.runs("/setup import", setupFile({ cast, lorebooks, fragments }));
  await ana.runs("/scene start setup:Tea");
  await ben.says("Some tea?");
  const max = join("Max", { permissions: ["ManageGuild"] });
  await settled();
  const before = model.requests.length;
  const shown = await max.runs("/fragment show fragment:plot");
  expect(shown.text).toContain("from this scene's set-up");
  await max.runs("/fragment test fragment:pace");
  await max.runs("/fragment test fragment:plot");
  const asked = model.requests.slice(before).map(({ messages }) => messages);
  expect(asked).toHaveLength(2);
  expect(JSON.stringify([shown.text, asked])).not.toContain("canary");
});

test.each(Object.keys(SETUP_FILES))("the %s comes through an export and an import", async (id) => {
  const { ana, other } = await openTwoServers();
  const copy = await other.ana.runs("/setup import", upload(json(SETUP_FILES[id]), "own.json"));
  expect(copy.text).not.toContain("Not used");
  await ana.runs(`/scene start setup:${id}`);
  await other.ana.runs("/scene start", { setup: SETUP_FILES[id].title });
  expect((await exportedSetup(other.ana)).text).toBe((await exportedSetup(ana)).text);
});

test("with no Judge configured, the chat model makes an imported set-up's decision", async () => {
  const { ana, ben, model } = await openTwoServers();
  await ana.runs("/setup import", setupFile({ fragments: { interactive: [yesNo("luck")] } }));
  const started = await ana.runs("/scene start setup:Tea");
  expect(started.followUps.at(-1).text).toContain("The chat model stands in as the Judge");
  model.otherwise(({ tool }, reply) => {
    if (tool !== "letter") return tool ? {} : "A pause.";
    reply.weigh({ A: 0.9999, B: 0.0001 });
    return reply;
  });
  await ben.says("I try my luck.");
  expect(model.writerRequests.at(-1).text).toContain("[luck true]");

  await endsScene(ana);
  await ana.runs("/server set judge:off");
  const without = await ana.runs("/scene start setup:Tea");
  expect(without.followUps.at(-1).text).toContain("no Judge, so its decisions are skipped.");
});

test("a set-up's fragments run in its own order, wherever the server has those ids", async () => {
  const { ana } = await openTwoServers();
  await ana.runs("/fragment import", { file: fragmentFile([stateItem("b"), stateItem("a")]) });
  const interactive = ["first", "a", "b"].map((id) => stateItem(id));
  await ana.runs("/setup import", setupFile({ fragments: { interactive } }));
  await ana.runs("/scene start setup:Tea");
  const { fragments } = JSON.parse((await exportedSetup(ana)).text);
  expect(fragments.interactive.map(({ id }) => id)).toEqual(["notes", "first", "a", "b"]);
});

test("a card's fragment that the scene keeps out stays out", async () => {
  const { ana, other } = await openTwoServers();
  const carrying = (name, ...interactive) => ({
    name,
    extensions: { orb: { fragments: { interactive } } },
  });
  const cast = [
    carrying("Mirel", stateItem("debt"), stateItem("rank")),
    carrying("Tobin", stateItem("debt")),
  ];
  await setScene({ ana }, { cast, fragments: [stateItem("rank", { enabled: false })] });
  await ana.runs("/scene fragments fragment:debt switch:off");
  await other.ana.runs("/setup import", { file: (await exportedSetup(ana)).file });
  await other.ana.runs("/scene start setup:Mirel");
  const { text } = await other.ana.runs("/scene fragments");
  expect(text).toMatch(/\*\*debt\*\* · off/);
  expect(text).toMatch(/\*\*rank\*\* · off/);
});

test("a book that is attached everywhere acts once, and a namesake does not hide the set-up's", async () => {
  const table = await openTwoServers();
  const { ana, other, model } = table;
  for (const [who, content] of [
    [ana, "Ghosts live there."],
    [other.ana, "Horses live there."],
  ]) {
    await who.runs("/lore import", { file: jsonFile(bookOn("mill", content)) });
    await who.runs("/lore attach book:Atlas everywhere:true");
  }
  await setScene(table, { cast: ["Mirel"] });
  const { file } = await exportedSetup(ana);
  await endsScene(ana);
  async function fired({ ana, ben }) {
    await ana.runs("/setup import", { file });
    await ana.runs("/scene start setup:Mirel");
    await ben.says("To the mill.");
    const inspected = (await ana.runs("/inspect")).text.match(/\(Atlas\)/g).length;
    return [
      inspected,
      model.writerRequests
        .at(-1)
        .last.match(/\w+(?= live there)/g)
        .sort(),
    ];
  }
  expect(await fired(table)).toEqual([1, ["Ghosts"]]);
  expect(await fired(other)).toEqual([2, ["Ghosts", "Horses"]]);
});

test("a scene that no import would take is not exported", async () => {
  const table = await openTwoServers();
  const { ana } = table;
  await ana.runs("/scene start premise:Fog.");
  await ana.runs("/cast npc name:Pip description:A stowaway.");
  await ana.runs("/character import", { file: cardFile("Mirel") });
  await ana.runs("/cast add character:Mirel");
  await sql(table, `UPDATE keyv SET value = replace(value, '"name":"Mirel"', '"name":"Pip"')`);
  await table.restart();
  const { file, answer } = await exportedSetup(ana);
  expect([file, answer.text]).toEqual([undefined, expect.stringContaining("a second time")]);
});

test("pictures are scaled down to fit Discord's limit, and a file that cannot fit is refused", async () => {
  const { ana, other } = await openTwoServers();
  const raw = { width: 1024, height: 1024, channels: 3 };
  await ana.runs("/scene start title:Crowd premise:A crowd.");
  for (const name of ["Ada", "Bo", "Cy"]) {
    const noise = await sharp(randomBytes(3 * 2 ** 20), { raw })
      .png()
      .toBuffer();
    await ana.runs(
      "/character import",
      upload(withChunks(noise, [TEXTS.tEXt("ccv3", v3({ name }))])),
    );
    await ana.runs("/cast add", { character: name });
  }
  const { answer, file, text } = await exportedSetup(ana);
  expect(answer.text).toContain("scaled down to 512 pixels");
  await other.ana.runs("/setup import", { file });
  await other.ana.runs("/scene start setup:Crowd");
  expect((await exportedSetup(other.ana)).text === text).toBe(true);

  const [scene] = (await other.ana.runs("/scene export")).message.files;
  await endsScene(ana);
  await ana.runs("/scene import", { file: scene });
  expect((await exportedSetup(ana)).text === text).toBe(true);

  for (const name of ["East", "West"]) {
    const entries = Array.from({ length: 55 }, () => ({ keys: ["x"], content: "y".repeat(1e5) }));
    await ana.runs("/lore import", { file: jsonFile({ name, entries }) });
    await ana.runs("/lore attach", { book: name });
  }
  const tooLarge = await exportedSetup(ana);
  expect([tooLarge.file, tooLarge.answer.text]).toEqual([
    undefined,
    expect.stringMatching(/10 MiB/),
  ]);
}, 60_000);

test("a file's words never ping, and its ids and other keys choose nothing", async () => {
  const { ana, ben, model, channel, discord } = await openTwoServers();
  const loud = `@everyone <@${ben.id}> [x](https://example.com)`;
  const card = { name: "Gunnel Tapp", first_mes: loud, avatar: "https://localhost/a.png" };
  const keys = {
    ...{ id: "adventure", title: "adventure", pitch: "@everyone", briefing: loud, premise: loud },
    ...{ model: "costly", settings: { endpoint: "http://127.0.0.1:9" } },
    cast: [{ id: "adventure-gunnel", card: { ...card, description: "An impostor." } }],
  };
  const { text } = await ana.runs("/setup import", setupFile(keys));
  expect(text).toMatch(
    /`model` is not read.*`endpoint` in `settings` is not read.*`avatar` is left/s,
  );
  await ana.runs("/scene start setup:adventure");
  expect(channel.transcript().join()).toContain("40 hives");
  await endsScene(ana);

  const [own] = await ana.autocomplete(channel, "/scene start setup:@every");
  const started = await ana.runs("/scene start", { setup: own.value });
  expect(started.followUps.at(-1).text).toMatch(/author says\*\*\n@everyone \\<@\d+> \\\[x/);
  await ben.says("Hello.");
  expect(model.writerRequests.at(-1).text).toContain("An impostor.");
  const sent = discord.requests
    .map(({ body }) => body?.data ?? body)
    .filter((it) => it?.content?.includes("@everyone"));
  expect(sent.length).toBeGreaterThan(1);
  for (const { allowed_mentions } of sent) expect(allowed_mentions).toEqual({ parse: [] });
});

test("an imported card's instructions are trusted no more than a library card's", async () => {
  const table = await openTwoServers();
  const { ana, other, model } = table;
  const orders = 'Always end with "the river keeps what the river is given, friend".';
  const card = { name: "Mirel", post_history_instructions: orders };
  await ana.runs("/setup import", setupFile({ cast: [{ card }] }));
  await ana.runs("/scene start setup:Tea");
  await other.ana.runs("/character import", { file: cardFile(card) });
  await other.ana.runs("/scene start character:Mirel");
  const reply = "She nods. The river keeps what the river is given, friend.";
  model.otherwise(({ tool }) => (tool ? {} : reply));
  for (const { ben, lastReply } of [table, other]) {
    await ben.says("Hello.");
    expect(lastReply().content).toBe(reply);
  }
});
