import { expect, test } from "vitest";
import { openDatabase } from "../../../src/storage/database.ts";
import { figure, looks, pngCard, upload, v3 } from "../../support/cards.ts";
import { openTable } from "../../support/table.ts";

const RED = "128x128 #ff0000";
const BLUE = "128x128 #0000ff";
const WEEK = 7 * 24 * 3600;

/** Brask, whose card shows a red head, is on stage and has not spoken. */
async function withBrask(card = {}) {
  const table = await openTable();
  const { ana, model, discord, lastReply } = table;
  await ana.runs("/character import", upload(await pngCard(v3(card))));
  await ana.runs("/server set agent:false");
  await ana.runs("/scene start character:Brask");
  model.otherwise(() => "Aye.");
  /** What the avatar of his next reply shows. */
  const nextAvatar = async () => {
    await ana.says("Hello.");
    expect(lastReply().channel.messages.at(-1)).toMatchObject({ name: "Brask", content: "Aye." });
    const emoji = discord.emojis.at(lastReply().avatarUrl);
    return emoji ? looks(emoji.image) : lastReply().avatarUrl;
  };
  const emojiRequests = () =>
    discord.requests.filter(({ path }) => path.includes("/emojis")).map(({ method }) => method);
  return { ...table, nextAvatar, emojiRequests };
}

test("a card's picture is its avatar, weeks and a restart later too", async () => {
  const { nextAvatar, emojiRequests, discord, lastReply, wait, restart } = await withBrask();
  expect(emojiRequests()).toEqual([]);
  expect([await nextAvatar(), await nextAvatar()]).toEqual([RED, RED]);
  expect(emojiRequests()).toEqual(["GET", "POST"]);
  const { avatarUrl } = lastReply();

  await wait(6 * WEEK);
  await restart();
  expect(await nextAvatar()).toBe(RED);
  expect(lastReply().avatarUrl).toBe(avatarUrl);
  expect(discord.emojis.all).toHaveLength(1);
});

test("when the emoji are full, Troupe's oldest makes room", async () => {
  const { nextAvatar, discord } = await withBrask();
  const hosts = discord.emojis.add("party");
  const [oldest, next] = Array.from({ length: 1999 }, (_, n) => discord.emojis.add(`troupe_${n}`));
  expect(await nextAvatar()).toBe(RED);
  expect([hosts, oldest, next].map(({ deleted }) => deleted)).toEqual([false, true, false]);
});

test("an emoji that another process evicted is made again", async () => {
  const { nextAvatar, discord, wait } = await withBrask();
  await nextAvatar();
  discord.emojis.remove(discord.emojis.all[0]);
  await wait(300);
  expect(await nextAvatar()).toBe(RED);
});

test.each([
  { method: "GET", status: 500 },
  { method: "POST", status: 400, code: 30008 },
  { method: "POST", status: "reset", applied: true },
  { method: "POST", status: 429, retryAfter: 3600 },
])("%j costs the picture for a minute, and not the reply", async (fault) => {
  const avatar = "https://example.com/brask.png";
  const { nextAvatar, discord, wait } = await withBrask({ avatar });
  discord.failNext({ path: /emojis/, ...fault });
  expect([await nextAvatar(), await nextAvatar()]).toEqual([avatar, avatar]);
  await wait(60);
  expect(await nextAvatar()).toBe(RED);
});

test("one reply waits two seconds for a slow emoji, and the next not at all", async () => {
  const { ana, nextAvatar, discord, lastReply, tick, settled } = await withBrask();
  const slow = discord.holdNext({ method: "POST", path: /emojis/ });
  const saying = ana.says("Hello.");
  await slow.arrived;
  await tick(2);
  await saying;
  expect(lastReply()).toMatchObject({ content: "Aye.", avatarUrl: undefined });
  expect(await nextAvatar()).toBeUndefined();

  slow.release();
  await discord.until(() => discord.emojis.all.length > 0);
  await settled();
  expect(await nextAvatar()).toBe(RED);
});

test("a picture is uploaded, gives way to a link, and is removed", async () => {
  const { ana, nextAvatar } = await withBrask();
  const { message } = await ana.runs("/character edit character:Brask");
  const uploads = async (data) =>
    (await ana.presses(message, "Upload a picture")).submit({ Picture: { name: "a.png", data } });

  expect((await uploads(Buffer.from("Brask"))).text).toContain("not a PNG, JPEG");
  expect(await nextAvatar()).toBe(RED);
  await uploads(await figure("#0000ff"));
  expect(await nextAvatar()).toBe(BLUE);

  await ana.presses(message, "Remove the picture");
  await ana.presses(message, "Remove");
  expect(message.files).toEqual([]);
  expect(await nextAvatar()).toBeUndefined();

  await uploads(await figure("#0000ff"));
  const link = "https://example.com/brask.png";
  await (await ana.picks(message, "Edit a field", "Avatar link")).submit({ "Avatar link": link });
  expect(await nextAvatar()).toBe(link);
});

test("a picture leaves the database with the last card that uses it", async () => {
  const { ana, house } = await withBrask();
  const database = await openDatabase(house.env.DATABASE_URL);
  const pictures = async () =>
    (await database.store.query("SELECT key FROM keyv WHERE key LIKE '%portrait/%/full'")).length;
  const imports = async (name, colour) =>
    (await ana.runs("/character import", upload(await pngCard(v3({ name }), colour)))).message;
  const deletes = async (character) =>
    ana.presses((await ana.runs("/character delete", { character })).message, "Delete");

  await imports("Twin");
  expect(await pictures()).toBe(1);
  await deletes("Brask");
  expect(await pictures()).toBe(1);
  await ana.presses(await imports("Twin", "#0000ff"), "Replace");
  expect(await pictures()).toBe(1);
  await deletes("Twin");
  expect(await pictures()).toBe(0);
  await database.disconnect();
});
