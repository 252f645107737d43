import { unlessUnreadable } from "../../storage/records.ts";
import type { Store } from "../../storage/store.ts";
import {
  type BranchPassages,
  type PassagePointer,
  pointerTo,
} from "../../story/memory/branch-passages.ts";
import { isKnownTo } from "../../story/memory/linked-story.ts";
import { mayRead, storyPassagesOf, witnessedAs } from "../../story/memory/passages.ts";
import type { PlacedPassage, StorySearch, Visits } from "../../story/memory/search.ts";
import { lastPassages, visitPassages } from "../../story/memory/visits.ts";

// An index only points. What is found is read from the store, so it is always today's text, and is
// checked again there.

const MOST_VISITS = 3;
const ENDING_PASSAGES = 3;

/** The passages that are pointed to, each with what its pointer has besides. */
export async function readPassages<P extends PassagePointer>(
  { messages }: Store,
  search: StorySearch,
  pointers: readonly P[],
): Promise<(P & PlacedPassage)[]> {
  const otherAt = ({ scene }: P) => search.others?.[scene];
  const keyOf = (pointer: P) => [(otherAt(pointer) ?? search).sceneId, pointer.message];
  await messages.preload(pointers.map(keyOf));
  const read: (P & PlacedPassage)[] = [];
  for (const pointer of pointers) {
    const other = otherAt(pointer);
    const { reader, witness } = other ?? search;
    const message = await messages.get(keyOf(pointer)).catch(unlessUnreadable);
    const passage = message && storyPassagesOf(message)[pointer.passage];
    if (!passage || !mayRead(reader, passage)) continue;
    if (!isKnownTo(witness, witnessedAs(message, passage))) continue;
    const from = other && { sceneId: other.sceneId, leaf: other.leaf, title: other.title };
    read.push({ ...passage, ...pointer, depth: message.depth, from });
  }
  return read;
}

/** The latest of the search's other scenes that its `branch` has anything of. */
export async function readVisits(
  store: Store,
  search: StorySearch,
  branch: BranchPassages,
): Promise<Visits> {
  const read = (passages: readonly number[]) =>
    readPassages(
      store,
      search,
      passages.map((at) => pointerTo(branch, at)),
    );
  const others = branch.scenes.slice(0, -1);
  const ends = await read(others.flatMap((scene) => lastPassages(branch, scene, 1)));
  const latest = ends
    .sort((a, b) => b.at - a.at || b.scene - a.scene)
    .slice(0, MOST_VISITS)
    .flatMap(({ scene }) => others[scene] ?? []);
  return {
    scenes: await Promise.all(latest.map((scene) => read(visitPassages(branch, scene)))),
    ending: latest[0] ? await read(lastPassages(branch, latest[0], ENDING_PASSAGES)) : [],
  };
}
