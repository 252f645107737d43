import type { Snapshot } from "../../pipeline/snapshot.ts";
import { readsReplies, worksOnReplies } from "../../pipeline/try-fragment.ts";
import { cardSchema } from "../../story/card.ts";
import { type CastMember, NARRATOR, speakerOf } from "../../story/cast.ts";
import type { Fragment } from "../../story/fragments/fragment.ts";
import {
  childMessage,
  isReply,
  isRound,
  type NewMessage,
  rootMessage,
} from "../../story/message.ts";
import { distinctName } from "../../story/players.ts";
import type { Actor } from "../access.ts";
import { replyWithoutExchange } from "../cast.ts";

// The sample story that a fragment's test adds to a scene.

/** Speaks in a test that has no cast. */
export const DEFAULT_SPEAKER: CastMember = {
  ...NARRATOR,
  card: cardSchema.parse({ name: "Narrator" }),
  muted: false,
  out: false,
  sheet: "Tells the story.",
};

export interface SampleWanted {
  sample?: string | undefined;
  /** With no sample and no story, it runs on a built-in sample, and is not refused. */
  orBuiltIn?: boolean;
}

/** A round, a reply or both, to follow the scene's story. */
interface Sample {
  round?: string;
  reply?: string;
}

/** Enough happens in it for most fragments to have something to rule on, record or edit. */
const BUILT_IN = {
  round: "I force the cellar door, and try to talk the guard into coming down with me.",
  reply:
    'The door gives way, and a nail tears your hand. Below, something pale lifts its many faces, and your mind reels. The guard sighs, and hands you her lantern. "Go alone. I trust you less every minute."',
};

/** What to add to the story: the sample that was given, or else the built-in one if it is needed. */
export function sampleFor(
  { recent }: Snapshot,
  fragment: Fragment,
  { sample, orBuiltIn }: SampleWanted,
): Sample {
  if (sample) return worksOnReplies(fragment) ? { reply: sample } : { round: sample };
  if (!orBuiltIn) return {};
  if (!readsReplies(fragment)) return recent.some(isRound) ? {} : { round: BUILT_IN.round };
  return recent.some(isRound) && recent.some(isReply) ? {} : BUILT_IN;
}

function withMessage(snapshot: Snapshot, content: NewMessage): Snapshot {
  const parent = snapshot.recent.at(-1) ?? rootMessage(0);
  const message = childMessage(parent, content, parent.id + 1, 0);
  const { history, recent } = snapshot;
  return { ...snapshot, history: [...history, message], recent: [...recent, message] };
}

export function withSample(snapshot: Snapshot, { round, reply }: Sample, actor: Actor): Snapshot {
  if (!round && !reply) return snapshot;
  const known = snapshot.players.find(({ id }) => id === actor.id);
  const player = known ?? { id: actor.id, name: distinctName(actor.name, []), description: "" };
  const at = snapshot.recent.at(-1)?.at ?? 0;
  const line = { postId: "0", authorId: actor.id, name: player.name, at };
  const speaker = speakerOf(snapshot.cast[0] ?? DEFAULT_SPEAKER);
  const joined = known ? snapshot : { ...snapshot, players: [...snapshot.players, player] };
  const asked = round
    ? withMessage(joined, { kind: "round", lines: [{ ...line, text: round }] })
    : joined;
  return reply ? withMessage(asked, replyWithoutExchange(speaker, reply)) : asked;
}
