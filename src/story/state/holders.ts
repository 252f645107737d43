import { sameName } from "../lookup.ts";
import type { PartyEntry } from "../party.ts";
import { goesBy, isCharacter } from "../played-character.ts";
import { isKnownMember, type ScenePlayer } from "../players.ts";
import type { Scene } from "../scene.ts";
import { playerOf } from "./slots.ts";

// A player's state is kept under their name. These rules keep another member from reaching it by that name.

function othersNames({ players, party }: Players, memberId: string): string[] {
  const isOthers = (it: { memberId: string }) => it.memberId !== memberId;
  return [
    ...players.filter(isOthers).flatMap(({ name, formerNames = [] }) => [name, ...formerNames]),
    ...party.filter(isOthers).map(({ name }) => name),
  ];
}

export const hasStateSaved = ({ savedState }: Scene, name: string): boolean =>
  savedState.some(({ id }) => sameName(playerOf(id) ?? "", name));

/**
 * The names with saved state that belong to other members, even to one who is away or has changed
 * persona. A proxy may still go by a name that is a proxy's, since members can share a character.
 */
export function namesHeldFrom(scene: Scene, memberId: string, proxied: boolean): string[] {
  const { players, party = [] } = scene;
  const isShared = (name: string) =>
    proxied && party.some((it) => it.proxied && sameName(it.name, name));
  return othersNames({ players, party }, memberId).filter(
    (name) => hasStateSaved(scene, name) && !isShared(name),
  );
}

/** Of the members who share a character, only the first to play them may correct their state. */
export function isFirstToPlay({ party = [] }: Scene, memberId: string, name: string): boolean {
  const first = party.find((it) => isKnownMember(it.memberId) && sameName(it.name, name));
  return !first || first.memberId === memberId;
}

/** Who has played in a scene. `party` is its list, which a scene of an earlier release does not store. */
export interface Players {
  players: readonly ScenePlayer[];
  party: readonly PartyEntry[];
}

/** A player's character in one scene: the name that their state is under, and whoever plays them. */
export interface StateHolder {
  name: string;
  entries: PartyEntry[];
}

export const characterCalled = ({ party }: Players, name: string): StateHolder => ({
  name,
  entries: party.filter((it) => sameName(it.name, name)),
});

/**
 * Whose state a character of one scene has in another. A character whom several members share is that
 * of the first to play them here.
 */
export function characterElsewhere(
  here: Players,
  { name, entries }: StateHolder,
  there: Players,
): StateHolder | undefined {
  const holder = entries.find((it) => isKnownMember(it.memberId)) ?? entries[0];
  if (!holder) return undefined;
  const { memberId } = holder;
  const isHolders = (it: { memberId: string }) => it.memberId === memberId;
  const me = here.players.find(isHolders);
  const character = { memberId, name, isSelf: !holder.proxied && !!me && !me.persona };
  const own = there.party.filter((it) => isCharacter(character, there.players, it));
  const named = own.find((it) => goesBy(character, it.name));
  if (named) return characterCalled(there, named.name);

  // The party's list has only the persona that a member plays now.
  const unproxied = there.party.find((it) => isHolders(it) && !it.proxied);
  const former = there.players.find(isHolders)?.formerNames?.find((it) => goesBy(character, it));
  if (unproxied && former !== undefined) {
    // A name that had no state when it was given up may have been taken since.
    const taken = othersNames(there, memberId).some((it) => sameName(it, former));
    return taken ? undefined : { name: former, entries: [unproxied] };
  }
  return own[0] && characterCalled(there, own[0].name);
}
