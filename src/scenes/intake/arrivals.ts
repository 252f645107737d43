import { isDeepStrictEqual } from "node:util";
import { changeServer } from "../../servers/library/servers.ts";
import type { Store } from "../../storage/store.ts";
import type { Line } from "../../story/message.ts";
import { isOutOfCharacter } from "../../story/out-of-character.ts";
import { UNKNOWN_SENDER } from "../../story/players.ts";
import { mayPlay } from "../../story/roster.ts";
import type { Scene } from "../../story/scene.ts";
import { sceneIn } from "../lifecycle.ts";
import type { Playhouse } from "../playhouse.ts";
import { changeLine, holdsPost, nameIn, placeLine } from "./lines.ts";
import type { Credit, Post, RecentPosts } from "./proxies.ts";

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

/** Whose a post is, for all that is known now. Undefined once it is deleted, or a copy stands for it. */
function creditFor(post: Post, recent: RecentPosts): Credit | undefined {
  const { proxy, told, original } = post;
  if (recent.isDeleted(post) || recent.isCopied(post)) return undefined;
  if (!proxy) return { authorId: post.authorId };
  return {
    authorId: told?.senderId ?? original?.authorId ?? `${UNKNOWN_SENDER}${post.displayName}`,
    originalId: told?.originalId ?? original?.postId,
  };
}

async function lineOf(store: Store, scene: Scene, post: Post, credit: Credit): Promise<Line> {
  const { postId, displayName, text, attachments, proxy, original } = post;
  const member = { id: credit.authorId, name: displayName };
  return {
    ...credit,
    postId,
    name: await nameIn(store, scene, member, proxy && displayName),
    text,
    at: (original ?? post).at,
    replyToPostId: original?.replyToPostId ?? post.replyToPostId,
    ...(attachments.length > 0 && { attachments }),
    ...(proxy && { proxied: true }),
  };
}

/** A step of a `changeScene`: pairs the recent posts anew, and has the story follow what changed. */
export async function settle(store: Store, before: Scene, recent: RecentPosts): Promise<Scene> {
  recent.pair();
  const changes = recent.all
    .map((post) => ({ post, old: post.credit, credit: creditFor(post, recent) }))
    .filter(({ old, credit }) => !isDeepStrictEqual(old, credit));

  let scene = before;
  for (const { post, old } of changes) {
    if (old) scene = await changeLine(store, scene, post.postId, () => []);
  }
  for (const { post, old, credit } of changes) {
    post.credit = credit;
    const { inPlay } = post.original ?? post;
    if (!credit || !inPlay || !isStory(post) || !mayPlay(scene, credit.authorId)) continue;
    // What has been answered, as the original or as itself, is not answered again. But a copy that
    // was taken for another message's leaves that message's round.
    const answeredAs = [credit.originalId, old?.originalId ? undefined : post.postId];
    scene = await placeLine(store, scene, await lineOf(store, scene, post, credit), answeredAs);
  }
  return scene;
}

/** Stores a player's message in the open round, once, if it is story. */
export async function receive(house: Playhouse, arrival: Arrival): Promise<void> {
  const { store, proxies, rounds } = house;
  const { postId, authorId, proxy, at } = arrival;
  const found = await sceneIn(store, arrival.channelId);
  if (!found) return;
  if (proxy) await noticeProxyBot(house, found.serverId);
  rounds.stoppedTyping(found.id, authorId);

  let unclear: Post | undefined;
  await rounds.change(found, async (scene) => {
    const recent = proxies.recentIn(scene.id, at);
    if (recent.get(postId) || (await holdsPost(store, scene, postId))) return scene;
    const post = { ...arrival, seenAt: at, inPlay: scene.status === "playing" };
    recent.add(post);
    if (proxy === "pluralkit" && recent.candidatesFor(post).length !== 1) unclear = post;
    // An original may be copied yet, and a copy may be the first of several.
    await rounds.awaitProxy(scene, at);
    return settle(store, scene, recent);
  });
  if (unclear) await askPluralKit(house, found.id, unclear);
}

/** The round does not wait for this: the best guess stands unless an answer corrects it. */
async function askPluralKit(house: Playhouse, sceneId: string, copy: Post): Promise<void> {
  const { store, proxies, rounds } = house;
  const told = await proxies.lookUp(copy.postId);
  if (!told) return;
  await store.changeScene(sceneId, (scene) => {
    copy.told = told;
    // By the copy's time: in a long catch-up, it would be forgotten by now.
    return settle(store, scene, proxies.recentIn(sceneId, copy.seenAt));
  });
  await rounds.review(sceneId);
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
