import type { Dispatcher } from "undici";
import type { Clock } from "../../lib/clock.ts";
import type { EndpointError } from "./faults.ts";
import type { AddressGuard } from "./guard.ts";
import type { ServerQueue } from "./server-queue.ts";

export const FIRST_TOKEN_MS = 300_000;

/** Each time limit applies to one request. */
export interface ConnectionOptions {
  clock: Clock;
  dispatcher?: Dispatcher;
  /** Checks a proxy and the target behind it. */
  guard?: AddressGuard;
  /** Shared by the clients of every model on one server. */
  queue?: ServerQueue;
  /** The most tokens that a prompt and its answer may take, should the server allow more. */
  context?: number;
  /** The wait for a first token, and for a server that is loading or busy. */
  firstTokenMs?: number;
  maxBytes?: number;
  retries?: number;
  /** Called with each error that the server answers with. */
  onRefusal?: (error: EndpointError) => void;
  /** Draws the jitter, in [0, 1). */
  random?: () => number;
}
