import type { Store, Transaction } from "../../storage/store.ts";
import type { PlayerLine } from "../../story/message.ts";
import type { PartyMember } from "../../story/party.ts";
import { mayPlay } from "../../story/roster.ts";
import type { Scene } from "../../story/scene.ts";
import { SECRET_ROLLS_KEPT, type SecretRoll } from "../../story/secret-rolls.ts";
import { playingAs, withPlayerFixed } from "../personas.ts";
import { withLine } from "../players.ts";

type Roller = { id: string; name: string };

/**
 * The scene with a member's roll in its open round, or as it was if they cannot play now. Without
 * `character`, the roll goes under whoever they last wrote as.
 */
export async function withRoll(
  tx: Transaction,
  scene: Scene,
  roller: Roller,
  line: Pick<PlayerLine, "postId" | "text" | "fromBot">,
  character?: PartyMember,
): Promise<Scene> {
  if (scene.status !== "playing" || !mayPlay(scene, roller.id)) return scene;
  const playing = character
    ? { name: character.name, ...(character.proxied && { proxied: true }) }
    : await playingAs(tx, scene, roller);
  const joined = playing.proxied ? scene : await withPlayerFixed(tx, scene, roller);
  return withLine(joined, { ...line, ...playing, authorId: roller.id, at: tx.now, roll: true });
}

/** Enters a roll in the open round. Resolves to the roller's name, or undefined if it is not story. */
export async function enterRoll(
  store: Store,
  sceneId: string,
  roller: Roller,
  postId: string,
  text: string,
) {
  const lineIn = ({ arrivals }: Scene) => arrivals.find((line) => line.postId === postId);
  const after = await store.changeScene(sceneId, (scene, tx) =>
    lineIn(scene) ? scene : withRoll(tx, scene, roller, { postId, text }),
  );
  return lineIn(after)?.name;
}

/** A scene's latest secret rolls, oldest first. */
export const secretRollsIn = async (store: Store, { id }: Scene) =>
  (await store.secretRolls.get(id)) ?? [];

/** Keeps a roll for the scene's owners, and leaves the story alone. Undefined if the roller may not play. */
export async function keepSecretRoll(store: Store, sceneId: string, roller: Roller, text: string) {
  let kept: SecretRoll | undefined;
  await store.changeScene(sceneId, async (scene, tx) => {
    if (!mayPlay(scene, roller.id)) return scene;
    const { name } = await playingAs(tx, scene, roller);
    kept = { authorId: roller.id, name, text, at: tx.now };
    const all = [...(await secretRollsIn(store, scene)), kept];
    await store.secretRolls.set(sceneId, all.slice(-SECRET_ROLLS_KEPT));
    return scene;
  });
  return kept;
}
