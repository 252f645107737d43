import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../lib/groups.ts";
import { Refusal } from "../lib/refusal.ts";
import type { Store } from "../storage/store.ts";
import { type CastMember, castMemberNames, narratorOf } from "../story/cast.ts";
import type { ExchangeCause } from "../story/exchange.ts";
import type { Participant } from "../story/initiative/order.ts";
import { takesTurns, type UnderInitiative, withCurrentOrder } from "../story/initiative/turns.ts";
import { lastToWrite } from "../story/party.ts";
import { isKnownMember } from "../story/players.ts";
import type { Scene } from "../story/scene.ts";
import { castOf } from "./cast.ts";
import { partyOf } from "./party.ts";

/** Everyone who takes turns in the scene as it stands: the players, then the cast. */
export async function participantsOf(
  store: Store,
  scene: Scene,
  cast: readonly CastMember[],
): Promise<Participant[]> {
  const party = (await partyOf(store, scene)).filter(({ id }) => isKnownMember(id));
  // A member has one turn, however many characters they proxy, under the name that they last used.
  const players = [...groupBy(party, ({ id }) => id)].map(([id, own]) => ({
    id,
    name: lastToWrite(own).name,
    isCast: false,
    otherNames: own.map(({ name }) => name),
  }));
  return [
    ...players,
    ...cast
      .filter(takesTurns)
      .map((it) => ({ id: it.id, name: it.name, isCast: true, otherNames: castMemberNames(it) })),
  ];
}

/** A new take of a reply is no turn, so it does not give the next player more time. */
async function isCastTakingTurns(store: Store, { id, underway }: Scene): Promise<boolean> {
  if (!underway || underway.failure) return false;
  return (await store.exchanges.get([id, underway.exchange]))?.occasion.kind === "turns";
}

/** The scene with its order and its turn's clock up to date. It is the same object if they were. */
export async function withCurrentInitiative(store: Store, scene: UnderInitiative, now: number) {
  const cast = await castOf(store, scene);
  const current = withCurrentOrder(scene, cast, await participantsOf(store, scene, cast));
  const hasBegun = scene.status === "playing" && !(await isCastTakingTurns(store, scene));
  const since = hasBegun ? (current.initiative.since ?? now) : undefined;
  const { order, turn } = current.initiative;
  const old = scene.initiative;
  if (isDeepStrictEqual([order, turn, since], [old.order, old.turn, old.since])) return scene;
  return { ...current, initiative: { ...current.initiative, since } };
}

/**
 * What starts an exchange after message `from`. A round is answered, and answered again, by those whose
 * turns it held. Where there are none, only a narrator can say more without acting out of turn.
 */
export async function causeInTurn(
  store: Store,
  scene: UnderInitiative,
  from: number,
  occasion: ExchangeCause,
): Promise<ExchangeCause> {
  if (occasion.kind !== "round" && occasion.kind !== "continue") return occasion;
  const move = scene.initiative.moves.find(({ round }) => round === from);
  if (move?.speakerIds.length) return { kind: "turns", speakerIds: move.speakerIds };
  // A round from before initiative is replayed as it was played.
  if (!move && occasion.kind === "round") return occasion;
  const narrator = narratorOf(await castOf(store, scene));
  if (narrator) return { kind: "floor", speakerId: narrator.id };
  throw new Refusal(
    "The table is taking turns, and nobody in the cast has one now. `/go` moves the turn on, and the owner can use `/cast speak`.",
  );
}
