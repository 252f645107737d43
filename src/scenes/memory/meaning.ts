import { digest } from "../../lib/digest.ts";
import { inSlices } from "../../lib/slices.ts";
import { counted } from "../../lib/text.ts";
import type { Embedder } from "../../models/embedding/types.ts";
import { ModelError } from "../../models/model.ts";
import type { CoreServices } from "../../servers/core-services.ts";
import type { ModelProvider } from "../../servers/endpoints/model-provider.ts";
import { serverOf } from "../../servers/library/servers.ts";
import { type BranchPassages, isChapterAt } from "../../story/memory/branch-passages.ts";
import { addMeaning, type FusedScores, meaningQueries } from "../../story/memory/meaning-scores.ts";
import { EmbedderUse, type SearchResult, type StorySearch } from "../../story/memory/search.ts";
import type { VectorIndex, VectorSpace } from "../../story/memory/vector-index.ts";
import type { Scene } from "../../story/scene.ts";
import type { SceneIndex } from "./scene-index.ts";
import { VectorWriter } from "./vector-writer.ts";

/** Messages that are still in the prompt are embedded once there are this many, to spare requests. */
const RECENT_TOGETHER = 12;

export interface MeaningServices extends CoreServices {
  modelProvider: ModelProvider;
}

/** Without `scores`, those by words stand. */
type MeaningResult = Partial<FusedScores> & Pick<SearchResult, "meaningProblem">;

/** The messages of one of the branch's scenes that have no vectors yet, newest first. */
function lackingVectors(
  branch: BranchPassages,
  scene: number,
  vectors: VectorIndex,
  space: VectorSpace,
) {
  const { first = 0, end = 0 } = branch.scenes[scene] ?? {};
  const ids: number[] = [];
  for (let at = end - 1; at >= first; at--) {
    const id = branch.messages[at] ?? 0;
    if (id !== ids.at(-1) && vectors.lacks(id, space) && !isChapterAt(branch, at)) ids.push(id);
  }
  return ids;
}

/** The part of a search that needs an Embedder. Whatever that does, the scores by words stand. */
export class MeaningSearch {
  readonly #services: MeaningServices;
  readonly #writer: VectorWriter;

  constructor(services: MeaningServices) {
    this.#services = services;
    this.#writer = new VectorWriter(services);
  }

  /** Adds meaning to `byWords`. A search that is made for a prompt also has the missing vectors made. */
  async add(
    search: StorySearch,
    { indexes, branch }: { indexes: readonly SceneIndex[]; branch: BranchPassages },
    byWords: Float32Array,
    signal: AbortSignal,
  ): Promise<MeaningResult> {
    const { store, log } = this.#services;
    const { sceneId, byMeaning, before } = search;
    const scene = byMeaning && (await store.scenes.get(sceneId));
    const embedder = scene && (await this.#embedderOf(scene, byMeaning.payer));
    const makesVectors = before !== undefined;
    const stored = indexes.map((index) => index.vectors);
    if (!embedder || (!makesVectors && stored.every(({ bytes }) => bytes === 0))) return {};
    const { shared = new EmbedderUse() } = byMeaning;
    if (shared.problem) return { meaningProblem: shared.problem };

    const texts = meaningQueries(search, stored);
    const unknown = texts.filter((text) => !shared.queries.has(text));
    const onOutage = ({ clause }: ModelError) =>
      log.warn(
        { scene: sceneId },
        `The Embedder failed, because ${clause}. Until it answers, recall goes by words alone.`,
      );
    const call = { signal, beforeSend: byMeaning.beforeSend, onOutage };
    try {
      const made = unknown.length > 0 ? await embedder.embedQuery(unknown, call) : [];
      for (const [at, vector] of made.entries()) shared.queries.set(unknown[at] ?? "", vector);
    } catch (error) {
      if (signal.aborted) return {};
      if (!(error instanceof ModelError)) throw error;
      shared.problem = { code: error.fault, text: error.message };
      return { meaningProblem: shared.problem };
    }

    const model = digest(embedder.name);
    const vectors = texts.map((text) => shared.queries.get(text) ?? []);
    const space = { model, dimensions: vectors[0]?.length };
    let older = 0;
    // The latest scenes get their vectors first.
    for (const [at, index] of [...indexes.entries()].reverse()) {
      const isOwn = index.sceneId === sceneId;
      const ids = lackingVectors(branch, at, index.vectors, space);
      const old = makesVectors ? ids.filter((id) => !isOwn || id < before).length : 0;
      older += old;
      if (!makesVectors || (old === 0 && ids.length < RECENT_TOGETHER)) continue;
      this.#writer.start({
        scene: { id: index.sceneId, serverId: scene.serverId },
        index,
        ids,
        batches: shared.batches[isOwn ? "own" : "others"],
        embedder: () => this.#embedderOf(scene),
      });
    }
    const fused = addMeaning(branch, byWords, stored, { model, vectors }, before);
    const text = `${counted(older, "old message")} had yet to be embedded.`;
    return {
      ...(await inSlices(fused)),
      meaningProblem: older > 0 ? { code: "not_embedded", text } : undefined,
    };
  }

  async #embedderOf(scene: Scene, payer?: string): Promise<Embedder | undefined> {
    const { store, modelProvider } = this.#services;
    const server = await serverOf(store, scene.serverId);
    if (!modelProvider.sourceOf(server, "embedding")) return undefined;
    return modelProvider.clientOf("embedding", server, payer ? [payer] : [], scene);
  }
}
