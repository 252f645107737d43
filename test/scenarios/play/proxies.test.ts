import { describe, expect, test } from "vitest";
import {
  delayedPost,
  linkTo,
  openProxyTable,
  PLURALKIT,
  TUPPERBOX,
} from "../../support/proxies.ts";

const ORDERS = [
  "original copy deletion",
  "original deletion copy",
  "copy original deletion",
  "copy deletion original",
  "deletion original copy",
  "deletion copy original",
];

describe.each([
  ["PluralKit", PLURALKIT],
  ["Tupperbox", TUPPERBOX],
])("%s", (_, bot) => {
  test("a message counts once, with its sender and reply target, in every order", async () => {
    const table = await openProxyTable();
    const { ana, cai, channel, copy, lastReply, answered, playing, wait } = table;
    await ana.says("Hello.");

    for (const order of ORDERS) {
      const original = delayedPost(channel, cai, `k> ${order}`, lastReply());
      const events = { original: original.arrive, deletion: original.remove };
      for (const event of order.split(" ")) {
        if (event === "copy") copy(bot, "Kit", order);
        else events[event]();
        await wait(0.6);
      }
      await wait(5);
      expect(await playing(), order).toContain("Kit is Cai");
    }
    expect(answered().slice(1)).toEqual(
      ORDERS.map((order) => `Kit: (replying to Mirel, "Mm.") ${order}`),
    );
  });

  test("a reply is read from the copy when the original was missed, and its quote is no story", async () => {
    const { ana, copy, answered, wait } = await openProxyTable();
    const question = await ana.says("Who goes first?");
    copy(bot, "Kit", "I do.", { replyTo: question });
    await wait(5);
    expect(answered()[1]).toBe('Kit: (replying to Ana, "Who goes first?") I do.');
  });

  test("a removed sender stays out under any name, and a closed table keeps the invited", async () => {
    const { ana, ben, cai, channel, copy, proxy, answered, wait } = await openProxyTable();
    await ana.runs("/scene players", { remove: cai });
    proxy(bot, cai, "Kit", "Let me in.");
    const late = delayedPost(channel, cai, "r> Me, then.");
    copy(bot, "Rue", "Me, then.");
    await wait(1.5);
    late.arrive();
    late.remove();
    await wait(60);
    expect(answered()).toEqual([]);

    await ana.runs("/scene players closed:true", { add: cai });
    proxy(bot, ben, "Kit", "I am Kit too.");
    proxy(bot, cai, "Kit", "Thank you.");
    await wait(5);
    expect(answered()).toEqual(["Kit: Thank you."]);
  });
});

test("one message that becomes several posts is one round, however they trickle in", async () => {
  const { cai, copy, answered, playing, wait } = await openProxyTable();
  const original = cai.posts("k> Hello.\nr> Hello.\nk> Hush, Rue.");
  await wait(1);
  copy(TUPPERBOX, "Kit", "Hello.");
  original.remove();
  await wait(1.5);
  copy(TUPPERBOX, "Rue", "Hello.");
  await wait(1.5);
  copy(TUPPERBOX, "Kit", "Hush, Rue.");
  await wait(5);

  expect(answered()).toEqual(["Kit: Hello.\nRue: Hello.\nKit: Hush, Rue."]);
  expect(await playing()).toEqual(["Kit is Cai", "Rue is Cai"]);
});

test("a last post that comes after the answer joins its round", async () => {
  const { cai, copy, history, wait } = await openProxyTable();
  const original = cai.posts("k> One.\nr> Two.");
  copy(TUPPERBOX, "Kit", "One.");
  original.remove();
  await wait(4);
  copy(TUPPERBOX, "Rue", "Two.");
  await wait(5);
  expect(await history()).toEqual(["Kit: One.\nRue: Two.", "Mirel: Mm."]);
});

test("two proxied players who write the same words each keep their own", async () => {
  const { ben, cai, copy, answered, playing, wait } = await openProxyTable();
  const originals = [ben.posts("b> Yes."), cai.posts("k> Yes.")];
  copy(TUPPERBOX, "Bo", "Yes.");
  copy(TUPPERBOX, "Kit", "Yes.");
  await wait(1);
  for (const original of originals) original.remove();
  await wait(5);

  expect(answered()).toEqual(["Bo: Yes.\nKit: Yes."]);
  expect(await playing()).toEqual(["Bo is Ben", "Kit is Cai"]);
});

test("an unproxied player who writes the same words loses nothing, before or after", async () => {
  const { ana, ben, cai, copy, answered, playing, wait } = await openProxyTable();
  ana.posts("Yes.");
  const original = cai.posts("k> Yes.");
  ben.posts("Yes.");
  copy(TUPPERBOX, "Kit", "Yes.");
  await wait(1);
  original.remove();
  await wait(5);

  expect(answered()).toEqual(["Ana: Yes.\nKit: Yes.\nBen: Yes."]);
  expect((await playing()).sort()).toEqual(["Ana is Ana", "Ben is Ben", "Kit is Cai"]);
});

