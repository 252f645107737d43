import { Refusal } from "../../lib/refusal.ts";
import type { Store, Transaction } from "../../storage/store.ts";
import { type Ranked, rolledOrder, typedOrder } from "../../story/initiative/order.ts";
import {
  hasInitiative,
  playerAtTurn,
  playersInOrder,
  type UnderInitiative,
} from "../../story/initiative/turns.ts";
import { isRound } from "../../story/message.ts";
import { SEARCH_LIMIT } from "../../story/party.ts";
import { expecting } from "../../story/rounds.ts";
import type { Scene } from "../../story/scene.ts";
import { castOf } from "../cast.ts";
import { closeRound } from "../exchange/begin.ts";
import type { Asker, Exchanges } from "../exchange/exchanges.ts";
import { participantsOf } from "../initiative.ts";
import { assertPlaying, changeOpenScene } from "../status.ts";
import { secretRollsIn } from "./roll.ts";

function assertInitiative(scene: Scene): asserts scene is UnderInitiative {
  if (!hasInitiative(scene)) {
    throw new Refusal("Initiative is not running. The owner begins it with `/initiative start`.");
  }
}

interface Start extends Asker {
  /** The order as typed. Without it, the dice decide. */
  order: string | undefined;
  dice(): number;
}

/** A roll closes its round at most tables, so one that has been answered counts for this long. */
const ROLL_COUNTS_MS = 15 * 60_000;

/** The open round's rolls and other recent ones, secret ones too, oldest first. */
async function latestRolls({ store, tree, now }: Transaction, scene: Scene) {
  const isRecent = ({ at }: { at: number }) => now - at <= ROLL_COUNTS_MS;
  const branch = await tree.branchBackTo(
    scene.head,
    (it, count) => !isRecent(it) || count === SEARCH_LIMIT,
  );
  const lines = [
    ...branch.filter(isRound).flatMap((it) => it.lines.filter(isRecent)),
    ...scene.arrivals,
  ];
  const secret = (await secretRollsIn(store, scene)).filter(isRecent);
  return [...lines.filter(({ roll }) => roll), ...secret].sort((a, b) => a.at - b.at);
}

/** Starts initiative, or starts it anew, and resolves with the order. */
export async function startInitiative(exchanges: Exchanges, start: Start): Promise<Ranked[]> {
  let ranked: Ranked[] = [];
  await exchanges.changeWhenIdle(start.sceneId, async (scene, tx) => {
    assertPlaying(scene);
    const everyone = await participantsOf(tx.store, scene, await castOf(tx.store, scene));
    if (everyone.every(({ isCast }) => isCast)) {
      throw new Refusal(
        "Nobody is playing yet. Let the players write first, or use `/scene players add:`.",
      );
    }
    ranked =
      start.order === undefined
        ? rolledOrder(everyone, await latestRolls(tx, scene), start.dice)
        : typedOrder(start.order, everyone);
    const order = ranked.map(({ id, isCast }) => ({ id, isCast }));
    const fresh = { turn: 0, since: tx.now, rests: false, missed: 0, moves: [] };
    // What has been written so far is story, but nobody's turn.
    const closed = await closeRound(tx, scene);
    return { ...closed, called: false, initiative: { order, payers: [start.actorId], ...fresh } };
  });
  return ranked;
}

const calledBy = (scene: UnderInitiative, actorId: string): Scene => ({
  ...scene,
  called: true,
  initiative: { ...scene.initiative, payers: [actorId] },
});

/**
 * Ends the turn, whoever's it is. It is refused while replies are written, or it would skip the next.
 * So is a `/go` with nothing to answer, which may have been meant for a turn that has just closed.
 */
export async function endTurn(exchanges: Exchanges, asker: Asker, by: "go" | "next") {
  const { sceneId, actorId } = asker;
  await exchanges.changeWhenIdle(sceneId, (scene) => {
    assertPlaying(scene);
    assertInitiative(scene);
    const isAnothers = (playerAtTurn(scene) ?? actorId) !== actorId;
    if (by === "go" && isAnothers && scene.arrivals.length === 0) {
      throw new Refusal(
        "It is another player's turn, and nobody has written in it. The owner can skip it with `/initiative next`.",
      );
    }
    return calledBy(scene, actorId);
  });
}

/** Ends a player's own turn. They may do so while the cast before them is still writing. */
export async function passTurn(store: Store, { sceneId, actorId }: Asker): Promise<void> {
  await store.changeScene(sceneId, (scene) => {
    assertPlaying(scene);
    assertInitiative(scene);
    if (playerAtTurn(scene) !== actorId) {
      throw new Refusal("It is not your turn. Pass when it is, or use `/leave` to step away.");
    }
    return calledBy(scene, actorId);
  });
}

export async function endInitiative(store: Store, sceneId: string): Promise<void> {
  await changeOpenScene(store, sceneId, (scene) => {
    assertInitiative(scene);
    // Each turn was a round, so at a large table some players would no longer count as active.
    const roster = expecting(scene.roster, playersInOrder(scene));
    return { ...scene, roster, called: false, initiative: undefined };
  });
}
