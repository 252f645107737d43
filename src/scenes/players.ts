import { personaOf } from "../servers/library/personas.ts";
import type { Store, Transaction } from "../storage/store.ts";
import { castMemberNames } from "../story/cast.ts";
import { isImported, isRound, type PlayerLine } from "../story/message.ts";
import { ACTIVE_ROUNDS, distinctName, recentLines } from "../story/players.ts";
import { isPresent, withoutId } from "../story/roster.ts";
import type { Scene } from "../story/scene.ts";
import { castOf } from "./cast.ts";

/** The search for active players goes back this many messages at most. */
const SEARCH_LIMIT = 100;

/** What the active players wrote in the last rounds and the open one. */
export async function activeLines(
  store: Store,
  scene: Scene,
  tree = store.tree(scene.id),
): Promise<PlayerLine[]> {
  let rounds = 0;
  const branch = await tree.branchBackTo(
    scene.head,
    (it, count) => (isRound(it) && ++rounds === ACTIVE_ROUNDS) || count === SEARCH_LIMIT,
  );
  return [...recentLines(branch).filter((line) => !isImported(line)), ...scene.arrivals].filter(
    ({ authorId }) => isPresent(scene, authorId),
  );
}

/** The name that someone's next line goes under. `proxyName` outranks their persona. */
export async function nameIn(
  { store, tree }: Transaction,
  scene: Scene,
  member: { id: string; name: string },
  proxyName?: string,
) {
  const [persona, cast, lines] = await Promise.all([
    personaOf(store, scene, member.id),
    castOf(store, scene),
    activeLines(store, scene, tree),
  ]);
  const others = lines.filter(
    (line) => line.authorId !== member.id && !(proxyName && line.proxied),
  );
  const taken = [...cast.flatMap(castMemberNames), ...others.map(({ name }) => name)];
  return distinctName(proxyName ?? persona?.name ?? member.name, taken);
}

/** Adds a line to the open round. Writing brings back a player who had left. */
export function withLine(scene: Scene, line: PlayerLine): Scene {
  const roster = { ...scene.roster, left: withoutId(scene.roster.left, line.authorId) };
  return { ...scene, roster, arrivals: [...scene.arrivals, line] };
}
