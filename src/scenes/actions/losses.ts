import { digest } from "../../lib/digest.ts";
import { Refusal } from "../../lib/refusal.ts";
import type { Store, Transaction } from "../../storage/store.ts";
import { isReply, isRound, type PlayerLine, type Reply } from "../../story/message.ts";
import { isOwner } from "../../story/roster.ts";
import { isNewerPost } from "../../story/rounds.ts";
import { mentionOwner, type Scene } from "../../story/scene.ts";
import { isLaterSpeaker } from "../../story/state/branch.ts";
import type { Asker } from "../exchange/exchanges.ts";

/** What a new take, a switch of take, a replay or an undo would take out of the story. */
export interface Loss {
  /** The first message to go. Undefined if none does. */
  from: number | undefined;
  /** The first reply to go, and how many of the cast's posts go after it. */
  reply: Reply | undefined;
  laterPosts: number;
  /** The players' messages that go. */
  lines: PlayerLine[];
  /** What others have written since `reply` in the open round. It stays, answering words that go. */
  waiting: PlayerLine[];
  /** It is more than the last exchange, or `waiting` is not empty. */
  needsAsking: boolean;
  /** Changes whenever the story has moved on, so that an answer counts only for what was asked. */
  key: string;
}

/** Someone who changes which messages are story. */
export interface Changer extends Asker {
  /** Called before anything is changed. It throws to leave the story as it is. */
  approve(loss: Loss): void;
}

/** What others have written in the open round since a reply's first words were posted. */
async function waitingSince(store: Store, scene: Scene, reply: Reply, actorId: string) {
  const posted = (await store.replyPosts.get([scene.id, reply.id]))?.posts[0]?.id ?? "0";
  return scene.arrivals.filter((it) => it.authorId !== actorId && isNewerPost(it.postId, posted));
}

/** How many posts replies take. One that was never posted, such as an imported one, counts as one. */
async function countPosts(store: Store, scene: Scene, replies: readonly Reply[]) {
  const keys = replies.map(({ id }) => [scene.id, id]);
  await store.replyPosts.preload(keys);
  const posted = await Promise.all(keys.map((key) => store.replyPosts.get(key)));
  return posted.reduce((sum, it) => sum + (it?.posts.length ?? 1), 0);
}

/**
 * Every action that leaves the active branch calls this first, with the message that it goes on
 * from. It refuses a player who would undo other people's writing, and has the rest approved.
 */
export async function checkLoss(
  { store, tree }: Transaction,
  scene: Scene,
  changer: Changer,
  leaf: number,
): Promise<void> {
  const { leaving } = await tree.between(scene.head, leaf);
  const [reply, ...later] = leaving.filter(isReply);
  const waiting = reply ? await waitingSince(store, scene, reply, changer.actorId) : [];
  const byPeople = waiting.length > 0 || leaving.some(isRound) || later.some((it) => it.narrated);
  if (byPeople && !isOwner(scene, changer.actorId)) {
    throw new Refusal(
      `Someone has written since that reply, so only the owner, ${mentionOwner(scene)}, can replace it. Ask them, or write on.`,
    );
  }

  const firstAnswer = leaving.findIndex((it) => !isRound(it));
  const goesFurther = (firstAnswer === -1 ? [] : leaving.slice(firstAnswer + 1)).some((it) =>
    isRound(it) ? it.lines.length > 0 : isReply(it) && !isLaterSpeaker(it),
  );
  const lines = leaving.filter(isRound).flatMap((round) => round.lines);
  const from = leaving[0]?.id;
  changer.approve({
    from,
    reply,
    laterPosts: await countPosts(store, scene, later),
    lines,
    waiting,
    needsAsking: goesFurther || waiting.length > 0,
    key: digest([from, scene.head, waiting.map(({ postId }) => postId)]),
  });
}
