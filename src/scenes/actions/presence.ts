import { quoted, Refusal } from "../../lib/refusal.ts";
import type { Store, Transaction } from "../../storage/store.ts";
import { isNarrator } from "../../story/card.ts";
import type { CastMember } from "../../story/cast.ts";
import { isGreeting, ROOT } from "../../story/message.ts";
import { keepingWitnesses, outWith } from "../../story/presence.ts";
import { castIdsOf, type Scene } from "../../story/scene.ts";
import type { Exchanges } from "../exchange/exchanges.ts";

/** The scene with a character out of the room, or in it, from the end of its active branch on. */
async function withOut({ tree }: Transaction, scene: Scene, id: string, isOut: boolean) {
  const out = outWith(scene.out, id, isOut);
  await tree.put({ ...(await tree.get(scene.head)), out });
  return { ...scene, out };
}

/** Whoever joins before the story is past its greeting has been there from the start. */
async function witnessOpening({ tree }: Transaction, scene: Scene, ids: readonly string[]) {
  const head = await tree.get(scene.head);
  if (head.parent !== ROOT || !isGreeting(head) || scene.arrivals.length > 0) return;
  for (const greeting of await tree.childrenOf(scene, await tree.get(ROOT))) {
    const witnesses = greeting.witnesses && [...new Set([...greeting.witnesses, ...ids])].sort();
    if (isGreeting(greeting) && !greeting.chapter) await tree.put({ ...greeting, witnesses });
  }
}

/** The scene `after` a change of cast, with whoever has joined in the room. */
export async function withNewcomers(tx: Transaction, before: Scene, after: Scene): Promise<Scene> {
  const newcomers = castIdsOf(after).filter((id) => !castIdsOf(before).includes(id));
  let scene = after;
  // Someone may have been removed while they were out.
  for (const id of newcomers)
    if (scene.out?.includes(id)) scene = await withOut(tx, scene, id, false);
  if (newcomers.length > 0) await witnessOpening(tx, scene, newcomers);
  // Where all know everything, a newcomer reads the open round, which so need not be cut in two.
  return scene.settings.knowledge === "witnessed" ? keepingWitnesses(before, scene) : scene;
}

/** Who is out once the story is where a command takes it. A new take or a replay moves it with its first reply. */
export async function outAfterMove(store: Store, sceneId: string): Promise<Scene["out"]> {
  const scene = await store.scenes.require(sceneId);
  const { underway } = scene;
  const exchange = underway && (await store.exchanges.get([sceneId, underway.exchange]));
  if (!exchange || exchange.replies.length > 0) return scene.out;
  const { occasion, from } = exchange;
  const tree = store.tree(sceneId);
  if (occasion.kind !== "retake") return (await tree.get(from)).out;
  return (await tree.presenceForTake(scene, await tree.get(occasion.of))).out;
}

/** Whether a failed exchange would start from before the head, and so from before a move that hangs there. */
async function retryWouldGoBack({ exchanges }: Transaction, { id, head, underway }: Scene) {
  const failed = underway && (await exchanges.get([id, underway.exchange]));
  // A new take keeps the room as it is.
  return failed?.replies.length === 0 && failed.from !== head && failed.occasion.kind !== "retake";
}

interface Move {
  sceneId: string;
  /** The id of the command that asks for it, which tells the posts before it from those after. */
  commandId: string;
  member: CastMember;
  out: boolean;
}

/** Sends a character out of the room, or brings them back. */
export function moveCharacter(exchanges: Exchanges, { sceneId, commandId, member, out }: Move) {
  const name = quoted(member.name);
  if (out && isNarrator(member.card)) {
    throw new Refusal(`${name} narrates, and so sees everything. \`/cast mute\` silences them.`);
  }
  return exchanges.changeWhenIdle(sceneId, async (scene, tx) => {
    if (out === (scene.out?.includes(member.id) ?? false)) {
      throw new Refusal(
        out
          ? `${name} is already out of the room. \`/cast enter\` brings them back.`
          : `${name} is already in the room.`,
      );
    }
    const moved = keepingWitnesses(scene, await withOut(tx, scene, member.id, out), commandId);
    return (await retryWouldGoBack(tx, scene)) ? { ...moved, underway: null } : moved;
  });
}
