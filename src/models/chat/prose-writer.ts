import type { ChatRequest, Usage, WriteEvent } from "../chat.ts";
import { ABOUT_TOOLS, BAD_GENERATION, EndpointError } from "../http/faults.ts";
import { Pause } from "../http/pause.ts";
import type { Chunk } from "./chunks.ts";
import type { Connection } from "./connection.ts";
import { OnlyReasoned } from "./reasoning.ts";
import { ThinkFilter } from "./think-tags.ts";

/** Going without tools costs the shared cache, so one stray call is not reason enough. */
const STRAYS_TO_PAUSE = 2;

/** Streams prose. The tools go along only so that the prefix matches other calls'. */
export class ProseWriter {
  readonly #connection: Connection;
  #toolsAccepted = false;
  #toolsRefused = false;
  #strays = 0;
  /** Replies go by without tools, after it kept calling them. */
  readonly #pause = new Pause();
  /** Whether its template opens reasoning in the prompt. Unknown until an answer has shown it. */
  #omitsOpener: boolean | undefined;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  async *write(request: ChatRequest, signal: AbortSignal): AsyncGenerator<WriteEvent> {
    const takesTools = this.#connection.profile.readsTools && !this.#toolsRefused;
    const withTools = request.tools.length > 0 && takesTools && !this.#pause.skips();
    const outcome = withTools ? yield* this.#tryWithTools(request, signal) : undefined;
    if (outcome === "written") return;

    const ask = { request, withTools: false };
    for await (const event of this.#connection.ask(ask, signal, this.#readerFor(request))) {
      this.#toolsRefused ||= outcome === "refused";
      yield event;
    }
  }

  async *#tryWithTools(
    request: ChatRequest,
    signal: AbortSignal,
  ): AsyncGenerator<WriteEvent, "written" | "refused" | "strayed"> {
    const tool_choice = this.#connection.needsOneToolChoice ? "auto" : "none";
    const ask = { request, withTools: true, fields: { tool_choice } };
    let shown = false;
    try {
      for await (const event of this.#connection.ask(ask, signal, this.#readerFor(request))) {
        this.#toolsAccepted = true;
        if (event.type === "done") {
          if (event.calledTool) return yield* this.#strayed(shown);
          this.#strays = 0;
          this.#pause.reset();
        }
        shown = event.type === "text";
        yield event;
      }
      return "written";
    } catch (error) {
      if (!shown && this.#refusesTools(error)) return "refused";
      if (!(error instanceof EndpointError && error.mentions(BAD_GENERATION))) throw error;
      return yield* this.#strayed(shown);
    }
  }

  *#strayed(shown: boolean): Generator<WriteEvent, "strayed"> {
    if (++this.#strays >= STRAYS_TO_PAUSE) this.#pause.begin();
    if (shown) yield { type: "discard" };
    return "strayed";
  }

  /** Many servers do not say what they dislike. Once they have taken tools, they have to. */
  #refusesTools(error: unknown): boolean {
    if (!(error instanceof EndpointError) || error.fault !== "rejected") return false;
    return !this.#toolsAccepted || error.mentions(ABOUT_TOOLS);
  }

  #readerFor({ tools }: ChatRequest) {
    return (chunks: AsyncIterable<Chunk>) =>
      this.#readProse(chunks, new ThinkFilter({ stopAtCalls: true, tools }));
  }

  /** Text is held back for as long as a closing tag may yet show that it was reasoning. */
  async *#readProse(chunks: AsyncIterable<Chunk>, filter: ThinkFilter): AsyncGenerator<WriteEvent> {
    const omitsOpener = this.#omitsOpener;
    const usage: Usage = {};
    let holding = omitsOpener !== false;
    let cutShort = false;
    let held = "";
    const endedByCall = { type: "done", usage, cutShort: false, calledTool: true } as const;
    for await (const chunk of chunks) {
      for (const event of filter.push(chunk.text)) {
        if (!holding) yield event;
        else held = event.type === "text" ? held + event.text : "";
      }
      if (filter.calledTool || chunk.calls.length > 0) return yield endedByCall;
      if (filter.openerWasMissing) this.#omitsOpener = true;
      if (holding && (filter.hasThought || chunk.reasoned)) {
        holding = false;
        this.#omitsOpener ??= false;
        if (held) yield { type: "text", text: held };
      }
      cutShort ||= chunk.finish !== undefined && chunk.finish !== "stop";
      Object.assign(usage, chunk.usage);
    }
    const last = [...filter.end()];
    if (filter.calledTool) return yield endedByCall;
    // With no closing tag it was prose after all, unless the reasoning ran out of room.
    if (holding && omitsOpener && cutShort) throw new OnlyReasoned(false);
    // A whole answer with no closing tag also undoes what one stray tag made us think.
    // It is noted before the text goes out, since a reader that dislikes the text reads no further.
    if (!cutShort && !filter.openerWasMissing) this.#omitsOpener = false;
    if (holding && held) yield { type: "text", text: held };
    yield* last;
    yield { type: "done", usage, cutShort, ...(filter.thoughtInProse && { thoughtInProse: true }) };
  }
}
