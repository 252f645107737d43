import { isNarrator } from "../card.ts";
import { type CastMember, knowsOnlyWitnessed } from "../cast.ts";
import type { Witnessed } from "../witnesses.ts";
import { knowsPin, type PinnedPost, type TypedPin } from "./pins.ts";

/** Another scene of the campaign, with the end of the branch that was read there. */
export interface OtherScene {
  sceneId: string;
  leaf: number;
  title: string;
}

/** The pins that count on one branch. `from` is absent for the scene's own. */
export interface BranchPins {
  from?: OtherScene;
  typedPins: readonly TypedPin[];
  postPins: readonly PinnedPost[];
}

/** What it takes to recall from another scene. */
export interface LinkedStory extends BranchPins {
  from: OtherScene;
  castIds: readonly string[];
}

/** A character who knows only what they witnessed of a scene. */
export interface Witness {
  id: string;
  /** What records no witnesses is known to that scene's cast alone. */
  inCast: boolean;
}

/** Undefined if they know the whole of their own scene. */
export const witnessHere = (
  settings: Parameters<typeof knowsOnlyWitnessed>[0],
  member: CastMember,
): Witness | undefined =>
  knowsOnlyWitnessed(settings, member) ? { id: member.id, inCast: true } : undefined;

/** Undefined for a narrator, who knows the whole of every scene. */
export const witnessIn = ({ castIds }: LinkedStory, { id, card }: CastMember) =>
  isNarrator(card) ? undefined : { id, inCast: castIds.includes(id) };

/** With no witness, everything is known. */
export const isKnownTo = (witness: Witness | undefined, { witnesses }: Witnessed): boolean =>
  !witness || (witnesses?.includes(witness.id) ?? witness.inCast);

/** The pins that one character knows. A note for them alone needs no witnessing. */
export const pinsKnownTo = (
  characterId: string,
  witness: Witness | undefined,
  { from, typedPins, postPins }: BranchPins,
): BranchPins => ({
  ...(from && { from }),
  typedPins: typedPins.filter((pin) =>
    pin.character ? knowsPin(characterId, pin) : isKnownTo(witness, pin),
  ),
  postPins: postPins.filter(({ message }) => isKnownTo(witness, message)),
});
