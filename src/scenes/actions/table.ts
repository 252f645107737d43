import { Refusal } from "../../lib/refusal.ts";
import { clip } from "../../lib/text.ts";
import type { SceneChange, Store, Transaction } from "../../storage/store.ts";
import type { TreeWriter } from "../../storage/tree-writer.ts";
import type { CastMember } from "../../story/cast.ts";
import { NO_COOLDOWNS } from "../../story/fragments/cooldowns.ts";
import { type Reply, ROOT, type Speaker } from "../../story/message.ts";
import type { Roll } from "../../story/rolls.ts";
import type { Roster } from "../../story/roster.ts";
import { mayPlay } from "../../story/roster.ts";
import type { Scene } from "../../story/scene.ts";
import { withWhisper } from "../../story/whispers.ts";
import type { Actor } from "../access.ts";
import type { Exchanges } from "../exchange/exchanges.ts";
import { activeLines, nameIn, withLine } from "../players.ts";
import { correctionsToCarry } from "../state.ts";
import { assertOpen, assertPlaying } from "../status.ts";

// What people do at the table besides writing.

/** How many exchanges are steered away after an X-card, and how much of the reply they are told. */
const STEERED_EXCHANGES = 3;
const AVOIDED_LENGTH = 300;

/** The name that the story knows someone by: that of their last proxy post, if that is how they play. */
async function playingAs(tx: Transaction, scene: Scene, actor: Actor) {
  const last = (await activeLines(tx.store, scene)).findLast((it) => it.authorId === actor.id);
  return last?.proxied
    ? { name: last.name, proxied: true }
    : { name: await nameIn(tx, scene, actor) };
}

/** Changes who is at the table, which may be all that the open round was waiting for. */
export function changeRoster(
  store: Store,
  sceneId: string,
  change: (roster: Roster) => Partial<Roster>,
): Promise<Scene> {
  return store.changeScene(sceneId, (scene) => {
    assertOpen(scene);
    return { ...scene, roster: { ...scene.roster, ...change(scene.roster) } };
  });
}

/** Closes the open round without waiting for anyone. */
export async function callRound(store: Store, sceneId: string): Promise<void> {
  await store.changeScene(sceneId, (scene) => {
    assertPlaying(scene);
    if (scene.settings.replies === "manual") {
      throw new Refusal("In this scene the owner chooses who speaks, with `/cast speak`.");
    }
    if (scene.arrivals.length === 0) {
      throw new Refusal(
        "Nobody has written since the last reply. Write first, or use `/reply continue`.",
      );
    }
    return { ...scene, called: true };
  });
}

/** Enters a roll in the open round. Resolves to the roller's name, or undefined if it is not story. */
export async function enterRoll(
  store: Store,
  sceneId: string,
  actor: Actor,
  postId: string,
  roll: Roll,
) {
  const after = await store.changeScene(sceneId, async (scene, tx) => {
    if (scene.status !== "playing" || !mayPlay(scene, actor.id)) return scene;
    if (scene.arrivals.some((line) => line.postId === postId)) return scene;
    const text = `rolled ${roll.formula} and got ${roll.total}`;
    return withLine(scene, {
      postId,
      authorId: actor.id,
      ...(await playingAs(tx, scene, actor)),
      text,
      at: tx.now,
      roll: true,
    });
  });
  return after.arrivals.find((line) => line.postId === postId)?.name;
}

/** Adds a reply in the owner's words. It is no exchange: no cooldown counts it, and no state changes. */
export function narrate(
  exchanges: Exchanges,
  sceneId: string,
  speaker: Speaker,
  text: string,
): Promise<Scene> {
  return exchanges.changeWhenIdle(sceneId, async (scene, { tree, now }) => {
    if (!text) throw new Refusal("Text: there is nothing to post. Give some words.");
    const cooldowns = (await tree.lastReply(scene.head))?.cooldowns ?? NO_COOLDOWNS;
    const reply = {
      kind: "reply",
      speaker,
      text,
      exchange: null,
      turn: 0,
      cooldowns,
      narrated: true,
    } as const;
    return tree.add({ ...scene, underway: null }, scene.head, reply, now);
  });
}

export async function whisper(
  store: Store,
  sceneId: string,
  actor: Actor,
  to: CastMember,
  text: string,
) {
  await store.changeScene(sceneId, async (scene, tx) => {
    assertOpen(scene);
    const { name } = await playingAs(tx, scene, actor);
    const told = { authorId: actor.id, name, characterId: to.id, text };
    await tx.whispers.set(sceneId, withWhisper((await tx.whispers.get(sceneId)) ?? [], told));
    return scene;
  });
}

/** The owner's corrections are no part of what was objected to, so they move up the branch. */
async function rescueCorrections(tree: TreeWriter, scene: Scene, { id, parent, exchange }: Reply) {
  const { kept } = await correctionsToCarry(tree, scene, id, exchange ?? 0);
  const before = await tree.get(parent ?? ROOT);
  if (kept.length > 0) {
    await tree.amend(scene, { ...before, changes: [...before.changes, ...kept] });
  }
}

/**
 * Stops what is being written, strikes the latest exchange's replies, and steers the next ones away.
 * False if there was no reply to strike.
 */
export async function playXCard(store: Store, exchanges: Exchanges, sceneId: string) {
  let removed = false;
  const strike: SceneChange = async (scene, { tree }) => {
    assertOpen(scene);

    const repeated = scene.steering?.fresh && scene.steering.at === scene.head;
    const struck = repeated ? [] : await tree.repliesUpTo(scene.head);
    const at = struck[0] ? (struck[0].parent ?? ROOT) : scene.head;
    removed = struck.length > 0;
    for (const reply of struck) await tree.put({ ...reply, struck: true });
    if (struck[0]) await rescueCorrections(tree, scene, struck[0]);
    const written = struck.map(({ text }) => text).join(" ");
    const avoid = clip(written, AVOIDED_LENGTH) || (scene.steering?.avoid ?? "");
    const steered = {
      ...scene,
      underway: null,
      steering: { avoid, exchanges: STEERED_EXCHANGES, fresh: true, at },
    };
    return tree.moveHead(steered, at);
  };
  await exchanges.interrupt(sceneId, () => store.changeScene(sceneId, strike));
  return removed;
}
