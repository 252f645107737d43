import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { checkpointsOf, isCopying, linesOf, repliesOf, rowsHolding, straysIn } from "./saved.ts";

/** Throws unless every promise holds of a play that has come to rest. */
export function checkPromises(play, { scene, statusPosts, opening, messages, branch, exchanges }) {
  const { channel, said, whileDown, kept, corrections } = play;
  const posts = channel.messages.filter(({ viaWebhook }) => viaWebhook);
  const remarks = channel.messages.filter((it) => it.fromBot && !it.origin.interaction);
  const saying = (pattern) => remarks.filter(({ content }) => pattern.test(content));

  assert.deepEqual(
    linesOf(messages)
      .map(({ text }) => text)
      .filter((text) => !play.deleted.includes(text)),
    said,
    "What players wrote is not in the story once and in order",
  );

  const texts = repliesOf(messages).map(({ text }) => text);
  for (const text of kept) assert(texts.includes(text), `A saved reply or edit is lost: ${text}`);
  const changes = [opening, ...messages].flatMap((it) => it.changes.map(({ text }) => text));
  for (const text of corrections) assert(changes.includes(text), `A correction is lost: ${text}`);

  assert.deepEqual(
    posts.map(({ name, content }) => `${name}: ${content.replace(/^-# 🎲 .*\n|\n-# 📋 .*$/g, "")}`),
    repliesOf(branch).map(({ speaker, text }) => `${speaker.name}: ${text}`),
    "The channel does not show each reply of the story once",
  );
  for (const text of texts) assert.match(text, /The end\.$/, "A half-written reply stays");
  assert(!posts.some(({ buttons }) => buttons.includes("Stop")), "A dead Stop button stays");
  assert(posts.filter(({ buttons }) => buttons.length > 0).length <= 1, "Old buttons stay");

  const caughtUp = messages.filter((it) => it.lines?.some(({ text }) => whileDown.includes(text)));
  assert(caughtUp.length <= 1, "What was written while the bot was down is not one round");
  for (const { id } of messages.filter(({ kind }) => kind === "round")) {
    const answers = exchanges.filter((it) => it.from === id && it.occasion.kind === "round");
    assert.equal(answers.length, 1, "A round was not answered once");
  }
  const turns = messages.filter(({ kind }) => kind !== "round");
  const places = turns.map(({ exchange, turn }) => `${exchange}/${turn}`);
  assert.equal(new Set(places).size, places.length, "A turn was taken twice");
  for (const { id, turn, occasion, direction, steps } of exchanges) {
    if (steps.some(({ problem }) => problem)) continue;
    const planned =
      occasion.kind === "edit" ? 1 : Math.max(1, (direction?.plan.length ?? 0) - turn);
    const taken = turns.filter(({ exchange }) => exchange === id).length;
    assert.equal(taken, planned, "An interrupted exchange did not go on");
  }

  const [failures, asides] = [saying(/Nothing you wrote is lost/), saying(/no longer part/)];
  assert.equal(failures.length, scene.underway ? 1 : 0, "A failure notice is doubled or stale");
  // One stays for the record only if the story went on below it, by a message since deleted too.
  const below = asides.map(({ id }) =>
    [...channel.log.values()].findLast((it) => !it.ours && BigInt(it.id) < BigInt(id)),
  );
  assert.equal(new Set(below).size, asides.length, "An off-branch notice is doubled");
  // Status posts have no fixed order: each goes below whatever is there when it is posted.
  const statuses = remarks.filter((it) => ![...failures, ...asides].includes(it));
  assert.deepEqual(
    statuses.map(({ content }) => content).toSorted(),
    Object.values(statusPosts).filter(Boolean).toSorted(),
    "A status post is doubled or stale",
  );
}

/** What a message says, without the lines that the play has deleted. */
const gistIn =
  ({ deleted }) =>
  ({ id, parent, kind, text, lines }) => ({
    ...{ id, parent, kind, text },
    lines: lines?.filter((line) => !deleted.includes(line.text)),
  });

const throwsOf = ({ judged }) => judged?.rulings.map(({ draw, outcome }) => ({ draw, outcome }));

/** Throws unless the dice fell once in each exchange, and the table saw nothing but that throw. */
export function checkDice({ channel, exchangeOfReply }, before, after) {
  const exchange = (id) => after.exchanges.find((it) => it.id === id);
  for (const old of before.exchanges.filter((it) => throwsOf(it)?.length)) {
    assert.deepEqual(throwsOf(exchange(old.id)), throwsOf(old), "Saved dice were thrown again");
  }
  const texts = [...channel.log.values()].flatMap(({ revisions }) => revisions);
  const showings = [...texts.join("\n").matchAll(/^-# 🎲 (.*)\nReply(\d+)/gm)];
  assert(showings.length > 0, "The table saw no dice");
  for (const [, shown, number] of showings) {
    const { judged } = exchange(exchangeOfReply.get(Number(number)));
    assert.equal(shown, judged?.rulings[0]?.public, "The table saw dice that were thrown again");
  }
  const last = after.branch.at(-1);
  assert.equal(last.outcomes?.length, 1, "The last round has no outcome");
}

/** Throws unless an erasure can find every row. This holds at any moment, even at the bot's death. */
export async function checkNoStrays(database) {
  assert.deepEqual(await straysIn(database), [], "A scene has rows that no erasure would find");
}

/** Throws unless each checkpoint is either whole or gone, and each acknowledged one is there. */
export async function checkCheckpoints(play, { scene, messages, exchanges }) {
  const { database } = play;
  const gist = gistIn(play);
  for (const began = Date.now(); await isCopying(database); await delay(20)) {
    assert(Date.now() - began < 20_000, "An interrupted checkpoint is never cleared away");
  }
  await checkNoStrays(database);

  const copies = await checkpointsOf(database, scene);
  for (const [title, branch] of play.checkpoints) {
    const copy = copies.find((it) => it.title === title);
    assert.deepEqual(copy?.branch.map(gist), branch.map(gist), `A checkpoint is lost: ${title}`);
  }
  for (const copy of copies) {
    const branch = copy.branch.slice(1);
    const source = branch.map(({ id }) => messages[id - 1]);
    assert.deepEqual(branch.map(gist), source.map(gist), "A checkpoint is not whole");
    const thrown = copy.exchanges.map(({ id }) => throwsOf(exchanges[id - 1]));
    assert.deepEqual(copy.exchanges.map(throwsOf), thrown, "A checkpoint has other dice");
  }
}

/** Throws unless what players deleted is in none of the scene's rows. */
export async function checkDeleted({ database, deleted }, { scene }) {
  for (const text of deleted) {
    assert.deepEqual(await rowsHolding(database, scene, text), [], `A deleted line stays: ${text}`);
  }
}

/** Throws unless all that was saved when the bot died is still there. */
export function checkNothingLost(play, before, after) {
  const gist = gistIn(play);
  assert.deepEqual(
    after.messages.slice(0, before.messages.length).map(gist),
    before.messages.map(gist),
    "A saved message changed",
  );
}
