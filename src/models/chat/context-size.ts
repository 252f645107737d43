import { LRUCache } from "lru-cache";
import type { Clock } from "../../lib/clock.ts";
import type { ChatRequest, Usage } from "../chat.ts";
import { type EndpointError, truncated } from "../http/faults.ts";
import { estimatePrompt, fewestTokens } from "../tokens.ts";

/** No server that can play a scene has less, so a shorter prompt was neither cut nor too long. */
const SMALLEST_CONTEXT = 2048;

const SCENES_REMEMBERED = 2000;

/** The next round may take more tokens for its length than the story so far did. */
const SCALE_MARGIN = 1.05;
/** The scale falls only when it is this far too high, so that budgets do not shift with each call. */
const SCALE_SLACK = 0.8;

/** A scene that the scale leaves no room sends nothing, and so could never correct it. */
const LARGEST_SCALE = 3;

/** How long a size that was only inferred holds. If it was right, the next cut shows it again. */
const INFERRED_LASTS_MS = 3_600_000;

/** Learns how many tokens an endpoint really holds, and how many a scene's text takes there. */
export class ContextSize {
  readonly #allowed: number;
  readonly #clock: Clock;
  /** What the server has said its size is, when asked or in a refusal. */
  #stated: number | undefined;
  /** The size at which it seemed to cut a prompt, and until when that is believed. */
  #inferred: { tokens: number; until: number } | undefined;
  /** The longest prompt that it has taken, by its own count and by our estimate. */
  readonly #longest = { counted: 0, estimated: 0 };
  /** By scene, since tables on one endpoint write in different languages. */
  readonly #scales = new LRUCache<string, number>({ max: SCENES_REMEMBERED });

  /** `allowed` is the most that whoever pays lets Troupe use. */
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
    return Math.floor(this.tokens - estimatePrompt(request) * this.scaleFor(request.cacheKey));
  }

  noteStated(tokens: number): void {
    this.#stated = tokens;
    this.#inferred = undefined;
  }

  /** Takes what a refusal says of sizes, and marks one that says nothing but may be about length. */
  noteRefused(request: ChatRequest, error: EndpointError): void {
    const { context, prompt } = error.sizes;
    const estimated = estimatePrompt(request);
    if (context) this.noteStated(context);
    if (prompt) this.#calibrate(request, prompt / estimated);
    error.mayBeOverflow =
      error.fault === "rejected" &&
      estimated > this.#longest.estimated &&
      estimated + request.maxTokens > SMALLEST_CONTEXT;
  }

  /**
   * Takes the server's count of a prompt that it answered. `mayCut` says that it is of a kind that
   * drops what does not fit without a word. Throws an overflow if it seems to have done so.
   */
  noteAnswered(request: ChatRequest, usage: Usage, mayCut: boolean): void {
    const { prompt = 0, cached = 0 } = usage;
    // Some gateways leave the cached tokens out of the prompt's count.
    const counted = cached > prompt ? prompt + cached : prompt;
    const estimated = estimatePrompt(request);
    if (counted && isBelievable(request, counted)) {
      const expected = estimated * this.scaleFor(request.cacheKey);
      const knownToFit = this.#stated ?? Math.max(SMALLEST_CONTEXT, this.#longest.counted);
      this.#longest.counted = Math.max(this.#longest.counted, counted);

      if (mayCut && lacksTokens(request, prompt + cached)) {
        const tokens = Math.max(SMALLEST_CONTEXT, this.#longest.counted);
        this.#inferred = { tokens, until: this.#clock.now() + INFERRED_LASTS_MS };
        throw truncated();
      }
      // A low count of a prompt that may have been cut would only invite a longer one.
      if (!mayCut || counted > expected || expected <= knownToFit) {
        this.#calibrate(request, counted / estimated);
      }
      // Text that takes far more tokens than we guessed shows by filling the answer's room too.
      const full = counted > (this.#stated ?? Infinity) - request.maxTokens / 2;
      if (mayCut && full && counted > expected) throw truncated();
    }
    this.#longest.estimated = Math.max(this.#longest.estimated, estimated);
  }

  #calibrate({ cacheKey, tail }: ChatRequest, measured: number): void {
    // What a picture costs says nothing of the text.
    if (tail.some(({ images }) => images?.length)) return;
    const needed = Math.min(measured * SCALE_MARGIN, LARGEST_SCALE);
    const scale = this.scaleFor(cacheKey);
    if (needed > scale || needed < scale * SCALE_SLACK) {
      this.#scales.set(cacheKey, Math.ceil(needed * 10) / 10);
    }
  }
}

/**
 * A server that cuts keeps the system text and the last message, or else a context's worth. A
 * smaller count leaves out cached tokens, or is made up.
 */
function isBelievable({ prefix, tail }: ChatRequest, counted: number): boolean {
  const alwaysKept = fewestTokens([...prefix.slice(0, 1), ...tail.slice(-1)]);
  return counted >= Math.min(alwaysKept, SMALLEST_CONTEXT / 2);
}

function lacksTokens({ prefix, tail }: ChatRequest, counted: number): boolean {
  const fewest = fewestTokens([...prefix, ...tail]);
  return counted < fewest && fewest > SMALLEST_CONTEXT / 2;
}
