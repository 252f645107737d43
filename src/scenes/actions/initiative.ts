import { Refusal } from "../../lib/refusal.ts";
import type { Store } from "../../storage/store.ts";
import { type Ranked, rolledOrder, typedOrder } from "../../story/initiative/order.ts";
import {
  hasInitiative,
  playerAtTurn,
  playersInOrder,
  type UnderInitiative,
} from "../../story/initiative/turns.ts";
import { expecting, inPostedOrder } from "../../story/rounds.ts";
import type { Scene } from "../../story/scene.ts";
import { castOf } from "../cast.ts";
import { closeRound } from "../exchange/begin.ts";
import type { Asker, Exchanges } from "../exchange/exchanges.ts";
import { participantsOf } from "../initiative.ts";
import { assertPlaying, changeOpenScene } from "../status.ts";

function assertInitiative(scene: Scene): asserts scene is UnderInitiative {
  if (!hasInitiative(scene)) {
    throw new Refusal("Initiative is not running. The owner begins it with `/initiative start`.");
  }
}

interface Start extends Asker {
  /** The order as typed. Without it, the dice decide. */
  order: string | undefined;
  /** By member: their name on the server, by which the order may name them too. */
  serverNames: ReadonlyMap<string, string>;
  dice(): number;
}

/** Starts initiative, or starts it anew, and resolves with the order. */
export async function startInitiative(exchanges: Exchanges, start: Start): Promise<Ranked[]> {
  let ranked: Ranked[] = [];
  await exchanges.changeWhenIdle(start.sceneId, async (scene, tx) => {
    assertPlaying(scene);
    const everyone = (await participantsOf(tx.store, scene, await castOf(tx.store, scene))).map(
      (it) => ({ ...it, otherNames: [...it.otherNames, start.serverNames.get(it.id) ?? ""] }),
    );
    if (everyone.every(({ isCast }) => isCast)) {
      throw new Refusal(
        "Nobody is playing yet. Let the players write first, or use `/scene players add:`.",
      );
    }
    ranked =
      start.order === undefined
        ? rolledOrder(everyone, inPostedOrder(scene.arrivals), start.dice)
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

/** Ends the turn, whoever's it is. It is refused while replies are written, or it would skip the next. */
export async function endTurn(exchanges: Exchanges, { sceneId, actorId }: Asker): Promise<void> {
  await exchanges.changeWhenIdle(sceneId, (scene) => {
    assertPlaying(scene);
    assertInitiative(scene);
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
