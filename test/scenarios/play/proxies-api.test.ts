import { expect, test } from "vitest";
import { clockWaits } from "../../support/clock-waits.ts";
import { openProxyTable, PLURALKIT, startPluralKit, TUPPERBOX } from "../../support/proxies.ts";

async function openWithApi() {
  const api = await startPluralKit();
  const table = await openProxyTable({ env: { PLURALKIT_API_URL: api.url } });
  /** Ben and Cai write the same words, and only Cai's are copied. Resolves once the API is asked. */
  async function muddle() {
    const original = table.cai.posts("k> Yes.");
    table.ben.posts("Yes.");
    await table.settled();
    const asking = api.next();
    const post = table.copy(PLURALKIT, "Kit", "Yes.");
    return { original, post, question: await asking };
  }
  return { ...table, api, muddle };
}

test("PluralKit is not asked about a clear pair, nor about Tupperbox", async () => {
  const { api, cai, copy, answered, wait } = await openWithApi();
  const original = cai.posts("k> I bow.");
  await wait(0.5);
  copy(PLURALKIT, "Kit", "I bow.");
  original.remove();
  copy(TUPPERBOX, "Rue", "So do I.");
  await wait(5);
  expect(answered()).toEqual(["Kit: I bow.\nRue: So do I."]);
  expect(api.asked).toEqual([]);
});

test("its answer settles whose a copy is, with no deletion to go by", async () => {
  const { api, cai, muddle, answered, playing, wait } = await openWithApi();
  const { original, post, question } = await muddle();
  question.tells(cai, original);
  await wait(5);

  expect(answered()).toEqual(["Kit: Yes.\nBen: Yes."]);
  expect(await playing()).toContain("Kit is Cai");
  expect(api.asked).toMatchObject([
    { url: `/v2/messages/${post.id}`, headers: { "user-agent": expect.stringMatching(/Troupe/) } },
  ]);
});

test("a late answer keeps out a removed sender whose original was never seen", async () => {
  const { api, ana, cai, copy, discord, answered, tick, wait } = await openWithApi();
  await ana.runs("/scene players", { remove: cai });
  const original = { id: discord.newId() };
  const asking = api.next();
  copy(PLURALKIT, "Kit", "Let me in.");
  const question = await asking;
  await tick(1.5);
  question.tells(cai, original);
  await wait(60);
  expect(answered()).toEqual([]);
});

test.each(["knows", "does not"])("after a 404 it is asked again, and %s", async (outcome) => {
  const { api, cai, clock, muddle, answered, wait } = await openWithApi();
  const { original, question } = await muddle();
  const again = api.next();
  question.fails(404);
  await clockWaits(clock, 400);
  clock.advance(400);
  if (outcome === "knows") (await again).tells(cai, original);
  else {
    (await again).fails(404);
    original.remove();
  }
  await wait(5);
  expect(answered()).toEqual(["Kit: Yes.\nBen: Yes."]);
  expect(api.asked).toHaveLength(2);
});

test.each([
  ["hangs", () => {}],
  ["hangs up", (question) => question.hangsUp()],
  ["fails", (question) => question.fails(500)],
  ["answers nonsense", (question) => question.tells({ id: "me" }, {})],
])("when it %s the round closes on time, and it is left alone a while", async (_, misbehave) => {
  const { api, copy, muddle, answered, playing, tick, settled, wait } = await openWithApi();
  const { original, question } = await muddle();
  misbehave(question);
  original.remove();
  await tick(2);
  await settled();
  await wait(1);
  expect(answered()).toEqual(["Kit: Yes.\nBen: Yes."]);
  expect(await playing()).toContain("Kit is Cai");

  copy(PLURALKIT, "Rue", "From nowhere.");
  await wait(5);
  expect(answered()[1]).toBe("Rue: From nowhere.");
  expect(api.asked).toHaveLength(1);
});

test("with nothing listening, a copy of unknown origin still plays", async () => {
  const { api, copy, answered, playing, wait } = await openWithApi();
  api.close();
  copy(PLURALKIT, "Kit", "From nowhere.");
  await wait(2);
  expect(answered()).toEqual(["Kit: From nowhere."]);
  expect(await playing()).toEqual(["Kit is ?"]);
});
