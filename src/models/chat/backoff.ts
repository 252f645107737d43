const FIRST = 4;
const LONGEST = 64;

/**
 * Counts the occasions on which to skip something that failed. It is idle, or skipping from `begin`
 * until the count runs out. Each `begin` doubles the count, until `reset`.
 */
export class Backoff {
  #left = 0;
  #next = FIRST;

  begin(): void {
    this.#left = this.#next;
    this.#next = Math.min(this.#next * 2, LONGEST);
  }

  get isSkipping(): boolean {
    return this.#left > 0;
  }

  /** Whether to skip this occasion. Each call uses one up. */
  skips(): boolean {
    if (this.#left === 0) return false;
    this.#left--;
    return true;
  }

  reset(): void {
    this.#left = 0;
    this.#next = FIRST;
  }
}
