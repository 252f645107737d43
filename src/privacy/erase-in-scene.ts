import type { Playhouse } from "../scenes/playhouse.ts";
import type { PostedState } from "../storage/posted-state.ts";
import type { Store } from "../storage/store.ts";
import { exchangeWithout, type Footprint, messageWithout, sceneWithout } from "../story/erasure.ts";
import { sameName } from "../story/lookup.ts";
import { ROOT, type Signature } from "../story/message.ts";
import { postIdsOf } from "../story/rounds.ts";
import { messagesIn, type Reader } from "./reader.ts";

/** Differs from any real text, so the stage redoes the notice that has it. */
const STALE = "?";

const differs = (a: unknown, b: unknown) => JSON.stringify(a) !== JSON.stringify(b);

interface Place {
  id: number;
  /** Their words are in it, or before it on its branch. */
  heard: boolean;
  /** The latest summary on its branch that stays. */
  summaryAt: number | undefined;
}

/** Finds where a member is in a scene. `aliases` are their names anywhere on the server. */
export async function survey(
  store: Store,
  sceneId: string,
  { memberId, names: aliases }: { memberId: string; names: readonly string[] },
  reader: Reader,
) {
  const scene = await reader.attempt(store.scenes.require(sceneId));
  if (!scene) return undefined;
  const whispers = (await reader.attempt(store.whispers.get(sceneId))) ?? [];
  const isTheirs = ({ authorId }: { authorId: string }) => authorId === memberId;

  const signatures: Signature[] = [...scene.arrivals];
  const places = new Map<number, Place>();
  for await (const message of messagesIn(store, sceneId, reader)) {
    const { id, parent, summary } = message;
    const signed = message.kind === "round" ? [...message.lines, ...(message.withdrawn ?? [])] : [];
    signatures.push(...signed);
    const above = places.get(parent ?? ROOT);
    // A parent that cannot be read may have been theirs.
    const heard = signed.some(isTheirs) || (above?.heard ?? id !== ROOT);
    places.set(id, {
      id,
      heard,
      summaryAt: summary === undefined || heard ? above?.summaryAt : id,
    });
  }

  const namesOf = (all: { name: string }[]) => [...new Set(all.map(({ name }) => name))];
  const everyone = [...signatures, ...whispers];
  const own = namesOf(everyone.filter(isTheirs));
  const taken = namesOf(everyone.filter((it) => !isTheirs(it)));
  const who: Footprint = {
    memberId,
    names: [...own, ...aliases].filter((name) => !taken.some((other) => sameName(other, name))),
    postIds: new Set(signatures.filter(isTheirs).flatMap(postIdsOf)),
  };
  return {
    who,
    own,
    lastMessage: scene.lastMessage,
    places,
    /** Whispers and an owner's notes are not in the tree, so any exchange may have had them. */
    everywhere: whispers.some(isTheirs) || scene.ownerId === memberId,
    present: own.length > 0 || differs(scene, sceneWithout(scene, who)),
  };
}

type Survey = NonNullable<Awaited<ReturnType<typeof survey>>>;

function pictureWithout(picture: PostedState, memberId: string): PostedState {
  const signs = Object.entries(picture.signs).map(([name, { postId }]) => [
    name.replace(memberId, postId),
    { postId, text: STALE },
  ]);
  const aside = picture.aside && { ...picture.aside, text: STALE };
  return { ...picture, of: "", signs: Object.fromEntries(signs), aside };
}

/** What was made from their words goes before the words, by which a second run finds it again. */
async function eraseRecords(store: Store, sceneId: string, found: Survey, reader: Reader) {
  const { who, places, everywhere } = found;
  const inTurn = (write: () => Promise<void>) =>
    reader.attempt(store.changeScene(sceneId, (scene) => write().then(() => scene)));

  await store.changeScene(sceneId, (scene) =>
    scene.steering?.avoid ? { ...scene, steering: { ...scene.steering, avoid: "" } } : scene,
  );
  for (const key of await store.exchanges.keys({ under: sceneId })) {
    await inTurn(async () => {
      const exchange = await store.exchanges.require(key);
      if (!everywhere && places.get(exchange.from)?.heard === false) return;
      await store.traces.delete(key);
      const after = exchangeWithout(exchange, who);
      if (differs(exchange, after)) await store.exchanges.set(key, after);
    });
  }
  await inTurn(async () => {
    const picture = await store.postedStates.get(sceneId);
    if (picture) await store.postedStates.set(sceneId, pictureWithout(picture, who.memberId));
  });
  for (const postId of who.postIds) await store.posts.delete(postId);

  // Children first, so that nothing ever points to a summary that has gone.
  for (const { id, heard, summaryAt } of [...places.values()].reverse()) {
    await inTurn(async () => {
      const message = await store.tree(sceneId).get(id);
      const after = { ...messageWithout(message, who, heard), summaryAt };
      if (differs(message, after)) await store.tree(sceneId).put(after);
    });
  }
  await inTurn(async () => {
    const whispers = (await store.whispers.get(sceneId)) ?? [];
    const others = whispers.filter(({ authorId }) => authorId !== who.memberId);
    if (others.length < whispers.length) await store.whispers.set(sceneId, others);
  });
}

/** Takes a member out of one scene, in short writes. One that they were never in plays on. */
export async function eraseInScene(
  { store, stage, exchanges, rounds, proxies, followers }: Playhouse,
  sceneId: string,
  member: { memberId: string; names: readonly string[] },
  reader: Reader,
): Promise<void> {
  const { memberId } = member;
  rounds.stoppedTyping(sceneId, memberId);
  proxies.forget(sceneId, memberId);
  followers.forget(sceneId, memberId);
  const first = await survey(store, sceneId, member, reader);
  if (!first?.present) return;

  let { who } = first;
  const erase = async () => {
    // A painting that is under way would save its notices again.
    await stage.show(sceneId);
    // No exchange can start, but narration or a round that nobody answers can still join the tree.
    for (let seen = -1; seen !== (await store.scenes.require(sceneId)).lastMessage; ) {
      const found = await survey(store, sceneId, member, reader);
      if (!found) return;
      await eraseRecords(store, sceneId, found, reader);
      ({ who, lastMessage: seen } = found);
    }
  };
  await reader.attempt(exchanges.interrupt(sceneId, (scene) => sceneWithout(scene, who), erase));
}
