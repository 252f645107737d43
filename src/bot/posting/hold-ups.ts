import type { Clock } from "../../lib/clock.ts";
import type { BackgroundWork } from "../../scenes/ports.ts";
import type { Traffic } from "../traffic.ts";
import { BACKGROUND_SIGNS, SIGN_AFTER_MS, type WaitSign } from "./waiting.ts";

interface HoldUp {
  work: BackgroundWork;
  shown: boolean;
  cancel?: () => void;
}

/** Decides when background work that a round or a command waits for is worth a waiting post. */
export class HoldUps {
  readonly #services: { clock: Clock; traffic: Traffic };
  readonly #changed: (sceneId: string) => void;
  readonly #holdUps = new Map<string, HoldUp>();

  /** `changed` is called whenever a scene's sign changes. */
  constructor(services: { clock: Clock; traffic: Traffic }, changed: (sceneId: string) => void) {
    this.#services = services;
    this.#changed = changed;
  }

  signIn(sceneId: string): WaitSign | undefined {
    const holdUp = this.#holdUps.get(sceneId);
    return holdUp?.shown ? { text: BACKGROUND_SIGNS[holdUp.work], heldUp: true } : undefined;
  }

  set(sceneId: string, work: BackgroundWork | undefined): void {
    const holdUp = this.#holdUps.get(sceneId);
    if (!work) {
      holdUp?.cancel?.();
      this.#holdUps.delete(sceneId);
    } else if (holdUp) holdUp.work = work;
    else this.#showSoon(sceneId, { work, shown: false });
    if (holdUp?.shown) this.#changed(sceneId);
  }

  /** Near the request limit the sign gives way to replies, until there is room. */
  #showSoon(sceneId: string, holdUp: HoldUp): void {
    const { clock, traffic } = this.#services;
    this.#holdUps.set(sceneId, holdUp);
    holdUp.cancel = clock.after(SIGN_AFTER_MS, () => {
      holdUp.shown = traffic.hasRoom;
      if (holdUp.shown) this.#changed(sceneId);
      else this.#showSoon(sceneId, holdUp);
    });
  }
}
