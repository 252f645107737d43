/** A list of whole numbers that only grows, packed so that millions take little memory and are soon read. */
export class NumberList {
  /** Replaced whenever it is full. One that was taken earlier still holds all that it held. */
  numbers = new Int32Array(0);
  #length = 0;

  get bytes(): number {
    return this.numbers.byteLength;
  }

  /** A place that was never set holds 0. */
  at(place: number): number {
    return place < this.#length ? (this.numbers[place] ?? 0) : 0;
  }

  set(start: number, values: readonly number[]): void {
    this.#length = Math.max(this.#length, start + values.length);
    if (this.#length > this.numbers.length) {
      const larger = new Int32Array(Math.ceil(this.#length * 1.25));
      larger.set(this.numbers);
      this.numbers = larger;
    }
    this.numbers.set(values, start);
  }

  /** Adds values at the end, and gives the place of the first. */
  append(values: readonly number[]): number {
    const start = this.#length;
    this.set(start, values);
    return start;
  }
}