test("a copy that overtakes its original does not take an answered message's place", async () => {
  const { ben, cai, channel, copy, history, wait } = await openProxyTable();
  ben.posts("Run. Now!");
  await wait(2);
  const original = delayedPost(channel, cai, "k> Run.");
  copy(TUPPERBOX, "Kit", "Run.");
  await wait(0.5);
  original.arrive();
  original.remove();
  await wait(5);
  expect(await history()).toEqual(["Ben: Run. Now!", "Mirel: Mm.", "Kit: Run.", "Mirel: Mm."]);
});

test("autoproxy needs no tags, and the same words twice count twice", async () => {
  const { cai, copy, answered, wait } = await openProxyTable();
  for (const _ of [1, 2]) {
    const original = cai.posts("I knock.");
    copy(PLURALKIT, "Kit", "I knock.");
    await wait(1);
    original.remove();
    await wait(3);
  }
  expect(answered()).toEqual(["Kit: I knock.", "Kit: I knock."]);
});

test("an attachment is proxied once, and an aside or a bot's command is no story", async () => {
  const { cai, proxy, answered, wait } = await openProxyTable();
  proxy(PLURALKIT, cai, "Kit", "((back soon))");
  cai.posts("pk;switch Rue");
  cai.posts("tul!list");
  await wait(60);
  proxy(PLURALKIT, cai, "Kit", "", { attachments: [{ name: "map.txt", data: Buffer.from("x") }] });
  await wait(5);
  expect(answered()).toEqual(["Kit: (attaches map.txt)"]);
});

test.each([
  [5, "post"],
  [5, "deletion"],
  [300, "post"],
  [300, "deletion"],
])(
  "a reproxy after %i s, %s first, renames the line and asks nothing new",
  async (delay, first) => {
    const { cai, copy, proxy, history, playing, wait } = await openProxyTable();
    const old = proxy(PLURALKIT, cai, "Kit", "I bow.");
    await wait(delay);
    const steps = [() => copy(PLURALKIT, "Rue", "I bow."), () => old.remove()];
    for (const step of first === "post" ? steps : steps.reverse()) {
      step();
      await wait(1);
    }
    await wait(5);
    expect(await playing()).toEqual(["Rue is Cai"]);
    expect(await history()).toEqual(["Rue: I bow.", "Mirel: Mm."]);
  },
);

test.each(["copy", "deletion"])("tags edited in later rename the line, %s first", async (first) => {
  const { cai, copy, history, wait } = await openProxyTable();
  const original = await cai.says("I bow.");
  await wait(60);
  cai.edit(original, "k> I bow.");
  const steps = [() => copy(PLURALKIT, "Kit", "I bow."), () => original.remove()];
  for (const step of first === "copy" ? steps : steps.reverse()) {
    await wait(0.5);
    step();
  }
  await wait(5);
  expect(await history()).toEqual(["Kit: I bow.", "Mirel: Mm."]);
});

test("editing or deleting a copy reaches the story", async () => {
  const { cai, proxy, history, wait } = await openProxyTable();
  const [kept, regretted] = ["I bwo.", "I spit."].map((it) => proxy(PLURALKIT, cai, "Kit", it));
  await wait(5);
  kept.revise({ content: "I bow." });
  regretted.remove();
  await wait(5);
  expect(await history()).toEqual(["Kit: I bow.", "Mirel: Mm."]);
});

test("a restart between original and copy keeps the sender", async () => {
  const table = await openProxyTable({ set: "rounds:go" });
  const { cai, copy, answered, playing, restart, wait } = table;
  const original = cai.posts("k> I bow.");
  await wait(0.5);
  await restart();
  copy(TUPPERBOX, "Kit", "I bow.");
  original.remove();
  await wait(5);
  await cai.runs("/go");
  expect(answered()).toEqual(["Kit: I bow."]);
  expect(await playing()).toEqual(["Kit is Cai"]);
});

test("a server's first proxy ever is caught within the usual wait", async () => {
  const { cai, copy, answered, wait } = await openProxyTable({ seen: false });
  const original = cai.posts("k> I bow.");
  await wait(0.5);
  copy(PLURALKIT, "Kit", "I bow.");
  await wait(1);
  original.remove();
  await wait(5);
  expect(answered()).toEqual(["Kit: I bow."]);
});

