import type { Store } from "../../storage/store.ts";
import { sameName } from "../../story/lookup.ts";
import type { PlayerLine } from "../../story/message.ts";
import { lastToWrite } from "../../story/party.ts";
import { wantedName } from "../../story/players.ts";
import type { Scene } from "../../story/scene.ts";
import { partyOf } from "../party.ts";
import { type Member, personaIn } from "../personas.ts";

/** The character that a member plays in one scene, as other scenes can be searched for them. */
export interface RecapCharacter {
  memberId: string;
  name: string;
  /** All that they have gone by in that scene. */
  names: string[];
  /** The member plays as themselves, under whatever their server name was at the time. */
  isSelf: boolean;
}

/** The member's own character in a scene, whom no proxy bot posts for, if they have written there. */
function ownCharacter({ players }: Scene, memberId: string): RecapCharacter | undefined {
  const player = players.find((it) => it.memberId === memberId);
  if (!player) return undefined;
  const { name, persona, formerNames = [] } = player;
  const names = [name, ...formerNames, ...(persona ? [persona.name] : [])];
  return { memberId, name, names, isSelf: !persona };
}

/** Whom a member last wrote as in a scene, or else would write as. */
export async function characterPlayedIn(
  store: Store,
  scene: Scene,
  member: Member,
): Promise<RecapCharacter> {
  const memberId = member.id;
  const theirs = (await partyOf(store, scene)).filter(({ id }) => id === memberId);
  const last = theirs.length > 0 ? lastToWrite(theirs) : undefined;
  if (last?.proxied) return { memberId, name: last.name, names: [last.name], isSelf: false };
  const persona = await personaIn(store, scene, memberId);
  const name = persona?.name ?? member.name;
  return ownCharacter(scene, memberId) ?? { memberId, name, names: [name], isSelf: !persona };
}

/** Returns a test of whether one of a scene's lines is this character's, and not another of the member's. */
export function linesOfCharacter(scene: Scene, { memberId, names, isSelf }: RecapCharacter) {
  const isTheirName = (name: string) =>
    names.some((it) => sameName(wantedName(it), wantedName(name)));
  const own = ownCharacter(scene, memberId);
  // `/persona` in a scene renames the member's character, who stays the same one.
  const isOwn = own !== undefined && ((own.isSelf && isSelf) || own.names.some(isTheirName));
  return ({ authorId, name, proxied }: PlayerLine): boolean =>
    authorId === memberId && ((isOwn && !proxied) || isTheirName(name));
}
