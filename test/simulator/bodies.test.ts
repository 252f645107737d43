import { describe, expect, test } from "vitest";
import { button, long, many, openBot, openServer, option, options, QUIET, row } from "./harness.ts";

const embed = (fields) => ({ embeds: [fields] });
const inRow = (...components) => ({ components: [row(...components)] });
const select = (more) => ({ type: 3, custom_id: "s", options: options("A"), ...more });
const display = (content) => ({ type: 10, content });
const V2 = 1 << 15;

async function openWebhook() {
  const server = await openServer();
  const { raw, channel } = server;
  const { body } = await raw("POST", `/channels/${channel.id}/webhooks`, { name: "Troupe" });
  return { ...server, hook: `/webhooks/${body.id}/${body.token}` };
}

describe("messages", () => {
  test.each([
    ["2001 characters", { content: long(2001) }, /content: Must be 2000/],
    ["half an emoji", { content: "🎭".slice(0, 1) }, /surrogate/],
    ["only spaces", { content: " \n" }, /50006/],
    ["11 embeds", { embeds: many(11, () => ({ title: "a" })) }, /embeds: Too big/],
    ["an empty embed", embed({ color: 1 }), /Embed is empty/],
    ["a long title", embed({ title: long(257) }), /title/],
    ["a long description", embed({ description: long(4097) }), /description/],
    ["a long footer", embed({ footer: { text: long(2049) } }), /footer/],
    ["a long author", embed({ author: { name: long(257) } }), /author/],
    ["26 fields", embed({ fields: many(26, () => ({ name: "a", value: "a" })) }), /fields/],
    ["a long field", embed({ fields: [{ name: "a", value: long(1025) }] }), /fields.0.value/],
    ["an empty field", embed({ fields: [{ name: "a", value: "" }] }), /fields.0.value/],
    ["a data: image", embed({ image: { url: "data:image/png;base64,AA" } }), /image.url/],
    ["6002 in embeds", { embeds: many(2, () => ({ description: long(3001) })) }, /6000/],
    ["six rows", { components: many(6, (n) => row(button(`b${n}`))) }, /components: Too big/],
    ["six buttons", inRow(...many(6, (n) => button(`b${n}`))), /0.components: Too big/],
    ["an empty row", inRow(), /Too small/],
    ["a repeated id", { components: [row(button("a")), row(button("a"))] }, /duplicated/],
    ["a long id", inRow(button(long(101), { label: "a" })), /custom_id/],
    ["a long label", inRow(button("a", { label: long(81) })), /label/],
    ["a blank button", inRow(button("a", { label: "" })), /label or an emoji/],
    ["a symbol for an emoji", inRow(button("a", { emoji: { name: "↻" } })), /Invalid emoji/],
    ["a link with an id", inRow(button("a", { style: 5 })), /link button/],
    ["a select beside a button", inRow(select(), button("a")), /fills its row/],
    ["26 options", inRow(select({ options: options(...many(26, String)) })), /options/],
    ["equal options", inRow(select({ options: options("A", "A") })), /must differ/],
    ["more picks than options", inRow(select({ max_values: 2 })), /max_values/],
    ["a long placeholder", inRow(select({ placeholder: long(151) })), /placeholder/],
    ["a long nonce", { content: "a", nonce: long(26) }, /nonce/],
    ["the ephemeral flag", { content: "a", flags: 64 }, /flags/],
    ["a layout without its flag", { components: [display("a")] }, /components/],
    ["a layout, which Troupe never sends", { flags: V2, content: "a" }, /flags/],
  ])("%s is refused, posted or edited", async (_, fields, why) => {
    const { raw, hook, channel, broke } = await openWebhook();
    const messages = `/channels/${channel.id}/messages`;
    for (const [post, edit] of [
      [messages, messages],
      [`${hook}?wait=true`, `${hook}/messages`],
    ]) {
      const { id } = (await raw("POST", post, { content: "Fine.", ...QUIET })).body;
      expect((await raw("POST", post, { ...fields, ...QUIET })).status).toBe(400);
      expect((await raw("PATCH", `${edit}/${id}`, { ...fields, ...QUIET })).status).toBe(400);
      broke(why, why);
    }
    expect(channel.transcript()).toEqual(["Troupe: Fine.", "Troupe: Fine."]);
  });

  test("a message at every limit is accepted", async () => {
    const { room, channel } = await openBot();
    await room.send({
      content: long(2000),
      embeds: [{ title: long(256), description: long(4096), footer: { text: long(1648) } }],
      components: many(5, (r) =>
        row(...many(5, (b) => button(`${r}${b}${long(98)}`, { label: long(80) }))),
      ),
      files: many(10, (n) => ({ name: `${n}.txt`, attachment: Buffer.from("a") })),
    });
    expect(channel.messages[0].buttons).toHaveLength(25);
    expect(channel.messages[0].files).toHaveLength(10);
  });

  test.each([
    ["11 files", 11, 1, 50035],
    ["a file over 10 MiB", 1, 10 * 2 ** 20 + 1, 40005],
    ["a request over 25 MiB", 3, 9 * 2 ** 20, 40005],
  ])("%s is refused", async (_, count, size, code) => {
    const { room, broke } = await openBot();
    const files = many(count, (n) => ({ name: `${n}.bin`, attachment: Buffer.alloc(size) }));
    await expect(room.send({ files })).rejects.toMatchObject({ code });
    broke(String(code));
  });

  test("whatever could ping is posted, and is a violation", async () => {
    const { raw, channel, ana, broke } = await openServer();
    const path = `/channels/${channel.id}/messages`;
    const message_reference = { message_id: ana.say(channel, "Hello.").id };
    for (const [allowed_mentions, why] of [
      [undefined, /parse is not/],
      [{ parse: ["users"] }, /parse is not/],
      [{ parse: [], users: [ana.id] }, /it pings/],
      [{ parse: [], replied_user: true }, /reply pings/],
    ]) {
      await raw("POST", path, { content: `<@${ana.id}>`, message_reference, allowed_mentions });
      broke(why);
    }
    await raw("PATCH", `${path}/${channel.messages[1].id}`, { components: [] });
    broke(/PATCH.*parse is not/);
  });
});

