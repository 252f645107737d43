import { quoted, Refusal } from "../../lib/refusal.ts";
import type { Tree } from "../../storage/tree.ts";
import type { Member } from "../../story/cast.ts";
import { type Direction, type Occasion, UNDIRECTED } from "../../story/exchange.ts";
import {
  currentRequest,
  isReply,
  isRound,
  type Message,
  NARRATOR_ID,
  type Reply,
  ROOT,
} from "../../story/message.ts";
import { asKept, NO_HEARING } from "../../story/rulings.ts";
import type { Scene } from "../../story/scene.ts";
import { castOf } from "../cast.ts";
import { beginExchange, putUnderway } from "../exchange/begin.ts";
import { takeOf, unfinishedAt } from "../exchange/earlier-takes.ts";
import { paidBy } from "../intake/held-rounds.ts";
import { assertPlaying } from "../lifecycle.ts";
import type { Playhouse } from "../playhouse.ts";
import { type Aim, aimedAt, leavingBehind, repliesUpTo } from "./branches.ts";

// Every way but a round of having the cast write. Each puts an exchange underway.

/** Whoever asks for an exchange pays for it. */
type Asker = Pick<Aim, "sceneId" | "actorId">;

function request(
  { exchanges, limits }: Playhouse,
  { sceneId, actorId }: Asker,
  prepare: (scene: Scene, tree: Tree) => Scene | Promise<Scene>,
): Promise<void> {
  return exchanges.request(sceneId, async (scene, tree) => {
    assertPlaying(scene);
    await limits.admitRequest(scene.serverId, actorId);
    return paidBy([actorId], await prepare(scene, tree));
  });
}

/** Has one member speak now, answering whatever the players have written and nobody has. */
export function giveFloor(house: Playhouse, asker: Asker, member: Member): Promise<void> {
  if (member.muted) {
    throw new Refusal(`${quoted(member.name)} is muted. Use \`/cast unmute\` first.`);
  }
  return request(house, asker, (scene) =>
    beginExchange(house, scene, { kind: "floor", speakerId: member.id }),
  );
}

export function continueStory(house: Playhouse, asker: Asker): Promise<void> {
  return request(house, asker, async (scene) => {
    if ((await castOf(house.store, scene)).every(({ muted }) => muted)) {
      throw new Refusal("Nobody can speak. The owner can use `/cast add` or `/cast unmute`.");
    }
    return beginExchange(house, scene, { kind: "continue" });
  });
}

/** Takes a failed exchange up again at the speaker who failed. */
export function retry(house: Playhouse, asker: Asker, exchange: number): Promise<void> {
  return request(house, asker, (scene) => {
    if (scene.underway?.exchange !== exchange) {
      throw new Refusal("The story has moved on, so there is nothing to retry. Just write on.");
    }
    return { ...scene, underway: { exchange } };
  });
}

/** An imported exchange has no record: all that is known of it is who spoke. */
async function unrecorded(tree: Tree, reply: Reply) {
  const replies = await repliesUpTo(tree, reply.id);
  const plan = replies.map(({ speaker }) => ({
    speakerId: speaker.id,
    name: speaker.name,
    cue: "",
  }));
  const direction: Direction = { plan, chosenBy: "kept", ...UNDIRECTED };
  return { direction, hearing: NO_HEARING };
}

async function retake(house: Playhouse, scene: Scene, reply: Reply, instruction: string) {
  const { store } = house;
  const { id: speakerId, name } = reply.speaker;
  if (reply.narrated || speakerId === NARRATOR_ID) {
    throw new Refusal(
      "No model wrote that. The owner can change it with `/reply edit`. To go on from it, use `/reply continue`.",
    );
  }
  if (!(await castOf(store, scene)).some(({ id }) => id === speakerId)) {
    throw new Refusal(
      `${quoted(name)} is no longer in the cast. Bring them back with \`/cast add\`.`,
    );
  }
  const old = await store.exchanges.get([scene.id, reply.exchange ?? 0]);
  const previous = instruction && reply.text;
  // A later speaker keeps what was decided for the exchange, which now ends with them.
  const decided = reply.turn > 0 ? (old ?? (await unrecorded(store.tree(scene.id), reply))) : null;
  const kept = decided?.direction;
  return putUnderway(house, scene, {
    from: reply.parent ?? ROOT,
    occasion: { kind: "retake", of: reply.id, speakerId, instruction, previous },
    turn: reply.turn,
    note: scene.note || (old?.note ?? ""),
    direction: kept ? { ...kept, plan: kept.plan.slice(0, reply.turn + 1) } : null,
    hearing: kept && decided.hearing ? asKept(decided.hearing) : null,
    ...(old && takeOf(old)),
  });
}

/** Writes a new take of a reply, steered by `instruction` unless that is empty. */
export function regenerate(house: Playhouse, aim: Aim, instruction = ""): Promise<void> {
  return request(house, aim, async (scene, tree) => {
    const head = await tree.get(scene.head);
    if (aim.message === undefined && !instruction && !isReply(head)) {
      // The last thing that happened is a round with no reply, so that is what to try again.
      const from = head.kind === "silence" ? (head.parent ?? ROOT) : head.id;
      return putUnderway(house, scene, {
        from,
        occasion: { kind: "continue" },
        ...(await unfinishedAt(house.store, scene, from)),
      });
    }
    return retake(house, scene, await aimedAt(scene, tree, aim), instruction);
  });
}

/** The last of the rounds that were answered together with this message. */
async function roundOf(scene: Scene, tree: Tree, message: Message): Promise<Message | undefined> {
  if (isRound(message)) {
    const { entering } = await tree.between(message.id, scene.head);
    const answer = entering.findIndex((it) => !isRound(it));
    return entering.slice(0, answer === -1 ? undefined : answer).at(-1) ?? message;
  }
  return (await tree.tail(message.id, isRound)).find(isRound);
}

/** Where the owner chooses the speakers, whoever answered the round has the floor again. */
async function replayOccasion(
  { store }: Playhouse,
  scene: Scene,
  tree: Tree,
  round: Message,
): Promise<Occasion> {
  if (scene.settings.replies !== "manual") return { kind: "round" };
  const answer = (await tree.between(round.id, scene.head)).entering.find(isReply);
  const member = (await castOf(store, scene)).find(({ id }) => id === answer?.speaker.id);
  return member ? { kind: "floor", speakerId: member.id } : { kind: "round" };
}

/** Runs a round again as it now reads, on a new branch. */
export function replay(house: Playhouse, asker: Asker, messageId?: number): Promise<void> {
  return request(house, asker, async (scene, tree) => {
    const { entering } = await tree.between(scene.head, messageId ?? scene.head);
    if (entering.length > 0) {
      throw new Refusal("That message is no longer part of the story. Choose one that is.");
    }
    const round = await roundOf(scene, tree, await tree.get(messageId ?? scene.head));
    if (!round) {
      throw new Refusal("Nobody has written anything to replay yet. Write something first.");
    }
    if (currentRequest(await tree.tail(round.id, (it) => !isRound(it))).length === 0) {
      throw new Refusal(
        "That round's messages were deleted. Use `/reply regenerate` or `/reply undo` instead.",
      );
    }
    const marked = round.id === scene.head ? scene : leavingBehind(scene);
    return putUnderway(house, marked, {
      from: round.id,
      occasion: await replayOccasion(house, scene, tree, round),
      ...(await unfinishedAt(house.store, scene, round.id)),
    });
  });
}
