import type { Store } from "../storage/store.ts";
import type { Line } from "../story/message.ts";
import { isOutOfCharacter } from "../story/out-of-character.ts";
import { UNKNOWN_SENDER } from "../story/players.ts";
import { mayPlay } from "../story/roster.ts";
import type { Scene } from "../story/scene.ts";
import { sceneIn } from "./lifecycle.ts";
import { changeLine, holdsPost, nameIn, withLine } from "./lines.ts";
import { activeLines } from "./players.ts";
import type { Playhouse } from "./playhouse.ts";
import { changeServer } from "./servers.ts";

/** Something a person wrote in a channel, or a proxy bot's copy of it. */
export interface Arrival {
  channelId: string;
  postId: string;
  /** On a copy, this says nothing of who sent it. */
  authorId: string;
  displayName: string;
  text: string;
  attachments: NonNullable<Line["attachments"]>;
  at: number;
  replyToPostId: string | undefined;
  proxy: "pluralkit" | "tupperbox" | undefined;
}

export const isStory = ({ text, attachments }: Pick<Arrival, "text" | "attachments">): boolean =>
  (text.trim() !== "" || attachments.length > 0) && !isOutOfCharacter(text);

const admits = (scene: Scene, arrival: Arrival) =>
  scene.status === "playing" && isStory(arrival) && mayPlay(scene, arrival.authorId);

async function lineOf(
  store: Store,
  scene: Scene,
  arrival: Arrival,
  originalId?: string,
): Promise<Line> {
  const { postId, authorId, displayName, text, attachments, at, replyToPostId, proxy } = arrival;
  const name = await nameIn(
    store,
    scene,
    { id: authorId, name: displayName },
    proxy && displayName,
  );
  return {
    ...{ postId, authorId, name, text, at, replyToPostId },
    ...(attachments.length > 0 && { attachments }),
    ...(proxy && { proxied: true, originalId }),
  };
}

/** Stores a player's message in the open round, once, if it is story. */
export async function receive(house: Playhouse, arrival: Arrival): Promise<void> {
  const found = await sceneIn(house.store, arrival.channelId);
  if (!found) return;
  await (arrival.proxy ? receiveCopy : receiveOriginal)(house, found.id, arrival);
  await house.rounds.review(found.id);
}

async function receiveOriginal(
  { store, rounds, proxies }: Playhouse,
  sceneId: string,
  arrival: Arrival,
) {
  rounds.stoppedTyping(sceneId, arrival.authorId);
  await store.changeScene(sceneId, async (open) => {
    if (proxies.knows(arrival) || (await holdsPost(store, open, arrival.postId))) return open;
    const copies = proxies.copiesOf(arrival);
    proxies.remember(arrival).paired = copies.length > 0;
    if (copies.length === 0) {
      await rounds.awaitProxy(open, arrival.at);
      return admits(open, arrival) ? withLine(open, await lineOf(store, open, arrival)) : open;
    }
    // Its copies came first, and only now is it known whose they are.
    const { authorId, replyToPostId, postId: originalId } = arrival;
    let scene = open;
    for (const copy of copies) {
      copy.paired = true;
      const owned = { ...copy.arrival, authorId, replyToPostId };
      const lines = admits(scene, owned) ? [await lineOf(store, scene, owned, originalId)] : [];
      scene = (await holdsPost(store, scene, owned.postId))
        ? await changeLine(store, scene, owned.postId, () => lines)
        : lines.reduce(withLine, scene);
    }
    return scene;
  });
}

/** What a copy was made from. `certain` is false where several messages could have been it. */
async function traceCopy({ proxies, rounds, store }: Playhouse, sceneId: string, copy: Arrival) {
  // In its turn, so that an original that came just before it has been remembered.
  const scene = await store.changeScene(sceneId, (now) => now);
  const candidates = proxies.originalsOf(copy);
  const unclear = copy.proxy === "pluralkit" && candidates.length !== 1;
  if (unclear) await rounds.awaitProxy(scene, copy.at);
  const told = unclear ? await proxies.lookUp(copy.postId) : undefined;

  const latest = proxies.originalsOf(copy);
  const original = told
    ? latest.find(({ arrival }) => arrival.postId === told.originalId)
    : latest[0];
  if (original) original.paired = true;
  return {
    authorId:
      told?.senderId ?? original?.arrival.authorId ?? `${UNKNOWN_SENDER}${copy.displayName}`,
    originalId: told?.originalId ?? original?.arrival.postId,
    replyToPostId: original?.arrival.replyToPostId ?? copy.replyToPostId,
    certain: told !== undefined || latest.length === 1,
  };
}

async function receiveCopy(house: Playhouse, sceneId: string, arrival: Arrival): Promise<void> {
  const { store, proxies } = house;
  if (proxies.knows(arrival)) return;
  const { originalId, certain, ...sender } = await traceCopy(house, sceneId, arrival);
  const copy = { ...arrival, ...sender };

  await store.changeScene(sceneId, async (scene, tree) => {
    if (await holdsPost(store, scene, copy.postId)) return scene;
    proxies.remember(arrival).paired = originalId !== undefined;
    const recent = await activeLines(scene, tree);
    // PluralKit gives a post to another member by posting it anew, long after the original.
    const redone = recent.findLast(
      (line) =>
        copy.proxy === "pluralkit" &&
        line.proxied &&
        line.text === copy.text &&
        line.name !== copy.displayName &&
        (originalId === undefined || line.originalId === originalId),
    );
    // Where it is not certain, each original goes when its own deletion comes.
    const replaced = recent.find(({ postId }) => certain && postId === originalId) ?? redone;
    const owned = replaced ? { ...copy, authorId: replaced.authorId } : copy;
    const lines = admits(scene, owned)
      ? [await lineOf(store, scene, owned, originalId ?? replaced?.originalId)]
      : [];
    if (replaced) {
      return changeLine(store, scene, replaced.postId, (old) =>
        lines.map((line) => ({ ...old, ...line, at: old.at })),
      );
    }
    // One of several posts from an original that has been answered already belongs with the first.
    const sibling = recent.findLast(
      (line) => originalId !== undefined && line.originalId === originalId,
    );
    if (sibling) return changeLine(store, scene, sibling.postId, (old) => [old, ...lines]);
    return lines.reduce(withLine, scene);
  });
}

/** From now on, this server's rounds wait a moment for copies. */
export async function noticeProxyBot({ store }: Playhouse, serverId: string): Promise<void> {
  if ((await store.servers.get(serverId))?.usesProxies) return;
  await changeServer(store, serverId, (server) => ({ ...server, usesProxies: true }));
}

export async function noticeTyping(
  { store, rounds }: Playhouse,
  typing: Pick<Arrival, "channelId" | "authorId" | "at">,
): Promise<void> {
  const scene = await sceneIn(store, typing.channelId);
  if (scene && mayPlay(scene, typing.authorId))
    rounds.startedTyping(scene.id, typing.authorId, typing.at);
}
