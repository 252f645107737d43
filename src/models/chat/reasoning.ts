import { EndpointError } from "../http/faults.ts";
import type { Chunk } from "./chunks.ts";
import type { ProviderDialect } from "./dialects.ts";
import { ThinkFilter } from "./think-filter.ts";

const MOST_ROOM = 4096;

/** Reasoning took the whole answer. With `mayImprove`, a retry has a new setting to try. */
export class OnlyReasonedError extends EndpointError {
  readonly mayImprove: boolean;

  constructor(mayImprove: boolean) {
    super(
      "bad_response",
      "The model used up its answer on reasoning: ask the host to switch that off, or to choose another model.",
    );
    this.mayImprove = mayImprove;
  }
}

/**
 * Keeps reasoning from using up the output cap. An endpoint moves forward through three efforts:
 * - "default": nothing is asked, since the server may refuse an unknown field. Providers that are
 *   known to take the switch skip this;
 * - "off": the model is asked not to reason;
 * - "low": it refused or ignored that, so it is asked to reason little, and given room to.
 */
export class Reasoning {
  #effort: "default" | "off" | "low" = "default";
  #needsRoom = false;
  /** Whether any answer has had reasoning in it. */
  seen = false;

  fieldsFor({ reasoning }: ProviderDialect): Record<string, unknown> {
    if (this.#effort === "low") return reasoning.low;
    return this.#effort === "off" || reasoning.offAtFirst ? reasoning.off : {};
  }

  describe(): string | undefined {
    if (this.#effort === "default") return undefined;
    return this.#effort === "off" ? "reasons unless asked not to" : "cannot switch reasoning off";
  }

  /** The tokens to add to an answer's cap, and so to keep free in the context. */
  roomIn(context: number): number {
    return this.#needsRoom ? Math.min(MOST_ROOM, Math.floor(context / 4)) : 0;
  }

  /** Moves to "low" if the refused `field` is the reasoning switch. True if it moved. */
  turnDownAfter(field: string | undefined): boolean {
    if (field !== "reasoning" && field !== "reasoning_effort") return false;
    if (this.#effort === "low") {
      // A model that refuses every effort may not reason at all. `observe` notices if it does.
      this.#needsRoom = false;
      return false;
    }
    this.#effort = "low";
    this.#needsRoom = true;
    return true;
  }

  /** Passes an answer on, and learns from it. Throws `OnlyReasonedError` if nothing else was in it. */
  async *observe(chunks: AsyncIterable<Chunk>, cap: number, { reasoning }: ProviderDialect) {
    const effort = this.#effort === "default" && reasoning.offAtFirst ? "off" : this.#effort;
    const filter = new ThinkFilter();
    let completion: number | undefined;
    let [said, reasoned, ranOut] = [0, false, false];
    for await (const chunk of chunks) {
      for (const event of filter.push(chunk.text)) {
        said = event.type === "text" ? said + Buffer.byteLength(event.text) : 0;
      }
      if (chunk.calls.length > 0) said += Buffer.byteLength(JSON.stringify(chunk.calls));
      reasoned ||= chunk.reasoned || filter.sawReasoning;
      ranOut ||= chunk.finish === "length";
      completion = chunk.usage.completion ?? completion;
      this.seen ||= reasoned;
      yield chunk;
    }

    // Hidden reasoning shows in a spent cap and fewer bytes than tokens. A short answer is no sign
    // of it: servers also say "length" for a stop sequence, and for a full context.
    reasoned ||=
      completion === undefined ? ranOut && said === 0 : completion >= cap && said < completion;
    if (effort === "off" && !reasoned && this.#effort !== "low") this.#needsRoom = false;
    if (!reasoned || !ranOut) return;
    const canDoMore = effort !== "low" || !this.#needsRoom;
    if (this.#effort !== "low") this.#effort = effort === "default" ? "off" : "low";
    this.#needsRoom = true;
    if (said === 0) throw new OnlyReasonedError(canDoMore);
  }
}
