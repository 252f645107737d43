import type { Tree } from "../storage/tree.ts";
import { isImported, isRound, type Line } from "../story/message.ts";
import { ACTIVE_ROUNDS, recentLines } from "../story/players.ts";
import { isPresent, type Roster } from "../story/roster.ts";
import type { Scene } from "../story/scene.ts";
import { assertOpen } from "./lifecycle.ts";
import type { Playhouse } from "./playhouse.ts";

/** A long run of replies with no round between them ends the search for active players. */
const SEARCH_LIMIT = 100;

/** What the active players wrote in the last rounds and the open one. */
export async function activeLines(scene: Scene, tree: Tree): Promise<Line[]> {
  let rounds = 0;
  let seen = 0;
  const branch = await tree.tail(
    scene.head,
    (message) => (isRound(message) && ++rounds === ACTIVE_ROUNDS) || ++seen === SEARCH_LIMIT,
  );
  return [...recentLines(branch).filter((line) => !isImported(line)), ...scene.arrivals].filter(
    ({ authorId }) => isPresent(scene, authorId),
  );
}

/** Changes who is at the table, which may be all that the open round was waiting for. */
export async function changeRoster(
  { store, rounds }: Playhouse,
  sceneId: string,
  change: (roster: Roster) => Partial<Roster>,
): Promise<Scene> {
  const scene = await store.changeScene(sceneId, (now) => {
    assertOpen(now);
    rounds.rosterChanged(sceneId);
    return { ...now, roster: { ...now.roster, ...change(now.roster) } };
  });
  await rounds.review(sceneId);
  return scene;
}
