import type { Dispatcher } from "undici";
import type { Clock } from "../../lib/clock.ts";
import type { EndpointError } from "./faults.ts";
import type { ServerQueue } from "./server-queue.ts";

export const FIRST_TOKEN_MS = 300_000;

/** Each time limit holds for one request. */
export interface ConnectionOptions {
  clock: Clock;
  dispatcher?: Dispatcher | undefined;
  /** Shared by the clients of every model on one server. */
  queue?: ServerQueue | undefined;
  /** The most tokens that a prompt and its answer may take, should the server allow more. */
  context?: number | undefined;
  /** A local server may read a long prompt for minutes. Also the wait for one that is loading or busy. */
  firstTokenMs?: number | undefined;
  /** Between tokens. Keep-alive comments do not count as tokens. */
  idleMs?: number | undefined;
  /** From the first token to the last. */
  overallMs?: number | undefined;
  maxBytes?: number | undefined;
  /** Further tries after a fault that may pass. */
  retries?: number | undefined;
  /** Hears of each request that the server turns down. */
  onRefusal?: ((error: EndpointError) => void) | undefined;
  /** Draws the jitter, in [0, 1). */
  random?: (() => number) | undefined;
}