test.each(["copy", "deletion"])("with wait:0 it is answered only once, %s first", async (first) => {
  const table = await openProxyTable({ seen: false, set: "wait:0" });
  const { cai, copy, proxy, answered, history, wait } = table;
  const original = cai.posts("k> I bow.");
  const steps = [() => copy(PLURALKIT, "Kit", "I bow."), () => original.remove()];
  for (const step of first === "copy" ? steps : steps.reverse()) {
    await wait(0.5);
    step();
  }
  await wait(5);
  proxy(PLURALKIT, cai, "Kit", "I rise.");
  await wait(5);

  expect(answered()).toEqual(["Cai: k> I bow.", "Kit: I rise."]);
  expect(await history()).toEqual(["Kit: I bow.", "Mirel: Mm.", "Kit: I rise.", "Mirel: Mm."]);
});

test("only a server with a proxy bot waits for copies, and it does after a restart", async () => {
  const table = await openProxyTable({ seen: false, set: "wait:0" });
  const { ana, house, channel, copy, answered, restart, settled, wait } = table;
  const elsewhere = house.discord.addGuild("Elsewhere").addChannel("general");
  elsewhere.foreignWebhookPost("Kit", "Hello.", { applicationId: PLURALKIT });
  channel.foreignWebhookPost("News", "Extra!", { applicationId: house.discord.newId() });
  await settled();
  ana.posts("One.");
  await settled();
  expect(answered()).toEqual(["Ana: One."]);

  copy(TUPPERBOX, "Kit", "// hello");
  await wait(60);
  await restart();
  ana.posts("Two.");
  await wait(1.9);
  expect(answered()).toHaveLength(1);
  await wait(0.1);
  expect(answered()).toEqual(["Ana: One.", "Ana: Two."]);
});

test("a Tupperbox reply keeps the player's own quote, under either kind of header", async () => {
  const { ana, cai, copy, proxy, answered, wait } = await openProxyTable();
  const question = await ana.says("Who?");
  proxy(TUPPERBOX, cai, "Kit", "> Keep out\nI read.", { replyTo: question });
  copy(TUPPERBOX, "Kit", `> Who?\n@Ana - [jump](<${linkTo(question)}>)\n> Beware\nI read on.`);
  await wait(5);
  expect(answered()[1].split("\n")).toEqual([
    'Kit: (replying to Ana, "Who?") > Keep out',
    "Kit: I read.",
    'Kit: (replying to Ana, "Who?") > Beware',
    "Kit: I read on.",
  ]);
});

test("a name's padding is no part of it, but the joiners of its script and emoji are", async () => {
  const { cai, copy, proxy, answered, playing, wait } = await openProxyTable();
  for (const name of ["Kit", "K\u200Ait", "Kit\u200A\u17B5"]) proxy(PLURALKIT, cai, name, "Hi.");
  for (const name of ["Rue", "Rue\u200B\u3164"]) copy(TUPPERBOX, name, "Ho.");
  await wait(5);
  expect(answered()).toEqual(["Kit: Hi.\nKit: Hi.\nKit: Hi.\nRue: Ho.\nRue: Ho."]);
  expect(await playing()).toEqual(["Kit is Cai", "Rue is ?"]);

  const spelt = "علی\u200Cرضا 🏳️‍🌈";
  copy(TUPPERBOX, `${spelt}\u17B5`, "Salaam.");
  await wait(5);
  expect(answered()[1]).toBe(`${spelt}: Salaam.`);
});

describe.each([1.5, 3.5])("a copy that takes %f s", (seconds) => {
  async function slowly({ cai, copy, wait }, typed, words = typed) {
    const original = cai.posts(typed);
    await wait(seconds);
    copy(PLURALKIT, "Kit", words);
    original.remove();
    await wait(5);
  }

  test("is waited for after a server's first tags, and after its sender's autoproxy", async () => {
    const table = await openProxyTable({ seen: false });
    await slowly(table, "k> I bow.", "I bow.");
    await slowly(table, "I rise.");
    expect(table.answered()).toEqual(["Kit: I bow.", "Kit: I rise."]);
  });

  test("is waited for without tags, where the bot is invited but has not been seen", async () => {
    const table = await openProxyTable({ seen: false, set: "wait:0" });
    table.guild.inviteBot("PluralKit", PLURALKIT);
    await slowly(table, "I bow.");
    expect(table.answered()).toEqual(["Kit: I bow."]);
  });
});

test("the longer wait ends with the copy", async () => {
  const { cai, proxy, answered, wait } = await openProxyTable();
  proxy(PLURALKIT, cai, "Kit", "I bow.");
  await wait(2);
  expect(answered()).toEqual(["Kit: I bow."]);
});

test("with no proxy bot a message waits no longer, and what looks like tags only once", async () => {
  const { cai, answered, wait } = await openProxyTable({ seen: false });
  cai.posts("I bow.");
  await wait(1);
  expect(answered()).toHaveLength(1);
  await cai.says("Note: it rains.");
  cai.posts("Note: it pours.");
  await wait(1);
  expect(answered()).toHaveLength(3);
});
