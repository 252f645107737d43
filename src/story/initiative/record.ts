import { z } from "zod";

/** How many moves are kept, and so how far back the turn follows an undo. */
const MOVES_KEPT = 100;

const placeSchema = z.object({
  /** A member's id, or a character's. It is empty for a member who was erased. */
  id: z.string(),
  isCast: z.boolean(),
  /** They took no turns when the order was last brought up to date, as when their only line was deleted. */
  away: z.boolean().optional(),
});

/** A round with which the turn moved from one place to another, and who was to answer that round. */
const moveSchema = z.object({
  round: z.number(),
  from: z.number(),
  to: z.number(),
  speakerIds: z.array(z.string()),
});

export const initiativeSchema = z.object({
  /** It only grows at its end, so that a place's index holds. Whoever is away is passed over. */
  order: z.array(placeSchema),
  /** The index of the place whose turn it is. It moves as a round closes, ahead of the replies. */
  turn: z.number(),
  /** When that turn began. Undefined until the cast before it has finished, and during a pause. */
  since: z.number().optional(),
  /** When the turn came by an undo, or from someone who had gone: the time of the last line before that, which is no turn. */
  outOfTurnUntil: z.number().optional(),
  /** After Stop or an X-card, nothing moves by itself until someone writes. */
  rests: z.boolean(),
  /** How many players' turns in a row have run out with nothing written. */
  missed: z.number(),
  /** Whoever last moved the turn on. They pay for an exchange whose round has no lines. */
  payers: z.array(z.string()),
  /** The latest moves, on any branch, oldest first. */
  moves: z.array(moveSchema),
});

export type Initiative = z.infer<typeof initiativeSchema>;
export type InitiativePlace = z.infer<typeof placeSchema>;
export type TurnMove = z.infer<typeof moveSchema>;

export const withMove = (initiative: Initiative, move: TurnMove): Initiative => ({
  ...initiative,
  turn: move.to,
  moves: [...initiative.moves, move].slice(-MOVES_KEPT),
});

/** Gives the turn to a place although no round has closed. Nothing in the open round counts as that turn. */
export const withTurnAt = (initiative: Initiative, turn: number, open: Lines): Initiative => ({
  ...initiative,
  turn,
  since: undefined,
  outOfTurnUntil: Math.max(0, ...open.map(({ at }) => at)),
});

type Lines = readonly { at: number }[];
type Messages = readonly { id: number }[];
type Table = { initiative?: Initiative; called: boolean; arrivals: Lines };

/** The scene with the turn where the story has it, once these messages have left and entered the branch. */
export function withTurnOnBranch<T extends Table>(
  scene: T,
  leaving: Messages,
  entering: Messages,
): T {
  const { initiative } = scene;
  if (!initiative) return scene;
  const movesIn = (messages: Messages) =>
    initiative.moves.filter(({ round }) => messages.some(({ id }) => id === round));
  const turn = movesIn(entering).at(-1)?.to ?? movesIn(leaving)[0]?.from;
  if (turn === undefined) return scene;
  // A cast member whose turn has been undone must not take it again unasked.
  const rests = initiative.order[turn]?.isCast ?? false;
  return {
    ...scene,
    called: false,
    initiative: { ...withTurnAt(initiative, turn, scene.arrivals), rests },
  };
}

export const initiativeWithout = (initiative: Initiative, memberId: string): Initiative => ({
  ...initiative,
  order: initiative.order.map((place) => (place.id === memberId ? { ...place, id: "" } : place)),
  payers: initiative.payers.filter((id) => id !== memberId),
});

/** For a checkpoint that ends at `head`. It gives later ids anew, and its turn begins when it is opened. */
export const initiativeUpTo = (initiative: Initiative, head: number): Initiative => ({
  ...initiative,
  since: undefined,
  rests: true,
  moves: initiative.moves.filter(({ round }) => round <= head),
});
