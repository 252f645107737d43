/** A clock that moves only when a test moves it. */
export class FakeClock {
  #now;
  #timers = new Set();

  constructor(start = Date.UTC(2026, 0, 5, 19, 30)) {
    this.#now = start;
  }

  now = () => this.#now;

  after = (ms, action) => {
    const timer = { at: this.#now + ms, action };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  };

  /** Milliseconds until each waiting timer is due, soonest first. */
  get waiting() {
    return [...this.#timers].map(({ at }) => at - this.#now).sort((a, b) => a - b);
  }

  advance(ms) {
    const end = this.#now + ms;
    for (;;) {
      const [next] = [...this.#timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
      if (!next) break;
      this.#timers.delete(next);
      this.#now = Math.max(this.#now, next.at);
      next.action();
    }
    this.#now = end;
  }
}
