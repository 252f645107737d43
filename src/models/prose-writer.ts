import { type ChatRequest, ModelError, type Usage, type WriteEvent } from "./chat.ts";
import type { Chunk } from "./chunks.ts";
import type { Connection } from "./connection.ts";
import { ABOUT_TOOLS, EndpointError } from "./faults.ts";
import { Pause } from "./pause.ts";
import { ThinkFilter } from "./think-tags.ts";

/** Going without tools costs the shared cache, so one stray call is not reason enough. */
const STRAYS_TO_PAUSE = 2;

class StrayCall extends ModelError {
  constructor() {
    super("bad_response", "The model called a tool instead of writing.");
  }
}

/** Streams prose. The tools go along only so that the prefix matches other calls'. */
export class ProseWriter {
  readonly #connection: Connection;
  #toolsAccepted = false;
  #toolsRefused = false;
  #strays = 0;
  /** Replies go by without tools, after it kept calling them. */
  readonly #pause = new Pause();
  /** Whether its template opens reasoning in the prompt. Unknown until a reply has ended. */
  #omitsOpener: boolean | undefined;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  async *write(request: ChatRequest, signal: AbortSignal): AsyncGenerator<WriteEvent> {
    const withTools = request.tools.length > 0 && !this.#toolsRefused && !this.#pause.skips();
    const outcome = withTools ? yield* this.#tryWithTools(request, signal) : undefined;
    if (outcome === "written") return;

    const ask = { request, withTools: false };
    for await (const event of this.#connection.ask(ask, signal, this.#read)) {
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
      for await (const event of this.#connection.ask(ask, signal, this.#read)) {
        this.#toolsAccepted = true;
        if (event.type === "done") {
          this.#strays = 0;
          this.#pause.reset();
        }
        shown = event.type === "text";
        yield event;
      }
      return "written";
    } catch (error) {
      if (!shown && this.#refusesTools(error)) return "refused";
      if (!(error instanceof StrayCall)) throw error;
      if (++this.#strays >= STRAYS_TO_PAUSE) this.#pause.begin();
      if (shown) yield { type: "discard" };
      return "strayed";
    }
  }

  /** Many servers do not say what they dislike. Once they have taken tools, they have to. */
  #refusesTools(error: unknown): boolean {
    if (!(error instanceof EndpointError) || error.fault !== "rejected") return false;
    return !this.#toolsAccepted || error.mentions(ABOUT_TOOLS);
  }

  get mayBeReasoning(): boolean {
    return this.#omitsOpener === undefined;
  }

  readonly #read = (chunks: AsyncIterable<Chunk>) => this.#readProse(chunks);

  async *#readProse(chunks: AsyncIterable<Chunk>): AsyncGenerator<WriteEvent> {
    const filter = new ThinkFilter({ stopAtCalls: true });
    const holding = this.#omitsOpener === true;
    const usage: Usage = {};
    let cutShort = false;
    let held = "";
    for await (const chunk of chunks) {
      if (chunk.calls.length > 0) throw new StrayCall();
      for (const event of filter.push(chunk.text)) {
        if (!holding || filter.hasThought) yield event;
        else if (event.type === "text") held += event.text;
      }
      if (filter.calledTool) throw new StrayCall();
      if (filter.openerWasMissing) this.#omitsOpener = true;
      cutShort ||= chunk.finish === "length";
      Object.assign(usage, chunk.usage);
    }
    // With no closing tag it was prose after all, unless the reasoning ran out of room.
    if (held && !filter.hasThought && !cutShort) yield { type: "text", text: held };
    yield* filter.end();
    this.#omitsOpener ??= false;
    yield { type: "done", usage, cutShort };
  }
}
