import assert from "node:assert/strict";
import { linesOf, repliesOf } from "./saved.ts";

/** Throws unless every promise holds of a play that has come to rest. */
export function checkPromises(play, { scene, statusPosts, messages, branch, exchanges }) {
  const { channel, said, whileDown, kept, corrections } = play;
  const posts = channel.messages.filter(({ viaWebhook }) => viaWebhook);
  const remarks = channel.messages.filter((it) => it.fromBot && !it.origin.interaction);
  const saying = (pattern) => remarks.filter(({ content }) => pattern.test(content));

  assert.deepEqual(
    linesOf(messages).map(({ text }) => text),
    said,
    "What players wrote is not in the story once and in order",
  );

  const texts = repliesOf(messages).map(({ text }) => text);
  for (const text of kept) assert(texts.includes(text), `A saved reply or edit is lost: ${text}`);
  const changes = messages.flatMap((message) => message.changes.map(({ text }) => text));
  for (const text of corrections) assert(changes.includes(text), `A correction is lost: ${text}`);

  assert.deepEqual(
    posts.map(({ name, content }) => `${name}: ${content}`),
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
  const turns = messages.filter(({ kind, text }) => kind !== "round" && !text?.startsWith("Edit"));
  const places = turns.map(({ exchange, turn }) => `${exchange}/${turn}`);
  assert.equal(new Set(places).size, places.length, "A turn was taken twice");
  for (const { id, turn, direction, steps } of exchanges) {
    if (steps.some(({ problem }) => problem)) continue;
    const planned = Math.max(1, (direction?.plan.length ?? 0) - turn);
    const taken = turns.filter(({ exchange }) => exchange === id).length;
    assert.equal(taken, planned, "An interrupted exchange did not go on");
  }

  const [failures, asides] = [saying(/Nothing you wrote is lost/), saying(/no longer part/)];
  assert.equal(failures.length, scene.underway ? 1 : 0, "A failure notice is doubled or stale");
  // One stays for the record only if the story went on below it.
  const below = asides.map(({ id }) =>
    channel.messages.findLast((it) => !it.ours && BigInt(it.id) < BigInt(id)),
  );
  assert.equal(new Set(below).size, asides.length, "An off-branch notice is doubled");
  assert.deepEqual(
    remarks.filter((it) => ![...failures, ...asides].includes(it)).map(({ content }) => content),
    Object.values(statusPosts).filter(Boolean),
    "A status post is doubled or stale",
  );
}

/** Throws unless all that was saved when the bot died is still there. */
export function checkNothingLost(before, after) {
  const gist = ({ id, parent, kind, text, lines }) => ({ id, parent, kind, text, lines });
  assert.deepEqual(
    after.messages.slice(0, before.messages.length).map(gist),
    before.messages.map(gist),
    "A saved message changed",
  );
}
