import { expect, test } from "vitest";
import { addServer, cardFile, openTable } from "../../support/table.ts";

test("a character is written, read, renamed, played and deleted", async () => {
  const { ana, model, story } = await openTable();
  const form = await ana.runs("/character create");
  const card = await form.submit({ Name: "Pim", Description: "A goose.", Greeting: "Honk." });
  expect(card.text).toContain("A goose.");

  await (await ana.picks(card.message, "Edit a field", "Name")).submit({ Name: "Sir Pim" });
  await ana.runs("/scene start character:sir pim");
  expect(story()).toEqual(["Sir Pim: Honk."]);
  expect((await ana.runs("/character list")).text).toContain("Sir Pim");

  await ana.presses((await ana.runs("/character delete character:Sir Pim")).message, "Delete");
  await ana.says("Pim?");
  expect(model.requests).toEqual([]);
  expect((await ana.runs("/cast list")).text).toContain("/cast add");
  expect((await ana.runs("/character show character:Sir Pim")).text).toContain("no character");
});

test("a refused form says why, and keeps what was typed", async () => {
  const { ana } = await openTable();
  const form = await ana.runs("/character create");
  const refusal = await form.submit({ Name: "hesper quill", Description: "Hours of work." });
  expect(refusal.text).toMatch(/^Name: .*already has/);

  const again = await ana.presses(refusal.message, "Edit and try again");
  const card = await again.submit({ Name: "Vesper" });
  expect(card.text).toMatch(/Vesper.*Hours of work/s);
});

test("a field too long for a form is shown whole, survives being opened, and can be uploaded", async () => {
  const description = Array.from({ length: 600 }, (_, n) => `Fact ${n} is true.`).join(" ");
  const { ana, model } = await openTable({ cast: [{ name: "Mirel", description }] });
  const { message } = await ana.runs("/character edit character:Mirel");

  await (await ana.picks(message, "Edit a field", "Description")).submit({});
  let shown = message.text;
  while (!message.controls.at(-1).disabled) shown += (await ana.presses(message, "Next")).text;
  expect(shown.match(/Fact \d+/g)).toHaveLength(600);

  const file = { name: "mirel.txt", data: Buffer.from(`${description} The end.`) };
  await (await ana.picks(message, "Edit a field", "Description")).submit({
    "Or upload a text file": file,
  });
  model.writes("Hm.");
  await ana.says("Hi.");
  expect(model.requests[0].system).toContain(`${description} The end.`);
});

test.each([
  ["http://example.com/a.png", undefined],
  ["https://localhost/a.png", undefined],
  ["https://192.168.1.4/a.png", undefined],
  ["https://example.com/a.png?v=2", "https://example.com/a.png?v=2"],
  [
    "https://cdn.discordapp.com/attachments/1/2/a.png?ex=1&hm=2",
    "https://cdn.discordapp.com/attachments/1/2/a.png",
  ],
])("the avatar link %s is kept as %s", async (typed, kept) => {
  const { ana } = await openTable();
  const { message } = await ana.runs("/character edit character:Hesper Quill");
  const answer = await (await ana.picks(message, "Edit a field", "Avatar link")).submit({
    "Avatar link": typed,
  });
  expect(answer.text).toContain(kept ? "saved" : "public https://");
  expect(message.embeds[0].thumbnail?.url).toBe(kept);
});

test("a file that is no card is refused with the cause, and adds nothing", async () => {
  const { ana } = await openTable();
  const answer = await ana.runs("/character import", {
    file: { name: "card.json", data: Buffer.from('{"name": "Pim",\n"description": ') },
  });
  expect(answer.text).toMatch(/JSON/);
  expect(await ana.completes("/character show character:Pim")).toEqual([]);
});

test("thirty characters with long names still list and autocomplete", async () => {
  const { ana } = await openTable();
  for (let n = 10; n < 40; n++) {
    await ana.runs("/character import", { file: cardFile(`${"Guard*".repeat(12)} ${n}`) });
  }
  expect(await ana.completes("/character show character:guard")).toHaveLength(25);
  expect(await ana.completes("/character show character:39")).toHaveLength(1);
  expect((await ana.runs("/character list")).text).toContain("Page 1 of 2");
});

test("a server sees only its own characters and scenes", async () => {
  const { house, ana, settled } = await openTable({ cast: ["Mirel"] });
  const other = addServer(house);
  await settled();
  const list = await other.ana.runs("/character list");
  expect(list.text).not.toContain("Mirel");

  const endHere = (await ana.runs("/scene end")).message.controls[0].custom_id;
  expect((await other.ana.pressesId(list.message, endHere)).text).toContain(
    "no scene on this server",
  );
});

