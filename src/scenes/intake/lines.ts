import { personaOf } from "../../servers/library/personas.ts";
import type { Store } from "../../storage/store.ts";
import { namesOf } from "../../story/cast.ts";
import { isRound, type Line, type Round } from "../../story/message.ts";
import { distinctName } from "../../story/players.ts";
import { withoutId } from "../../story/roster.ts";
import { inPostedOrder, isAfter } from "../../story/rounds.ts";
import type { Scene } from "../../story/scene.ts";
import { castOf } from "../cast.ts";
import { withAddressee, withPosts } from "../exchange/begin.ts";
import { activeLines } from "../players.ts";

// Steps of a `changeScene` that put players' lines into the story, or change them there.

/** The name that someone's next line goes under. `proxyName` outranks their persona. */
export async function nameIn(
  store: Store,
  scene: Scene,
  member: { id: string; name: string },
  proxyName?: string,
) {
  const [persona, cast, lines] = await Promise.all([
    personaOf(store, scene, member.id),
    castOf(store, scene),
    activeLines(scene, store.tree(scene.id)),
  ]);
  const others = lines.filter(
    (line) => line.authorId !== member.id && !(proxyName && line.proxied),
  );
  const taken = [...cast.flatMap(namesOf), ...others.map(({ name }) => name)];
  return distinctName(proxyName ?? persona?.name ?? member.name, taken);
}

/** Adds a line to the open round. Writing brings back a player who had left. */
export function withLine(scene: Scene, line: Line): Scene {
  const roster = { ...scene.roster, left: withoutId(scene.roster.left, line.authorId) };
  return { ...scene, roster, arrivals: [...scene.arrivals, line] };
}

/** The closed round that a player's post went into. */
async function roundWith(store: Store, scene: Scene, postId: string): Promise<Round | undefined> {
  if (isAfter(postId, scene.newestPostId ?? postId)) return undefined;
  const place = await store.posts.get(postId);
  const message = place?.sceneId === scene.id && (await store.tree(scene.id).get(place.message));
  return message && isRound(message) ? message : undefined;
}

/** Puts a line in the closed round that held one of these posts, or else in the open round. */
export async function placeLine(
  store: Store,
  scene: Scene,
  line: Line,
  postIds: readonly (string | undefined)[],
): Promise<Scene> {
  const tree = store.tree(scene.id);
  for (const postId of postIds) {
    const round = postId && (await roundWith(store, scene, postId));
    if (!round) continue;
    const placed = await withAddressee(store, scene, line);
    await tree.put({ ...round, lines: inPostedOrder([...round.lines, placed]) });
    return withPosts(store, scene, [line], round.id);
  }
  return withLine(scene, line);
}

export async function holdsPost(store: Store, scene: Scene, postId: string): Promise<boolean> {
  const waiting = scene.arrivals.some((line) => line.postId === postId);
  return waiting || (await roundWith(store, scene, postId)) !== undefined;
}

/** Puts what `change` returns in place of a post's line, in the open round or in the tree. */
export async function changeLine(
  store: Store,
  scene: Scene,
  postId: string,
  change: (line: Line) => Line[],
) {
  const changed = (lines: readonly Line[]) =>
    lines.flatMap((line) => (line.postId === postId ? change(line) : line));
  if (scene.arrivals.some((line) => line.postId === postId)) {
    return { ...scene, arrivals: changed(scene.arrivals) };
  }
  const tree = store.tree(scene.id);
  const round = await roundWith(store, scene, postId);
  if (round) {
    const lines = changed(round.lines);
    const gone = round.lines
      .filter((line) => !lines.some((it) => it.postId === line.postId))
      .map(({ postId, originalId, authorId, name }) => ({ postId, originalId, authorId, name }));
    await tree.put({ ...round, lines, withdrawn: [...(round.withdrawn ?? []), ...gone] });
  }
  return scene;
}
