import { LRUCache } from "lru-cache";
import { cacheLimit } from "../../lib/at-most.ts";
import type { Clock } from "../../lib/clock.ts";
import { EndpointError } from "../http/faults.ts";
import type { ChatRequest, Usage } from "../model.ts";
import { estimatePrompt, fewestTokens } from "../tokens.ts";

/** No usable server has a smaller context, so a shorter prompt always fits. */
const SMALLEST_CONTEXT = 2048;

export const SCENES_REMEMBERED = 2000;

/** Added to a measured scale, since the next round's text may be denser in tokens. */
const SCALE_MARGIN = 1.05;
/** The scale falls only when it is this far too high, so that budgets do not shift with each call. */
const SCALE_SLACK = 0.8;

/** Caps the scale: one that left no room for a prompt could never be measured again. */
const LARGEST_SCALE = 3;

/** How long an inferred size is trusted. If it was right, the next cut shows it again. */
const INFERRED_LASTS_MS = 3_600_000;

const scaleKeyOf = ({ scaleKey, cacheKey }: ChatRequest) => scaleKey ?? cacheKey;

const promptCutFault = () =>
  new EndpointError("overflow", "The model's server dropped part of a prompt that was too long.");

/**
 * Learns how many tokens an endpoint holds, and how many a scene's text takes there. The size is
 * the least of those allowed by the host, stated by the server, and inferred from a cut prompt.
 */
export class ContextSize {
  readonly #allowed: number;
  readonly #clock: Clock;
  #stated: number | undefined;
  #inferred: { tokens: number; until: number } | undefined;
  /** The longest prompt that the server has accepted, by its count and by our estimate. */
  readonly #longest = { counted: 0, estimated: 0 };
  /** `Capacity.scale` by scene, since scenes on one endpoint differ in language. */
  readonly #scales = new LRUCache<string, number>(cacheLimit(SCENES_REMEMBERED));

  constructor(allowed: number, clock: Clock) {
    this.#clock = clock;
    this.#allowed = allowed;
  }

  get tokens(): number {
    const { tokens = Infinity, until = 0 } = this.#inferred ?? {};
    const inferred = this.#clock.now() < until ? tokens : Infinity;
    return Math.min(this.#allowed, this.#stated ?? Infinity, inferred);
  }

  scaleFor(cacheKey: string): number {
    return this.#scales.get(cacheKey) ?? 1;
  }

  /** What a request's prompt leaves for the answer. */
  leftAfter(request: ChatRequest): number {
    return Math.floor(this.tokens - estimatePrompt(request) * this.scaleFor(scaleKeyOf(request)));
  }

  noteStated(tokens: number): void {
    this.#stated = tokens;
    this.#inferred = undefined;
  }

  /** Records the sizes that a refusal names, and sets its `mayBeOverflow`. */
  noteRefused(request: ChatRequest, error: EndpointError): void {
    const { context, prompt } = error.details.sizes ?? {};
    const estimated = estimatePrompt(request);
    if (context) this.noteStated(context);
    if (prompt) this.#calibrate(request, prompt / estimated);
    error.mayBeOverflow =
      error.fault === "rejected" &&
      estimated > this.#longest.estimated &&
      estimated + request.maxTokens > SMALLEST_CONTEXT;
  }

  /**
   * Records the server's count of a prompt that it answered. With `mayCut`, the server may silently
   * drop what does not fit, and this throws an overflow if it seems to have.
   */
  noteAnswered(request: ChatRequest, usage: Usage, mayCut: boolean): void {
    const { prompt = 0, cached = 0 } = usage;
    // Some gateways leave the cached tokens out of the prompt's count.
    const counted = cached > prompt ? prompt + cached : prompt;
    const estimated = estimatePrompt(request);
    if (counted && isBelievable(request, counted)) {
      const expected = estimated * this.scaleFor(scaleKeyOf(request));
      const knownToFit = this.#stated ?? Math.max(SMALLEST_CONTEXT, this.#longest.counted);
      this.#longest.counted = Math.max(this.#longest.counted, counted);

      if (mayCut && lacksTokens(request, prompt + cached)) {
        const tokens = Math.max(SMALLEST_CONTEXT, this.#longest.counted);
        this.#inferred = { tokens, until: this.#clock.now() + INFERRED_LASTS_MS };
        throw promptCutFault();
      }
      // A low count may come from a cut prompt, and lowering the scale would lengthen the next.
      if (!mayCut || counted > expected || expected <= knownToFit) {
        this.#calibrate(request, counted / estimated);
      }
      // A count that reaches into the answer's room means that the prompt was probably cut.
      const full = counted > (this.#stated ?? Infinity) - request.maxTokens / 2;
      if (mayCut && full && counted > expected) throw promptCutFault();
    }
    this.#longest.estimated = Math.max(this.#longest.estimated, estimated);
  }

  #calibrate(request: ChatRequest, measured: number): void {
    // A count that includes images says nothing about the text.
    if (request.tail.some(({ images }) => images?.length)) return;
    const needed = Math.min(measured * SCALE_MARGIN, LARGEST_SCALE);
    const key = scaleKeyOf(request);
    const scale = this.scaleFor(key);
    if (needed > scale || needed < scale * SCALE_SLACK) {
      this.#scales.set(key, Math.ceil(needed * 10) / 10);
    }
  }
}

/**
 * Whether a count can be right. Even a cut prompt keeps the system text and the last message, so a
 * smaller count leaves out cached tokens or is made up.
 */
function isBelievable({ prefix, tail }: ChatRequest, counted: number): boolean {
  const alwaysKept = fewestTokens([...prefix.slice(0, 1), ...tail.slice(-1)]);
  return counted >= Math.min(alwaysKept, SMALLEST_CONTEXT / 2);
}

function lacksTokens({ prefix, tail }: ChatRequest, counted: number): boolean {
  const messages = [...prefix, ...tail];
  // A token for every four characters is always enough, which spares counting the words.
  if (counted * 4 >= messages.reduce((sum, { content }) => sum + content.length, 0)) return false;
  const fewest = fewestTokens(messages);
  return counted < fewest && fewest > SMALLEST_CONTEXT / 2;
}
