import { expect, test } from "vitest";
import { ASK, openCampaign } from "../../support/campaign-recall.ts";
import { draftIn, editing, expectToExtend, PATCH } from "../../support/editing.ts";
import { rowsOf } from "../../support/privacy.ts";
import { fragmentFile } from "../../support/table.ts";

const LINE = "I buried the locket beside the zircon.";
const REPLY = "Then the locket lies under my quince.";

/** In the Tavern's last exchange, Ben said `LINE` and Mirel `REPLY`. Road is the campaign's other scene. */
async function openRoad(options) {
  const table = await openCampaign(options);
  const tavern = await table.start("Tavern");
  await tavern.round("Hello.");
  table.model.writes(REPLY);
  await tavern.round(LINE, table.ben);
  const posts = { line: tavern.lastPost(), reply: tavern.lastReply() };
  return { ...table, ...posts, tavern, road: await table.start("Road") };
}

const editsOfDraft = ({ requests }) =>
  requests.filter((it) => it.tool === PATCH && draftIn(it) === "Who knows?");

const WHOLE_SCENE = /zircon|quince|Tavern|Ben/;

/** Each acts without waiting for the bot to be idle, and resolves once the bot has taken it in. */
const REMOVALS = [
  ["leaving the campaign", WHOLE_SCENE, (it) => it.ana.run(it.tavern.channel, "/campaign leave")],
  [
    "deleting the scene",
    WHOLE_SCENE,
    async ({ ana, tavern }) => {
      const { message } = await ana.run(tavern.channel, "/scene delete");
      return ana.press(message, "Delete for good");
    },
  ],
  [
    "the channel turning private",
    WHOLE_SCENE,
    ({ tavern, guild }) => {
      tavern.channel.allowBot("ViewChannel");
      tavern.channel.deny(guild.everyone, "ViewChannel");
    },
  ],
  ["an edit", /zircon/, ({ ben, line }) => ben.edit(line, "I buried the locket.")],
  ["a deletion", /zircon|Ben/, ({ ben, line }) => ben.delete(line)],
  ["the X-card", /quince/, ({ ana, reply }) => ana.runOnMessage(reply, "X-card")],
  ["an undo", /quince/, ({ ana, tavern }) => ana.run(tavern.channel, "/reply undo")],
  ["a new take", /quince/, ({ ana, tavern }) => ana.run(tavern.channel, "/reply regenerate")],
  [
    "erasing the player",
    /zircon|Ben/,
    async ({ ben, tavern }) => {
      const { message } = await ben.run(tavern.channel, "/privacy");
      return ben.press((await ben.press(message, "Erase my data")).message, "Erase for good");
    },
  ],
];

test.each(REMOVALS)("%s reaches recall, search and the Inspector", async (_, gone, remove) => {
  const table = await openRoad();
  const { road } = table;
  const [request] = await road.round(ASK);
  const before = await road.inspected();
  expect(before.prompt).toContain(request.last);
  for (const word of gone.source.split("|")) {
    for (const text of [request.notes, before.recall, await road.search("locket")])
      expect(text).toContain(word);
  }

  await remove(table);
  await table.wait(10);
  const { recall, prompt, note } = await road.inspected();
  expect(note).toContain("another scene is left out");
  const [next] = await road.round(ASK);
  for (const text of [recall, prompt, await road.search("locket"), next.text])
    expect(text).not.toMatch(gone);
});

test.each(REMOVALS)(
  "%s reaches the Editor's call of a running exchange",
  async (_, gone, remove) => {
    const table = await openRoad({ agent: true });
    const { road, ana, model, discord } = table;
    await ana.runs("/fragment import", { file: fragmentFile([editing("tidy")]) });
    const search = async () => (await ana.run(road.channel, "/memory search text:locket")).done();
    const writing = model.streams();
    ana.say(road.channel, ASK);
    await table.settled();
    await table.tick(5);
    await writing.started;
    expect(table.written().at(-1).notes).toMatch(gone);

    await remove(table);
    await expect
      .poll(async () => discord.advance(5000) ?? (await search()).text, { timeout: 20_000 })
      .not.toMatch(gone);
    writing.send("Who knows?");
    writing.end();
    await table.settled();

    const edits = editsOfDraft(model);
    expect(edits).toHaveLength(1);
    expect(edits[0].text).not.toMatch(gone);
    expect(road.lastReply().content).toBe("Who knows?");
  },
);

test("playing on in another scene does not restart an exchange", async () => {
  const table = await openRoad({ agent: true });
  const { road, tavern, ana, model } = table;
  await ana.runs("/fragment import", { file: fragmentFile([editing("tidy")]) });
  const writing = model.streams();
  ana.say(road.channel, ASK);
  await table.settled();
  await table.tick(5);
  await writing.started;
  const request = table.written().at(-1);

  ana.say(tavern.channel, "The locket is gone!");
  await expect
    .poll(() => table.tick(1).then(tavern.lastReply), { timeout: 20_000 })
    .not.toBe(table.reply);
  writing.send("Who knows?");
  writing.end();
  await table.settled();
  expectToExtend(editsOfDraft(model)[0], request);
});

test("nothing of another scene is stored with the one that recalls it, even if the Writer copies it", async () => {
  const table = await openRoad();
  const { tavern, road, model } = table;
  await tavern.runs("/memory add text:The locket is cursed.");
  const { notes } = (await road.round(ASK))[0];
  expect(notes).toContain("cursed");
  model.writes(`I wonder.\n${notes.slice(notes.indexOf("## Other scenes"))}`);
  await road.round(ASK);
  expect(road.lastReply().content).toBe("I wonder.");

  const rows = await rowsOf(table);
  const { key } = rows.find(({ key, value }) => key.includes(":scene/") && value.includes("Road"));
  const own = rows.filter((row) => row.key.includes(key.split("/")[1]));
  expect(own.filter((row) => row.key.includes("trace"))).toHaveLength(2);
  expect(JSON.stringify(own)).not.toMatch(/zircon|quince|Tavern|Ben|cursed/);
});

test("a chapter that is made from deleted words is not recalled elsewhere", async () => {
  const table = await openRoad({ agent: true });
  const { tavern, road, ben, line, model } = table;
  await tavern.timePasses();
  expect(await road.told("And the chessboard?")).toContain("over a chessboard");
  model.otherwise((request) => (request.tool ? {} : "No."));
  ben.delete(line);
  await table.wait(10);
  expect(await road.told("And the chessboard?")).not.toContain("over a chessboard");
});
