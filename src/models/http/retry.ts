import { sleep } from "../../lib/clock.ts";
import type { OnWait } from "../model.ts";
import type { Headers } from "../providers.ts";
import type { EndpointError } from "./faults.ts";
import { type ConnectionOptions, FIRST_TOKEN_MS } from "./options.ts";

const FIRST_WAIT_MS = 1_000;
const LONGEST_BACKOFF_MS = 8_000;
const LONGEST_WAIT_MS = 60_000;
/** How often a loading or busy server is asked again. */
const POLL_MS = 2_000;

/** How long the server asks us to wait, if it says: in a header, or as Gemini does, in the body. */
export function retryAfter(headers: Headers, body: string, now: number): number | undefined {
  const after = String(headers["retry-after"]);
  const wait = [
    Number.parseFloat(String(headers["retry-after-ms"])),
    /^-?[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now,
    Number(/"retryDelay"\s*:\s*"([\d.]+)s"/.exec(body)?.[1]) * 1000,
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

/** Returns what to call after each failed try: it waits for the next, or throws if there is none. */
export function retryWaiter(options: ConnectionOptions, signal: AbortSignal, onWait?: OnWait) {
  const { clock, firstTokenMs = FIRST_TOKEN_MS, retries = 2, random = Math.random } = options;
  let made = 0;
  let waitedMs = 0;

  /** A server that is loading or busy is not broken, so it gets as long as a first token does. */
  function untilReady({ retryAfterMs = 0 }: EndpointError["details"]): number | undefined {
    const wait = Math.max(retryAfterMs, POLL_MS);
    waitedMs += wait;
    return waitedMs <= firstTokenMs ? wait : undefined;
  }

  function backOff({ retryable, retryAfterMs }: EndpointError["details"]): number | undefined {
    if (!retryable || made >= retries) return undefined;
    const backoff = Math.min(FIRST_WAIT_MS * 2 ** made++, LONGEST_BACKOFF_MS);
    const wait = retryAfterMs ?? Math.round(backoff * (1 - random() / 2));
    return wait <= LONGEST_WAIT_MS ? wait : undefined;
  }

  return async (error: EndpointError): Promise<void> => {
    const { details } = error;
    const wait = details.waitingFor ? untilReady(details) : backOff(details);
    if (wait === undefined) throw error;
    if (details.waitingFor || error.fault === "rate_limited")
      onWait?.(details.waitingFor ?? "busy");
    if (wait > 0) await sleep(clock, wait, signal);
  };
}
