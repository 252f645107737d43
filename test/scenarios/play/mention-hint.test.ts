import { expect, test } from "vitest";
import { rowsOf } from "../../support/privacy.ts";
import { openTable } from "../../support/table.ts";

const HINT = "-# There is no scene here. `/scene start` opens one, and `/help` has the rest.";
const hintsIn = (channel) => channel.messages.filter(({ content }) => content === HINT);
const mention = ({ guild }) => `<@${guild.bot.id}> hello?`;

test("a burst of mentions gets one hint, and so does each channel and each hour", async () => {
  const table = await openTable();
  const { ana, ben, guild, channel, wait } = table;
  for (const person of [ben, ben, ana]) person.posts(mention(table));
  await wait(59 * 60);
  await ben.says(mention(table));
  expect(hintsIn(channel)).toHaveLength(1);

  const thread = channel.addThread("side");
  ben.say(thread, `<@!${guild.bot.id}>`);
  await wait(60);
  expect(hintsIn(thread)).toHaveLength(1);
  await ben.says(mention(table));
  expect(hintsIn(channel)).toHaveLength(2);
});

test("only a mention that a person typed counts", async () => {
  const table = await openTable();
  const { ana, ben, guild, channel, join, wait } = table;
  const own = channel.post({ member: guild.bot }, { content: "An old notice." });
  ben.posts("Thanks!", { replyTo: own });
  ben.posts(`@everyone <@&${guild.addRole("GM").id}> <@${ana.id}>`);
  join("Robot", { bot: true }).posts(mention(table));
  channel.foreignWebhookPost("Feed", mention(table));
  await wait(5);
  expect(hintsIn(channel)).toEqual([]);
  await ben.says(mention(table));
  expect(hintsIn(channel)).toHaveLength(1);
});

test("a paused scene gets no hint, and one that has ended does", async () => {
  const table = await openTable({ cast: ["Mirel"] });
  const { ana, ben, channel } = table;
  await ana.runs("/scene pause");
  await ben.says(mention(table));
  expect(hintsIn(channel)).toEqual([]);
  await ana.presses((await ana.runs("/scene end")).message, "End the scene");
  await ben.says(mention(table));
  expect(hintsIn(channel)).toHaveLength(1);
});

test("a server that is not allowed gets nothing, and nothing of it is stored", async () => {
  const table = await openTable({ env: { ALLOWED_SERVERS: "100000000000000001" } });
  await table.ben.says(mention(table));
  expect(hintsIn(table.channel)).toEqual([]);
  expect(JSON.stringify(await rowsOf(table))).not.toContain(table.guild.id);
});

test("where the bot cannot post, the hint is kept for when it can", async () => {
  const table = await openTable();
  const { ben, channel } = table;
  channel.denyBot("SendMessages");
  await ben.says(mention(table));
  expect(hintsIn(channel)).toEqual([]);
  channel.allowBot("SendMessages");
  await ben.says(mention(table));
  expect(hintsIn(channel)).toHaveLength(1);
});

test("a mention of the bot's own role counts too", async () => {
  const { ben, guild, channel } = await openTable();
  await ben.says(`<@&${guild.bot.roles[0].id}> hello?`);
  expect(hintsIn(channel)).toHaveLength(1);
});
