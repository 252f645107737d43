import { digest } from "../../lib/digest.ts";
import { inSlices } from "../../lib/slices.ts";
import { counted } from "../../lib/text.ts";
import type { Embedder } from "../../models/embedding/types.ts";
import { ModelError } from "../../models/model.ts";
import type { CoreServices } from "../../servers/core-services.ts";
import type { ModelProvider } from "../../servers/endpoints/model-provider.ts";
import { serverOf } from "../../servers/library/servers.ts";
import { addMeaning, type FusedScores, meaningQueries } from "../../story/memory/meaning-scores.ts";
import type { SearchResult, StorySearch } from "../../story/memory/search.ts";
import type { VectorIndex, VectorSpace } from "../../story/memory/vector-index.ts";
import type { BranchPassages } from "../../story/memory/word-index.ts";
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

/** The branch's messages that have no vectors yet, newest first. */
function lackingVectors(branch: BranchPassages, vectors: VectorIndex, space: VectorSpace) {
  const ids: number[] = [];
  for (let at = branch.count - 1; at >= 0; at--) {
    const id = branch.messages[at] ?? 0;
    if (id !== ids.at(-1) && vectors.lacks(id, space) && !branch.isChapter(at)) ids.push(id);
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
    { index, branch }: { index: SceneIndex; branch: BranchPassages },
    byWords: Float32Array,
    signal: AbortSignal,
  ): Promise<MeaningResult> {
    const { store, log } = this.#services;
    const { sceneId, byMeaning, before } = search;
    const scene = byMeaning && (await store.scenes.get(sceneId));
    const embedder = scene && (await this.#embedderOf(scene, byMeaning.payer));
    const makesVectors = before !== undefined;
    if (!embedder || (!makesVectors && index.vectors.bytes === 0)) return {};

    const texts = meaningQueries(search, index.vectors);
    const onOutage = ({ clause }: ModelError) =>
      log.warn(
        { scene: sceneId },
        `The Embedder failed, because ${clause}. Until it answers, recall goes by words alone.`,
      );
    const call = { signal, beforeSend: byMeaning.beforeSend, onOutage };
    let vectors: number[][];
    try {
      vectors = texts.length > 0 ? await embedder.embedQuery(texts, call) : [];
    } catch (error) {
      if (signal.aborted) return {};
      if (!(error instanceof ModelError)) throw error;
      return { meaningProblem: { code: error.fault, text: error.message } };
    }

    const model = digest(embedder.name);
    const ids = lackingVectors(branch, index.vectors, { model, dimensions: vectors[0]?.length });
    const older = ids.filter((id) => id < (before ?? 0)).length;
    if (makesVectors && (older > 0 || ids.length >= RECENT_TOGETHER)) {
      this.#writer.start({ scene, index, ids, embedder: () => this.#embedderOf(scene) });
    }
    const fused = addMeaning(branch, byWords, index.vectors, { model, vectors }, before);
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
