import type { Chunk } from "./chunks.ts";
import { EndpointError } from "./faults.ts";
import type { Ask } from "./request-body.ts";
import { withoutReasoning } from "./think-tags.ts";

/** What is tried, in turn, once reasoning has crowded an answer out. */
const REMEDIES = [
  { wishes: {}, room: 0 },
  { wishes: { reasoning_effort: "none" }, room: 0 },
  { wishes: { reasoning_effort: "none" }, room: 4096 },
] as const;

/** Nothing was said, and the next request will try a stronger remedy. */
export class OnlyReasoned extends EndpointError {
  constructor() {
    super("bad_response", "The model used up its answer on reasoning.");
  }
}

/** Reasoning counts against the output cap. This keeps it from leaving no room for the answer. */
export class ReasoningRemedy {
  #step = 0;

  /** The request with the remedy so far, and what its answer must pass through. */
  apply(ask: Ask): { ask: Ask; observe(chunks: AsyncIterable<Chunk>): AsyncIterable<Chunk> } {
    const step = this.#step;
    const remedy = REMEDIES[step];
    // Only the Judge asks so, and it has no time to wait for reasoning.
    if (!remedy || ask.unstreamed) return { ask, observe: (chunks) => chunks };
    const { request, wishes } = ask;
    return {
      ask: {
        ...ask,
        request: { ...request, maxTokens: request.maxTokens + remedy.room },
        wishes: { ...wishes, ...remedy.wishes },
      },
      observe: (chunks) =>
        step + 1 < REMEDIES.length ? this.#observe(chunks, request.maxTokens, step + 1) : chunks,
    };
  }

  async *#observe(chunks: AsyncIterable<Chunk>, cap: number, next: number) {
    let text = "";
    let calls = "";
    for await (const chunk of chunks) {
      text += chunk.text;
      for (const { function: call } of chunk.calls) {
        calls += `${call?.name ?? ""}${call?.arguments ?? ""}`;
      }
      if (chunk.finish === "length") {
        // Some providers hide reasoning. It shows all the same, since no token is less than a byte.
        const said = Buffer.byteLength(withoutReasoning(text) + calls);
        if (said < cap) this.#step = Math.max(this.#step, next);
        if (said === 0) throw new OnlyReasoned();
      }
      yield chunk;
    }
  }
}
