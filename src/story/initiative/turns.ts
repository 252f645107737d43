import { isNarrator } from "../card.ts";
import { type CastMember, maySpeak, narratorOf } from "../cast.ts";
import { isKnownMember } from "../players.ts";
import { isPresent } from "../roster.ts";
import type { Scene } from "../scene.ts";
import {
  type Initiative,
  type InitiativePlace,
  type TurnMove,
  withMove,
  withTurnAt,
} from "./record.ts";

// Whose turn it is under initiative, and whose it is next.

type Table = Pick<
  Scene,
  "roster" | "ownerId" | "coOwnerIds" | "initiative" | "arrivals" | "called"
>;

export type UnderInitiative<T = Scene> = T & { initiative: Initiative };

export const hasInitiative = <T extends Table>(scene: T): scene is UnderInitiative<T> =>
  scene.initiative !== undefined;

export const takesTurns = (member: CastMember): boolean =>
  maySpeak(member) && !isNarrator(member.card);

const isPlayerHere = (scene: Table, { id, isCast, away }: InitiativePlace) =>
  !isCast && !away && isKnownMember(id) && isPresent(scene, id);

/** False for a place that is passed over: its player has gone, or its character cannot speak. */
const isFilled = (scene: Table, cast: readonly CastMember[], place: InitiativePlace) =>
  place.isCast
    ? cast.some((it) => it.id === place.id && takesTurns(it))
    : isPlayerHere(scene, place);

export const playersInOrder = (scene: UnderInitiative<Table>): string[] =>
  scene.initiative.order.filter((place) => isPlayerHere(scene, place)).map(({ id }) => id);

export const isCastsTurn = ({ order, turn }: Initiative): boolean => order[turn]?.isCast ?? false;

/** The member whose turn it is, if it is a player's. */
export function playerAtTurn(scene: UnderInitiative<Table>): string | undefined {
  const place = scene.initiative.order[scene.initiative.turn];
  return place && isPlayerHere(scene, place) ? place.id : undefined;
}

/** What the player whose turn it is has written in the open round. A roll does not count. */
export function linesOfTurn(scene: UnderInitiative<Table>) {
  const player = playerAtTurn(scene);
  const { outOfTurnUntil = 0 } = scene.initiative;
  return scene.arrivals.filter(
    (it) => it.authorId === player && !it.roll && it.at > outOfTurnUntil,
  );
}

/** Each filled place once, with its index, going round the order from index `first`. */
function filledFrom(scene: UnderInitiative, cast: readonly CastMember[], first: number) {
  const all = scene.initiative.order.map((place, index) => ({ ...place, index }));
  return [...all.slice(first), ...all.slice(0, first)].filter((it) => isFilled(scene, cast, it));
}

type NextMove = Pick<TurnMove, "to" | "speakerIds">;

/**
 * Who speaks when the open round closes, and whose turn it is then. The narrator answers what a player's
 * turn brought, and the cast follows up to the next player. Those past `max-replies` get a round of their own.
 */
export function nextMove(scene: UnderInitiative, cast: readonly CastMember[]): NextMove {
  const { initiative, settings, arrivals } = scene;
  const { turn } = initiative;
  const isManual = settings.replies === "manual";
  const castBegins = isCastsTurn(initiative) && !isManual;
  const narrator = !isManual && !castBegins && arrivals.length > 0 && narratorOf(cast);
  const speakerIds = narrator ? [narrator.id] : [];
  for (const { id, isCast, index } of filledFrom(scene, cast, castBegins ? turn : turn + 1)) {
    if (!isCast || isManual || speakerIds.length === settings.maxReplies) {
      return { to: index, speakerIds };
    }
    speakerIds.push(id);
  }
  return { to: turn, speakerIds };
}

/** Whether the turn has been written or called off, or belongs to `speakerId`, who is about to speak. */
export function isTurnTaken(scene: UnderInitiative<Table>, speakerId?: string): boolean {
  const { order, turn } = scene.initiative;
  return scene.called || linesOfTurn(scene).length > 0 || order[turn]?.id === speakerId;
}

/** The move that ends a turn with one chosen speaker. If their own turn is next, that was it. */
export function moveWithSpeaker(
  scene: UnderInitiative,
  cast: readonly CastMember[],
  speakerId: string,
): NextMove {
  const { turn } = scene.initiative;
  const [next, afterNext] = filledFrom(scene, cast, turn + 1);
  const to = (next?.id === speakerId ? afterNext : next)?.index ?? turn;
  return { to, speakerIds: [speakerId] };
}

/** The initiative once the scene's open round has closed with this move. */
export function afterMove(scene: UnderInitiative, move: Omit<TurnMove, "from">): Initiative {
  const { initiative, called, arrivals } = scene;
  const ranOut = isCastsTurn(initiative) ? 0 : 1;
  const missed = called || arrivals.length > 0 ? 0 : initiative.missed + ranOut;
  return { ...withMove(initiative, { ...move, from: initiative.turn }), rests: false, missed };
}

/** The scene with newcomers at the end of the order, and the turn moved on from anyone who has gone. */
export function withCurrentOrder(
  scene: UnderInitiative,
  cast: readonly CastMember[],
  everyone: readonly InitiativePlace[],
): UnderInitiative {
  const { order, turn } = scene.initiative;
  const newcomers = everyone.filter(({ id }) => !order.some((place) => place.id === id));
  const places = [...order, ...newcomers].map(({ id, isCast }) =>
    everyone.some((it) => it.id === id) ? { id, isCast } : { id, isCast, away: true },
  );
  const joined = { ...scene, initiative: { ...scene.initiative, order: places } };
  const [next] = filledFrom(joined, cast, turn);
  // With no player left the turn stays, for whoever comes back to it.
  if (!next || next.index === turn || playersInOrder(joined).length === 0) return joined;
  const initiative = withTurnAt(joined.initiative, next.index, scene.arrivals);
  return { ...joined, called: false, initiative };
}
