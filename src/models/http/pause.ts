const FIRST = 4;
const LONGEST = 64;

/** Lets some chances go by before what failed is tried again, and more after each failure in a row. */
export class Pause {
  #left = 0;
  #next = FIRST;

  begin(): void {
    this.#left = this.#next;
    this.#next = Math.min(this.#next * 2, LONGEST);
  }

  /** True, and one chance fewer to wait, while it lasts. */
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
