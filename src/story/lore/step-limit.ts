/**
 * Limits the work of a scan, so that a large or hostile lorebook cannot block every scene. It counts
 * steps rather than time, so that a scan always ends the same way.
 */
export class StepLimit {
  #left: number;

  constructor(steps: number) {
    this.#left = steps;
  }

  /** Counts the steps, and returns whether they are within the limit. */
  spend(steps: number): boolean {
    this.#left -= steps;
    return this.#left >= 0;
  }

  get exhausted(): boolean {
    return this.#left < 0;
  }
}
