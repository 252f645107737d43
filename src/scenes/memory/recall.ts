import { inSlices } from "../../lib/slices.ts";
import { unlessUnreadable } from "../../storage/records.ts";
import { joinBranches } from "../../story/memory/branch-passages.ts";
import type { LinkedStory } from "../../story/memory/linked-story.ts";
import { rankPassages } from "../../story/memory/ranking.ts";
import type {
  SearchedBranch,
  SearchResult,
  StoryMemory,
  StorySearch,
} from "../../story/memory/search.ts";
import { scoreWords } from "../../story/memory/word-scores.ts";
import { ROOT } from "../../story/message.ts";
import { isOpen, type Scene } from "../../story/scene.ts";
import { linkedScenes } from "../campaign/linked.ts";
import type { ModelServices } from "../ports.ts";
import { readPassages, readVisits } from "./found.ts";
import { SceneIndexes } from "./indexes.ts";
import { MeaningSearch, type MeaningServices } from "./meaning.ts";
import { linkedStoryOf } from "./other-scenes.ts";
import type { SceneIndex } from "./scene-index.ts";

type Services = MeaningServices & Pick<ModelServices, "channelSync">;

/** A branch this long has old story in any context, although an import has yet to be trimmed. */
const LONG_BRANCH = 2000;

function branchIn({ words }: SceneIndex, { leaf, reader, chapters, witness }: SearchedBranch) {
  return words.branch(leaf, reader, (id) => !!chapters && !chapters.except.includes(id), witness);
}

/** Searches scenes' stories. */
export class Recall implements StoryMemory {
  readonly #services: Services;
  readonly #indexes: SceneIndexes;
  readonly #meaning: MeaningSearch;

  constructor(services: Services) {
    this.#meaning = new MeaningSearch(services);
    this.#services = services;
    this.#indexes = new SceneIndexes(services);
  }

  async linkedTo(sceneId: string): Promise<LinkedStory[]> {
    const { store } = this.#services;
    const linked = await linkedScenes(this.#services, await store.scenes.require(sceneId));
    return Promise.all(linked.map((other) => linkedStoryOf(store, other)));
  }

  search(search: StorySearch, signal: AbortSignal): Promise<SearchResult> {
    const { store } = this.#services;
    const searched = [...(search.others ?? []), search];
    const sceneIds = searched.map(({ sceneId }) => sceneId);
    return this.#indexes.use(sceneIds, signal, async (indexes) => {
      const branch = joinBranches(indexes.map((it, at) => branchIn(it, searched[at] ?? search)));
      const byWords = await inSlices(scoreWords(branch, search));
      const withMeaning = await this.#meaning.add(search, { indexes, branch }, byWords, signal);
      const { scores = byWords, near, meaningProblem } = withMeaning;
      const hits = await readPassages(store, search, rankPassages(branch, scores, search, near));
      const visits = search.withVisits ? await readVisits(store, search, branch) : undefined;
      return { hits, partial: !branch.complete, meaningProblem, visits };
    });
  }

  /** Starts on the indexes that a scene will search, so that they are ready when the round closes. */
  prepare(sceneId: string): void {
    const { store, tasks } = this.#services;
    void tasks.run("prepare to recall", async () => {
      const scene = await store.scenes.get(sceneId).catch(unlessUnreadable);
      const head =
        scene &&
        isOpen(scene) &&
        (await store.tree(sceneId).find(scene.head).catch(unlessUnreadable));
      if (!head) return;
      const hasOldStory = head.horizon || head.chapterAt !== undefined || head.depth > LONG_BRANCH;
      const linked = (await linkedScenes(this.#services, scene).catch(unlessUnreadable)) ?? [];
      const others = linked.map(({ id }) => id);
      if (hasOldStory || others.length > 0) this.#indexes.want(...others, sceneId);
    });
  }

  sceneChanged(scene: Scene, before: Scene): void {
    const gone = scene.gone?.slice(before.gone?.length) ?? [];
    // A member's erasure ends with a note on the root.
    if (gone.some(({ message }) => message === ROOT)) this.forget(scene.id);
    // The next search would renew it too, but the vectors of gone words must not wait for that.
    else if (gone.length > 0) this.#indexes.renew(scene.id);
    else if (scene.arrivals.length > before.arrivals.length || scene.run > before.run)
      this.prepare(scene.id);
  }

  /** Drops a scene's index, which holds hashes of its words. */
  forget(sceneId: string): void {
    this.#indexes.drop(sceneId);
  }
}
