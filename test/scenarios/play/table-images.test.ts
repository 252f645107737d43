import sharp from "sharp";
import { expect, test } from "vitest";
import { expectOnePrefix, openCompany } from "../../support/company.ts";
import { editing, PATCH } from "../../support/editing.ts";

const SEEING = { server: "images:true" };

async function picture(name, width = 8) {
  const create = { width, height: 8, channels: 3, background: "red" };
  return { name, data: await sharp({ create }).png().toBuffer() };
}

const imagesIn = ({ body }) =>
  body.messages
    .flatMap(({ content }) => (Array.isArray(content) ? content : []))
    .flatMap(({ image_url }) => image_url?.url ?? []);

const widthOf = async (url) =>
  (await sharp(Buffer.from(url.split(",")[1], "base64")).metadata()).width;

test("by default an image is noted by name, even with no words beside it", async () => {
  const { ben, model, told } = await openCompany();
  await ben.says("", { attachments: [await picture("map.png")] });
  expect(told()).toContain("Ben: (attaches map.png)");
  expect(model.requests.flatMap(imagesIn)).toEqual([]);
});

test("with images on, the Writers of that round see it, scaled down, and the prefix holds", async () => {
  const table = await openCompany(undefined, { ...SEEING, cast: ["Mirel", "Brask"] });
  const { ben, model, plans, round } = table;
  plans("Mirel", "Brask");
  await ben.says("Look.", { attachments: [await picture("map.png", 2000)] });
  await round({ ben: "Onward." });

  expect(model.writerRequests.map((it) => imagesIn(it).length)).toEqual([1, 1, 0]);
  expect(model.requestsFor("direct_scene").flatMap(imagesIn)).toEqual([]);
  expect(await widthOf(imagesIn(model.writerRequests[0])[0])).toBe(768);
  expect(model.writerRequests[2].text).toContain("Ben: Look. (attaches map.png)");
  expectOnePrefix(model.requests);
});

test("a regeneration after a restart sees it again, and the Editor never does", async () => {
  const { ben, model, restart } = await openCompany([editing("trim")], SEEING);
  await ben.says("Look.", { attachments: [await picture("map.png")] });
  await restart();
  await ben.runs("/reply regenerate");
  expect(model.writerRequests.map((it) => imagesIn(it).length)).toEqual([1, 1]);
  expect(model.requestsFor(PATCH).map(imagesIn)).toEqual([[], []]);
});

test("a round's last four go, and other or broken files go by name", async () => {
  const { ben, model, told, skips } = await openCompany(undefined, SEEING);
  const pictures = await Promise.all([1, 2, 3, 4, 5].map((n) => picture(`${n}.png`, n)));
  await ben.says("Look.", { attachments: pictures });
  expect(await Promise.all(imagesIn(model.requests.at(-1)).map(widthOf))).toEqual([2, 3, 4, 5]);
  expect(await skips()).toMatchObject({ Images: "not_sent" });

  const data = Buffer.from("not a picture");
  await ben.says("More.", {
    attachments: ["torn.png", "notes.txt"].map((name) => ({ name, data })),
  });
  expect(imagesIn(model.requests.at(-1))).toEqual([]);
  expect(told()).toContain("More. (attaches torn.png) (attaches notes.txt)");
});

test("a model that refuses images still replies, and the Inspector says so", async () => {
  const { ben, model, lastReply, skips } = await openCompany(undefined, SEEING);
  model.otherwise((request, reply) => {
    if (imagesIn(request).length === 0) return "A map, you say?";
    reply.response.writeHead(400).end('{"error":{"message":"This model does not take images."}}');
    return reply;
  });
  await ben.says("Look.", { attachments: [await picture("map.png")] });
  expect(lastReply().content).toBe("A map, you say?");
  expect(await skips()).toMatchObject({ Images: "not_accepted" });
});

test("mentions, custom emoji and times reach the model as words, in whispers too", async () => {
  const { ben, cy, guild, channel, round, told } = await openCompany();
  const role = guild.addRole("Guards");
  const typed = `<@${cy.id}> <@&${role.id}> <#${channel.id}> <:axe:123456789012345678> <a:fire:123456789012345679> <t:0:R>`;
  const words = "@Cy @Guards #stage :axe: :fire: Thu, 01 Jan 1970 00:00:00 GMT";
  await round({ ben: typed });
  expect(told()).toContain(`Ben: ${words}`);

  await ben.runs("/whisper character:Mirel", { text: `Beware ${typed}` });
  await round({ ben: "Well?" });
  expect(told()).toContain(`Ben: Beware ${words}`);
});

test("a Discord reply quotes a character or a player, but nothing out of character", async () => {
  const { ana, ben, round, told, lastReply, model } = await openCompany();
  const aside = ana.posts("((my address is secret))");
  const line = await ana.says("Who goes there?");
  ben.posts("Me.", { replyTo: line });
  ben.posts("Quite.", { replyTo: lastReply() });
  ben.posts("Noted.", { replyTo: aside });
  await round({});

  expect(told()).toContain(
    [
      'Ben: (replying to Ana, "Who goes there?") Me.',
      'Ben: (replying to Mirel, "Reply 1.") Quite.',
      "Ben: Noted.",
    ].join("\n"),
  );
  expectOnePrefix(model.requests);
});
