import { expect } from "vitest";

/** Waits for a timer to be set. The clock stands still, or it would outrun requests under way. */
export function clockWaits(clock, ms) {
  return expect.poll(() => clock.waiting, { interval: 1, timeout: 30_000 }).toContain(ms);
}
