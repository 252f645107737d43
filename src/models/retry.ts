import type { EndpointError } from "./faults.ts";
import type { Headers } from "./providers.ts";

const FIRST_WAIT_MS = 1_000;
const LONGEST_BACKOFF_MS = 8_000;
const LONGEST_WAIT_MS = 60_000;

/** How long the server asks us to wait, if it says. */
export function retryAfter(headers: Headers, now: number): number | undefined {
  const after = String(headers["retry-after"]);
  const wait = [
    Number.parseFloat(String(headers["retry-after-ms"])),
    /^-?[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now,
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

/** The wait before another try, or undefined when none is worth it. `draw` is in [0, 1). */
export function retryDelay(
  error: EndpointError,
  retried: number,
  draw: number,
): number | undefined {
  if (!error.passing) return undefined;
  const backoff = Math.min(FIRST_WAIT_MS * 2 ** retried, LONGEST_BACKOFF_MS);
  const wait = error.retryAfterMs ?? Math.round(backoff * (1 - draw / 2));
  return wait <= LONGEST_WAIT_MS ? wait : undefined;
}
