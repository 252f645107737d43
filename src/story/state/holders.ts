import { sameName } from "../lookup.ts";
import { isKnownMember } from "../players.ts";
import type { Scene } from "../scene.ts";
import { playerOf } from "./slots.ts";

// A player's state is kept under their name. These rules keep another member from reaching it by that name.

/**
 * The names with saved state that belong to other members, even to one who is away or has changed
 * persona. A proxy may still go by a name that is a proxy's, since members can share a character.
 */
export function namesHeldFrom(scene: Scene, memberId: string, proxied: boolean): string[] {
  const { players, party = [], savedState } = scene;
  const isOthers = (it: { memberId: string }) => it.memberId !== memberId;
  const hasState = (name: string) =>
    savedState.some(({ id }) => sameName(playerOf(id) ?? "", name));
  const isShared = (name: string) =>
    proxied && party.some((it) => it.proxied && sameName(it.name, name));
  return [
    ...players.filter(isOthers).flatMap(({ name, formerNames = [] }) => [name, ...formerNames]),
    ...party.filter(isOthers).map(({ name }) => name),
  ].filter((name) => hasState(name) && !isShared(name));
}

/** Of the members who share a character, only the first to play them may correct their state. */
export function isFirstToPlay({ party = [] }: Scene, memberId: string, name: string): boolean {
  const first = party.find((it) => isKnownMember(it.memberId) && sameName(it.name, name));
  return !first || first.memberId === memberId;
}
