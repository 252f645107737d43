import { expect, test } from "vitest";
import { long, many, openServer, QUIET } from "./harness.ts";

const png = (size = 8) => `data:image/png;base64,${btoa("\x89PNG".padEnd(size))}`;

async function openEmojis() {
  const server = await openServer();
  const path = `/applications/${server.discord.applicationId}/emojis`;
  const create = (body) => server.raw("POST", path, { name: "brask", image: png(), ...body });
  return { ...server, path, create };
}

test.each([
  [{ name: "b" }, /name/],
  [{ name: long(33) }, /name/],
  [{ name: "a-b" }, /name/],
  [{ image: png(256 * 1024 + 1) }, /256 KiB/],
  [{ image: "data:image/png;base64,AAAA" }, /Invalid image/],
])("refuses bad emoji %#", async (body, blame) => {
  const { create, broke } = await openEmojis();
  expect((await create(body)).status).toBe(400);
  broke(blame);
});

test("an application has 2,000 emoji, each under its own name", async () => {
  const { discord, create, raw, path } = await openEmojis();
  many(1999, (n) => discord.emojis.add(`e${n}`));
  expect((await create({ name: "e0" })).body.code).toBe(50035);
  expect((await create({ image: png(256 * 1024) })).status).toBe(201);
  expect((await create({ name: "more" })).body.code).toBe(30008);
  expect((await raw("GET", path)).body.items).toHaveLength(2000);
});

test("an emoji is an avatar until it is deleted", async () => {
  const { channel, create, raw, path, broke } = await openEmojis();
  const { id } = (await create()).body;
  const hook = (await raw("POST", `/channels/${channel.id}/webhooks`, { name: "Troupe" })).body;
  const body = {
    ...QUIET,
    content: "a",
    avatar_url: `https://cdn.discordapp.com/emojis/${id}.png`,
  };
  await raw("POST", `/webhooks/${hook.id}/${hook.token}`, body);
  broke();

  await raw("DELETE", `${path}/${id}`);
  await raw("POST", `/webhooks/${hook.id}/${hook.token}`, body);
  broke(/emoji that the bot deleted/);
});
