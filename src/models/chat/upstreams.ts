import { LRUCache } from "lru-cache";
import { cacheLimit } from "../../lib/at-most.ts";
import type { Clock } from "../../lib/clock.ts";
import type { BodyFields, CacheMarker } from "./cache-markers.ts";
import { SCENES_REMEMBERED } from "./context-size.ts";

const MINUTE_MS = 60_000;

/** OpenRouter forgets a session's upstream after ten idle minutes. One less allows for slow answers. */
const STICKY_MINUTES = 9;

interface LastAnswer {
  upstream: string;
  at: number;
  /** Naming an upstream turns OpenRouter's own memory off, so once begun it has to go on. */
  named: boolean;
}

/**
 * Sends a scene back to the OpenRouter upstream that holds its cache, after a pause that the cache
 * outlasts and OpenRouter's routing does not. Until then that routing is left alone: it keeps to one
 * endpoint, while a name may stand for several regions.
 */
export class Upstreams {
  readonly #clock: Clock;
  readonly #byScene = new LRUCache<string, LastAnswer>(cacheLimit(SCENES_REMEMBERED));

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  fieldsFor(cacheKey: string, marker: CacheMarker | undefined): BodyFields {
    const last = this.#byScene.get(cacheKey);
    if (!last) return {};
    const idle = (this.#clock.now() - last.at) / MINUTE_MS;
    last.named = idle < (marker?.minutes ?? 0) && (last.named || idle >= STICKY_MINUTES);
    return last.named ? { provider: { order: [last.upstream], allow_fallbacks: true } } : {};
  }

  noteAnswer(cacheKey: string, upstream: string): void {
    const named = this.#byScene.get(cacheKey)?.named ?? false;
    this.#byScene.set(cacheKey, { upstream, at: this.#clock.now(), named });
  }
}