test("a persona follows the channel it was set in", async () => {
  const { ana, guild, model } = await openTable({ cast: ["Mirel"] });
  model.otherwise(() => "Hm.");
  expect((await ana.runs("/persona set name:MIREL")).text).toContain("in this scene's cast");

  await ana.runs("/persona set name:Ash description:A smuggler.");
  await ana.run(guild.addChannel("other"), "/persona set name:Cinder");
  await ana.says("One.");
  expect((await ana.runs("/persona show")).text).toMatch(/Ash.*A smuggler/s);

  await ana.runs("/persona clear");
  await ana.says("Two.");
  expect(model.requests[1].text).toMatch(/Ash: One\..*Ana: Two\./s);
  expect(model.requests[1].text).not.toContain("smuggler");
});

test("the GM role may start scenes and author, and other members may not", async () => {
  const { ana, ben, guild, join, settled } = await openTable();
  const role = guild.addRole("GM");
  const gia = join("Gia", { roles: [role] });
  await settled();
  expect((await gia.runs("/scene start")).text).toContain("takes Manage Channels");

  await ana.runs("/server gm-role", { role });
  expect((await ben.runs("/scene start")).text).toContain("takes Manage Channels");
  expect(await ben.completes("/character show character:Hes")).toEqual([]);
  expect(await gia.completes("/character show character:Hes")).toEqual(["Hesper Quill"]);
  expect((await gia.runs("/server show")).text).toContain("takes Manage Server");
  expect((await gia.runs("/scene start")).ephemeral).toBe(false);
});

test("a scene is handed over or taken over in public, and a former owner's buttons die", async () => {
  const { ana, ben, channel } = await openTable({ cast: ["Mirel"] });
  const question = await ana.runs("/scene end");
  expect((await ben.runs("/scene owner")).text).toContain("Only the scene's owner");
  expect((await ben.runs("/cast mute character:Mirel")).text).toContain("Only the scene's owner");

  await ana.runs("/scene owner", { member: ben });
  expect(channel.messages.at(-1).text).toContain(`handed this scene to <@${ben.id}>`);
  expect((await ana.presses(question.message, "End the scene")).text).toContain(
    "Only the scene's owner",
  );

  await ana.runs("/scene owner");
  expect(channel.messages.at(-1).text).toContain("took this scene over");
});

test("/scene set changes only what is given, and with nothing edits the premise", async () => {
  const { ana, ben } = await openTable({ cast: ["Mirel"], set: "wait:7" });
  await ana.runs("/scene set replies:rotate");
  await (await ana.runs("/scene set")).submit({ Premise: "A long night." });

  const { text, ephemeral } = await ben.runs("/scene show");
  expect(text).toMatch(/^Mirel.*A long night.*replies: rotate.*max-replies: 3.*wait: 7/s);
  expect(ephemeral).toBe(true);
});

test("the cast is joined and left in public", async () => {
  const { ana, channel } = await openTable({ cast: ["Mirel", "Pim"] });
  expect((await ana.runs("/cast add character:Pim")).text).toContain("already in this scene");
  await ana.runs("/cast remove character:Mirel");

  expect(channel.transcript().slice(-2)).toEqual([
    "Troupe: -# **Pim** joins the scene.",
    "Troupe: -# **Mirel** leaves the scene.",
  ]);
  expect(await ana.completes("/cast speak character:i")).toEqual(["Pim"]);
});

test("slow work is deferred in time, and its answer fills the placeholder", async () => {
  const { ana, channel, discord, clock } = await openTable();
  const download = discord.holdNext({ method: "GET", path: /attachments/ });
  const running = ana.run(channel, "/character import", { file: cardFile("Pim") });
  await download.arrived;
  clock.advance(1500);
  const answer = await running;
  expect(answer.kind).toBe("deferReply");

  download.release();
  expect((await answer.done()).text).toContain("is ready");
});

test("commands are offered only in servers that have invited the bot", async () => {
  const { discord } = await openTable();
  const places = discord.commands.map((it) => `${it.contexts} ${it.integration_types}`);
  expect([...new Set(places)]).toEqual(["0 0"]);
});

test("suggestions that reach Discord too late are no fault", async () => {
  const { ana, discord, settled, logs } = await openTable();
  discord.failNext({ path: /callback$/, status: 404, code: 10062, applied: true });
  await ana.completes("/character show character:M");
  await settled();
  expect(discord.requests.at(-1).status).toBe(404);
  expect(logs.filter(({ err }) => err)).toEqual([]);
});
