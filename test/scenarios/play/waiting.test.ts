import { expect, onTestFinished, test, vi } from "vitest";
import { DiscordChannelSync } from "../../../src/bot/posting/channel-sync.ts";
import { openTable } from "../../support/table.ts";

const SLOW = "-# The model is still working on it.";
const STATE = { id: "mood", field_type: "state", description: "How things stand." };

/** Ben writes, and the round closes. `explain` gives the channel sync a reason, as a model's client does. */
async function open(options) {
  const typing = vi.spyOn(DiscordChannelSync.prototype, "showTyping");
  onTestFinished(() => typing.mockRestore());
  const table = await openTable({ cast: ["Mirel"], ...options });
  const { ben, channel, discord, tick } = table;
  const channelSync = () => typing.mock.contexts.at(-1);
  const scene = () => typing.mock.lastCall[0];
  const synced = async () => {
    await channelSync().sync(scene().id);
    await discord.delivered();
  };
  return {
    ...table,
    signs: () => channel.messages.filter(({ content }) => content.startsWith("-# The model")),
    async begin(held) {
      ben.posts("Well?");
      await table.settled();
      await tick(3);
      await held.started;
    },
    async pass(seconds) {
      await tick(seconds);
      await synced();
    },
    async explain(reason) {
      channelSync().explainWait(scene(), reason);
      await synced();
    },
  };
}

const contents = (posts) => posts.map(({ content }) => content);

test("a slow model gets a sign after thirty seconds, which its first words take down", async () => {
  const { model, discord, tick, begin, pass, signs, lastReply, settled } = await open();
  const held = model.streams();
  await begin(held);
  await pass(29);
  expect(signs()).toEqual([]);
  await tick(1);
  await discord.until(() => signs().length > 0);
  expect(contents(signs())).toEqual([SLOW]);
  expect(signs()[0].controls.map(({ label }) => label)).toEqual(["Stop"]);

  await held.send("At last, the door opens and she ");
  await discord.until(() => signs().length === 0);
  expect(lastReply().content).toContain("At last");
  await pass(40);
  expect(signs()).toEqual([]);
  await held.end();
  await settled();
});

test.each([
  ["queued", "other scenes"],
  ["loading", "still loading"],
  ["busy", "server is busy"],
])("%s is told after five seconds, and the one sign follows the reason", async (reason, words) => {
  const { model, begin, pass, explain, signs, settled } = await open();
  const held = model.streams();
  await begin(held);
  await explain(reason);
  await pass(4);
  expect(signs()).toEqual([]);
  await pass(1);
  const [{ id, content }] = signs();
  expect(content).toContain(words);

  await explain("slow");
  expect(signs()).toMatchObject([{ id, content: SLOW, controls: [{ label: "Stop" }] }]);
  await held.send("Here.");
  await held.end();
  await settled();
  expect(signs()).toEqual([]);
});

test("the sign's Stop cancels the Director, and the sign goes", async () => {
  const { ana, model, begin, pass, signs } = await open({ cast: ["Mirel", "Oren"] });
  const held = model.holds("direct_scene");
  await begin(held);
  await pass(30);
  await ana.presses(signs()[0], "Stop");
  await held.cancelled;
  expect(signs()).toEqual([]);
  expect(model.writerRequests).toEqual([]);
});

test("a failure's notice takes the sign's place", async () => {
  const { model, channel, begin, pass, signs, settled } = await open();
  const started = new Promise((resolve) => model.raw(resolve));
  await begin({ started });
  await pass(30);
  const [{ id }] = signs();
  (await started).writeHead(401).end("{}");
  await settled();
  expect(channel.messages.map((post) => post.id)).not.toContain(id);
  expect(channel.messages.at(-1).controls).toMatchObject([{ label: "Retry" }]);
});

test("each speaker's wait has its own sign, and the update after them has none", async () => {
  const { model, plans, begin, pass, explain, signs, story, settled } = await open({
    cast: ["Mirel", "Oren"],
    set: "stream:final",
    fragments: [STATE],
  });
  plans("Mirel", "Oren");
  const speakers = [model.streams(), model.streams()];
  const update = model.holds("update_state");
  await begin(speakers[0]);
  for (const held of speakers) {
    await held.started;
    await pass(29);
    expect(signs()).toEqual([]);
    await pass(1);
    expect(contents(signs())).toEqual([SLOW]);
    await held.send("Here.");
    await held.end();
  }
  await update.started;
  await explain("busy");
  await pass(60);
  expect(signs()).toEqual([]);
  expect(story().slice(-2)).toEqual(["Mirel: Here.", "Oren: Here."]);
  await update.answer({});
  await settled();
});

test("a sign that a crash left up is taken down at the restart, before any words", async () => {
  const { house, model, discord, begin, pass, signs, settled } = await open();
  await begin(model.streams());
  await pass(30);
  // A shutdown would take the sign down itself. A crash does not get that far.
  const dropDraft = vi.spyOn(DiscordChannelSync.prototype, "dropDraft").mockResolvedValue();
  await house.troupe.stop();
  dropDraft.mockRestore();
  expect(signs()).toHaveLength(1);

  const held = model.streams();
  await house.start();
  await held.started;
  await discord.until(() => signs().length === 0);
  await held.send("Back again.");
  await held.end();
  await settled();
  expect(signs()).toEqual([]);
});

test("a restart that has only the update left to do puts up no sign", async () => {
  const { house, model, discord, begin, pass, signs, settled } = await open({ fragments: [STATE] });
  model.writes("Here.");
  await begin(model.holds("update_state"));
  await house.troupe.stop();
  discord.advance(10_000);

  const update = model.holds("update_state");
  await house.start();
  await update.started;
  await pass(60);
  expect(signs()).toEqual([]);
  await update.answer({});
  await settled();
});
