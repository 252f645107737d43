import type { ServerQueue } from "../http/server-queue.ts";
import type { ChatRequest, ModelError } from "../model.ts";

/** The most texts in one request. OpenAI takes 2,048, but Gemini only 100. */
export const TEXTS_PER_REQUEST = 96;

export interface EmbeddingCall extends Pick<ChatRequest, "beforeSend" | "onBilled"> {
  signal: AbortSignal;
}

export interface QueryCall extends EmbeddingCall {
  /** Called for the first failure since the endpoint last answered a query in time. */
  onOutage?: (error: ModelError) => void;
}

/**
 * Turns texts, none of them empty, into vectors of one size. Its methods throw `ModelError`, or the
 * signal's reason once it is aborted.
 */
export interface Embedder {
  readonly name: string;
  /** The queue of its server's chat calls. The Embedder never takes a place in it. */
  readonly queue?: ServerQueue;
  /** For work that nobody waits for. */
  embed(texts: readonly string[], call: EmbeddingCall): Promise<number[][]>;
  /** For a search that someone waits for. It gives up soon, and at once for a while after a failure. */
  embedQuery(texts: readonly string[], call: QueryCall): Promise<number[][]>;
  describeProfile(): string[];
  reportsCost(): boolean | undefined;
}