describe("webhook posts", () => {
  test.each([
    [{ username: "Sir CLYDE" }, /clyde/],
    [{ username: "Discordia" }, /discord/],
    [{ username: "everyone" }, /everyone/],
    [{ username: "a```b" }, /```/],
    [{ username: long(81) }, /80/],
    [{ username: " " }, /required/],
    [{ message_reference: { message_id: "1" } }, /cannot send this/],
    [{ thread_name: "New" }, /220003/],
    [{ avatar_url: "data:image/png;base64,AA" }, /avatar/],
    [{ avatar_url: "attachment://a.png" }, /avatar/],
    [{ avatar_url: "http://localhost/a.png" }, /avatar/],
    [{ avatar_url: "http://127.0.0.1/a.png" }, /avatar/],
  ])("%j is a violation", async (fields, why) => {
    const { raw, hook, broke } = await openWebhook();
    await raw("POST", hook, { content: "a", ...fields, ...QUIET });
    broke(why);
  });

  test("an unpublished name rule refuses without blame, and names the field", async () => {
    const { discord, raw, hook } = await openWebhook();
    discord.refuseName(/here/i);
    const { body } = await raw("POST", hook, { content: "a", username: "Theresa", ...QUIET });
    expect(body).toMatchObject({ code: 50035, errors: { username: { _errors: [{}] } } });
  });
});

describe("command declarations", () => {
  const slash = (...all) => [option("a", 1, { options: all })];
  const choice = (n) => ({ name: `c${n}`, value: `c${n}` });
  const wordy = (n) => ({ name: long(100), value: `${n}${long(98)}` });

  test.each([
    ["a capital", [option("Scene", 1)], /lowercase/],
    ["a space", [option("a b", 1)], /name/],
    ["a long name", [option(long(33), 1)], /name/],
    ["a long description", [option("a", 1, { description: long(101) })], /description/],
    ["a repeated name", [option("a", 1), option("a", 1)], /must differ/],
    ["101 commands", many(101, (n) => option(`c${n}`, 1)), /100 slash/],
    ["16 message commands", many(16, (n) => ({ name: `C ${n}`, type: 3 })), /15 message/],
    ["a described menu", [option("Inspect", 3)], /no description/],
    ["26 options", slash(...many(26, (n) => option(`o${n}`, 3))), /options: Too big/],
    ["a late required option", slash(option("a", 3), option("b", 3, { required: true })), /before/],
    ["options beside subcommands", slash(option("a", 1), option("b", 3)), /beside/],
    ["nested subcommands", slash(option("a", 1, { options: [option("b", 1)] })), /type/],
    ["26 choices", slash(option("a", 3, { choices: many(26, choice) })), /choices/],
    ["a text choice for a number", slash(option("a", 4, { choices: [choice(1)] })), /suit/],
    [
      "choices with autocomplete",
      slash(option("a", 3, { autocomplete: true, choices: [choice(1)] })),
      /excludes/,
    ],
    [
      "over 8000 characters",
      slash(...many(2, (n) => option(`o${n}`, 3, { choices: many(25, wordy) }))),
      /8000/,
    ],
  ])("%s is refused", async (_, commands, why) => {
    const { discord, raw, broke } = await openServer();
    const { body } = await raw("PUT", `/applications/${discord.applicationId}/commands`, commands);
    expect(body.code).toBe(50035);
    expect(discord.commands).toEqual([]);
    broke(why);
  });
});
