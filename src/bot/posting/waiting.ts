import type { Clock } from "../../lib/clock.ts";
import type { WaitReason } from "../../models/wait-reason.ts";
import type { PostedState } from "../../storage/posted-state.ts";
import type { Scene } from "../../story/scene.ts";

/** What each reason's sign says, and how long the table waits for words before it is put up. */
const SIGNS: Record<WaitReason, { afterMs: number; text: string }> = {
  turn: {
    afterMs: 5000,
    text: "-# The model is answering other scenes first. This one is in line.",
  },
  loading: { afterMs: 5000, text: "-# The model is still loading. The story goes on once it has." },
  busy: { afterMs: 5000, text: "-# The model's server is busy. Troupe will ask it again." },
  slow: { afterMs: 30_000, text: "-# The model is still working on it." },
};

/** One wait of the table's for a speaker's first words. It decides when the reason is worth showing. */
export class Wait {
  readonly #clock: Clock;
  readonly #since: number;
  readonly #changed: () => void;
  #cancel: (() => void) | undefined;
  #shown: WaitReason | undefined;

  /** `changed` is called whenever `shown` has. */
  constructor(clock: Clock, changed: () => void) {
    this.#clock = clock;
    this.#since = clock.now();
    this.#changed = changed;
    this.explain("slow");
  }

  get shown(): WaitReason | undefined {
    return this.#shown;
  }

  /** A sign that is up follows the reason at once, so that it never says what is no longer so. */
  explain(reason: WaitReason): void {
    this.end();
    const left = this.#shown ? 0 : this.#since + SIGNS[reason].afterMs - this.#clock.now();
    if (left > 0) this.#cancel = this.#clock.after(left, () => this.#show(reason));
    else this.#show(reason);
  }

  end(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }

  #show(reason: WaitReason): void {
    if (reason === this.#shown) return;
    this.#shown = reason;
    this.#changed();
  }
}

const PREFIX = "waiting/";

export const isWaitingSign = (name: string): boolean => name.startsWith(PREFIX);

/**
 * The sign for the reason, if there is one, and an empty one for any other that is up. Each is
 * named after its exchange, because its Stop button stops no other.
 */
export function waitingSigns(
  { underway }: Scene,
  picture: PostedState | undefined,
  reason?: WaitReason,
): Record<string, string> {
  const up = Object.keys(picture?.signs ?? {}).filter(isWaitingSign);
  return {
    ...Object.fromEntries(up.map((name) => [name, ""])),
    ...(reason && underway && { [PREFIX + underway.exchange]: SIGNS[reason].text }),
  };
}
