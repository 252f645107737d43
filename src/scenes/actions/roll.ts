import type { Store } from "../../storage/store.ts";
import type { Roll } from "../../story/rolls.ts";
import { mayPlay } from "../../story/roster.ts";
import type { Actor } from "../access.ts";
import { playingAs, withPlayerFixed } from "../personas.ts";
import { withLine } from "../players.ts";

/** Enters a roll in the open round. Resolves to the roller's name, or undefined if it is not story. */
export async function enterRoll(
  store: Store,
  sceneId: string,
  actor: Actor,
  postId: string,
  roll: Roll,
) {
  const after = await store.changeScene(sceneId, async (scene, tx) => {
    if (scene.status !== "playing" || !mayPlay(scene, actor.id)) return scene;
    if (scene.arrivals.some((line) => line.postId === postId)) return scene;
    const text = `rolled ${roll.formula} and got ${roll.total}`;
    const author = { authorId: actor.id, ...(await playingAs(tx, scene, actor)) };
    const joined = await withPlayerFixed(tx, scene, actor);
    return withLine(joined, { postId, ...author, text, at: tx.now, roll: true });
  });
  return after.arrivals.find((line) => line.postId === postId)?.name;
}
