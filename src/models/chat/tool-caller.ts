import {
  addUsage,
  type ChatRequest,
  ModelError,
  type Tool,
  type ToolAnswer,
  type Usage,
} from "../chat.ts";
import { ABOUT_TOOLS, EndpointError, NO_TOOLS } from "../http/faults.ts";
import { Pause } from "../http/pause.ts";
import { enforcesSchemas } from "../http/providers.ts";
import type { Connection } from "./connection.ts";
import { readAnswer } from "./tool-answer.ts";
import { askFor, needsTools, sendsTools, WAYS, type Way } from "./tool-ways.ts";

/** The ways that bind a model which ignored us. Only a schema can say which tool. */
const FIRMER_WAYS: readonly Way[] = ["schema", "required"];
/** A way that has worked is given up when a firmer one had to step in this many times running. */
const RESCUES_TO_SWITCH = 2;

type Attempt = (way: Way) => Promise<ToolAnswer>;

/** Finds out how one endpoint can be made to call a given tool, and remembers it. */
export class ToolCaller {
  readonly #connection: Connection;
  readonly #refused = new Set<Way>();
  readonly #honoured = new Set<Way>();
  #chosen: Way | undefined;
  #rescues = 0;
  /** Misses go by before firmer ways are tried again, after they too brought prose. */
  readonly #insisting = new Pause();
  /** Calls go by before the way that shares the Writer's cache is tried again. */
  readonly #sharing = new Pause();

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  async call(request: ChatRequest, tool: Tool, signal: AbortSignal): Promise<ToolAnswer> {
    const usage: Usage = {};
    const attempt: Attempt = async (way) => {
      const ask = askFor(request, tool, way, this.#connection.profile.readsTools);
      const reading = await this.#connection.askWhole(ask, signal, (chunks) =>
        readAnswer(chunks, tool),
      );
      addUsage(usage, reading.usage);
      if (reading.arguments) this.#honoured.add(way);
      return reading;
    };

    const preferred = this.#cheapest && !this.#sharing.skips() ? this.#cheapest : this.#chosen;
    let { way, reading } = await this.#firstAccepted(preferred, attempt);
    if (reading.arguments) {
      this.#rescues = 0;
      this.#insisting.reset();
      if (way === this.#cheapest) {
        this.#chosen = undefined;
        this.#sharing.reset();
      }
    } else if (!reading.ranOn) {
      reading = (await this.#insist(way, attempt)) ?? reading;
    }
    return { ...reading, usage };
  }

  /** The one way that shares the Writer's cache, where the others do not. */
  get #cheapest(): Way | undefined {
    return this.#connection.needsOneToolChoice && !this.#refused.has("auto") ? "auto" : undefined;
  }

  #bestWay(preferred: Way | undefined, without: ReadonlySet<Way>): Way | undefined {
    const known = enforcesSchemas(this.#connection.profile.provider) ? "schema" : undefined;
    return ([known, preferred, this.#cheapest, ...WAYS] as const).find(
      (way) => way && this.#mayWork(way) && !without.has(way),
    );
  }

  #mayWork(way: Way): boolean {
    return !this.#refused.has(way) && (this.#connection.profile.readsTools || !needsTools(way));
  }

  /** Steps down while the endpoint rejects the request. */
  async #firstAccepted(
    preferred: Way | undefined,
    attempt: Attempt,
  ): Promise<{ way: Way; reading: ToolAnswer }> {
    const rejected = new Set<Way>();
    for (let way = this.#bestWay(preferred, rejected) ?? "plain"; ; ) {
      try {
        const reading = await attempt(way);
        // Only now is it clear that the ways were at fault, and not the prompt.
        for (const each of rejected) this.#refused.add(each);
        return { way, reading };
      } catch (error) {
        if (!this.#rejects(way, error)) throw error;
        rejected.add(way);
        if (error.mentions(NO_TOOLS)) {
          for (const each of WAYS.filter(sendsTools)) rejected.add(each);
        }
        const next = this.#bestWay(preferred, rejected);
        if (!next) throw error;
        way = next;
      }
    }
  }

  /** Many servers do not say what they dislike. Of a way that has worked, they have to. */
  #rejects(way: Way, error: unknown): error is EndpointError {
    if (!(error instanceof EndpointError) || error.fault !== "rejected") return false;
    return !this.#honoured.has(way) || error.mentions(ABOUT_TOOLS);
  }

  /** Asks again more firmly, after `ignored` brought no call. */
  async #insist(ignored: Way, attempt: Attempt): Promise<ToolAnswer | undefined> {
    if (this.#insisting.skips()) return undefined;
    for (const way of FIRMER_WAYS.filter((each) => each !== ignored && this.#mayWork(each))) {
      try {
        const reading = await attempt(way);
        if (reading.ranOn) return undefined;
        if (!reading.arguments) continue;
        const doubted = !this.#honoured.has(ignored) || (this.#chosen && ignored !== this.#chosen);
        if (doubted || ++this.#rescues >= RESCUES_TO_SWITCH) {
          this.#chosen = way;
          this.#rescues = 0;
          if (ignored === this.#cheapest) this.#sharing.begin();
        }
        return reading;
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        // The model did answer, so its prose is the result even if asking again fails.
        if (!this.#rejects(way, error)) break;
        this.#refused.add(way);
      }
    }
    this.#insisting.begin();
    return undefined;
  }
}
