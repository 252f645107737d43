import type { Store } from "../../storage/store.ts";
import { lastToWrite } from "../../story/party.ts";
import type { PlayedCharacter } from "../../story/played-character.ts";
import type { Scene } from "../../story/scene.ts";
import { partyOf } from "../party.ts";
import { type Member, personaIn } from "../personas.ts";

/** Whom a member last wrote as in a scene, or else would write as. */
export async function characterPlayedIn(
  store: Store,
  scene: Scene,
  member: Member,
): Promise<PlayedCharacter> {
  const memberId = member.id;
  const theirs = (await partyOf(store, scene)).filter(({ id }) => id === memberId);
  const last = theirs.length > 0 ? lastToWrite(theirs) : undefined;
  if (last?.proxied) return { memberId, name: last.name, isSelf: false };
  const persona = await personaIn(store, scene, memberId);
  const player = scene.players.find((it) => it.memberId === memberId);
  return { memberId, name: (player ?? persona ?? member).name, isSelf: !persona };
}
