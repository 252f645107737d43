import { inSlices } from "../../lib/slices.ts";
import type { CoreServices } from "../../servers/core-services.ts";
import { unlessUnreadable } from "../../storage/records.ts";
import { mayRead, storyPassagesOf } from "../../story/memory/passages.ts";
import { type RankedPassage, rankPassages } from "../../story/memory/ranking.ts";
import type {
  SearchHit,
  SearchResult,
  StoryMemory,
  StorySearch,
} from "../../story/memory/search.ts";
import { scoreWords } from "../../story/memory/word-scores.ts";
import { ROOT } from "../../story/message.ts";
import { isOpen, type Scene } from "../../story/scene.ts";
import { SceneIndexes } from "./indexes.ts";
import { MeaningSearch, type MeaningServices } from "./meaning.ts";

/** A branch this long has old story in any context, although an import has yet to be trimmed. */
const LONG_BRANCH = 2000;

/** Searches scenes' stories. */
export class Recall implements StoryMemory {
  readonly #services: CoreServices;
  readonly #indexes: SceneIndexes;
  readonly #meaning: MeaningSearch;

  constructor(services: MeaningServices) {
    this.#meaning = new MeaningSearch(services);
    this.#services = services;
    this.#indexes = new SceneIndexes(services);
  }

  search(search: StorySearch, signal: AbortSignal): Promise<SearchResult> {
    const { sceneId, leaf, reader, chapters } = search;
    return this.#indexes.use(sceneId, signal, async (index) => {
      const branch = index.words.branch(
        leaf,
        reader,
        (id) => !!chapters && !chapters.except.includes(id),
      );
      const byWords = await inSlices(scoreWords(branch, search));
      const withMeaning = await this.#meaning.add(search, { index, branch }, byWords, signal);
      const { scores = byWords, near, meaningProblem } = withMeaning;
      const hits = await this.#read(rankPassages(branch, scores, search, near), search);
      return { hits, partial: !branch.complete, meaningProblem };
    });
  }

  /** The index only points. What is found is read from the store, so it is always today's text. */
  async #read(ranked: readonly RankedPassage[], search: StorySearch): Promise<SearchHit[]> {
    const { messages } = this.#services.store;
    const keyOf = ({ message }: RankedPassage) => [search.sceneId, message];
    await messages.preload(ranked.map(keyOf));
    const hits: SearchHit[] = [];
    for (const found of ranked) {
      const message = await messages.get(keyOf(found)).catch(unlessUnreadable);
      const passage = message && storyPassagesOf(message)[found.passage];
      if (!passage || !mayRead(search.reader, passage)) continue;
      hits.push({ ...passage, ...found, depth: message.depth });
    }
    return hits;
  }

  /** Starts on the index of a scene that has old story, so that it is ready when the round closes. */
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
      if (hasOldStory) this.#indexes.want(sceneId);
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
