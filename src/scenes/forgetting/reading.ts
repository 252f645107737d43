import { ModelError } from "../../models/model.ts";

/** It is a `ModelError` so that the call which it holds back is not billed. */
const NOT_SENT = new ModelError("rejected", "The story changed before the request was sent.");

/**
 * One reading of a scene's story, for the model calls that are made from it. Its states:
 * - current: nothing has been edited or deleted since it began.
 * - outdated: calls that have been sent go on, but the next one aborts `signal` instead.
 * - abandoned: `signal` is aborted, and `Forgetter.read` starts the work afresh.
 */
export class StoryReading {
  readonly sceneId: string;
  readonly signal: AbortSignal;
  outdated = false;
  /** The earliest message that has been edited or deleted from since it began. */
  firstRevised = Infinity;
  /** Set by a reader who is also shown the open round. An exchange never is. */
  includesOpenRound = false;
  /** Called after each edit or deletion. */
  onOutdated = () => {};
  readonly #abandon = new AbortController();

  constructor(sceneId: string, caller: AbortSignal) {
    this.sceneId = sceneId;
    this.signal = AbortSignal.any([caller, this.#abandon.signal]);
  }

  get abandoned(): boolean {
    return this.#abandon.signal.aborted;
  }

  /** The pipeline's ports that belong to this reading. */
  get ports() {
    return { signal: this.signal, beforeSend: () => void this.abandonIfOutdated() };
  }

  /** `messages` is empty for a change to the open round, or to another scene. */
  outdate(messages: readonly number[]): void {
    this.outdated = true;
    this.firstRevised = Math.min(this.firstRevised, ...messages);
    this.onOutdated();
  }

  /** For an answer that must not be kept if it is outdated. True if the work will be done again. */
  abandonIfOutdated(): boolean {
    if (this.outdated) this.#abandon.abort(NOT_SENT);
    return this.abandoned;
  }

  /** Also cancels the calls that have been sent. */
  abandon(): void {
    this.#abandon.abort();
  }
}
