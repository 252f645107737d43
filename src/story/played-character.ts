import { sameName } from "./lookup.ts";
import { type ScenePlayer, wantedName } from "./players.ts";

// Who a player's character is across a campaign's scenes, for their state and for their recap alike:
// the same member under the same name, or under no persona. Another persona is another character.

export interface PlayedCharacter {
  memberId: string;
  name: string;
  /** The member plays as themselves, under whatever their server name was at the time. */
  isSelf: boolean;
}

export const goesBy = (character: PlayedCharacter, name: string): boolean =>
  sameName(wantedName(character.name), wantedName(name));

/** Whether the author of a line, in the scene that has these `players`, is this character. */
export function isCharacter(
  character: PlayedCharacter,
  players: readonly ScenePlayer[],
  { memberId, name, proxied }: { memberId: string; name: string; proxied?: boolean | undefined },
): boolean {
  if (memberId !== character.memberId) return false;
  if (goesBy(character, name)) return true;
  const player = players.find((it) => it.memberId === memberId);
  const isSelf = !proxied && !!player && !player.persona && !player.formerNames?.includes(name);
  return isSelf && character.isSelf;
}
