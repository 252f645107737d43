import { ModelError } from "../../models/chat.ts";
import { currentRequest } from "../../story/message.ts";
import { type Pass, skipped } from "../events.ts";
import { beforeReplies } from "../prompt/excerpts.ts";
import type { SendResult } from "../send.ts";
import type { PassContext } from "../work.ts";

const IMAGE_LIMIT = 4;

/** How servers say that their model is blind, or has no room to look. */
const REFUSALS: readonly ModelError["fault"][] = [
  "rejected",
  "server_error",
  "unknown_model",
  "overflow",
];

/** The round's images, loaded once for all the tries at a reply. */
export class RoundImages {
  #images: string[];

  private constructor(images: string[]) {
    this.#images = images;
  }

  static async *load({ snapshot, start, loadImage }: PassContext): Pass<RoundImages> {
    const files = snapshot.server.images
      ? currentRequest(beforeReplies(snapshot.recent, start.turn)).flatMap(
          (line) => line.attachments ?? [],
        )
      : [];
    const urls = files.flatMap(({ imageUrl }) => imageUrl ?? []);
    const images = (await Promise.all(urls.slice(-IMAGE_LIMIT).map(loadImage))).flatMap(
      (it) => it ?? [],
    );
    if (images.length < urls.length) {
      yield skipped(
        "Images",
        "not_sent",
        `The Writer gets a round's last ${IMAGE_LIMIT}, while Discord still has them. The rest went by name.`,
      );
    }
    return new RoundImages(images);
  }

  /** Sends them with a request. If they are what is wrong with it, it and later ones go without. */
  async *sendWith(send: (images: string[]) => Pass<SendResult<void>>, begun: () => boolean) {
    const result = yield* send(this.#images);
    const error = "error" in result && result.error;
    const refused = error instanceof ModelError && REFUSALS.includes(error.fault);
    // An overflow may be found only at the end of a stream.
    if (this.#images.length === 0 || !refused || (begun() && error.fault !== "overflow")) {
      return result;
    }
    this.#images = [];
    yield skipped("Images", "not_accepted", "The model would not take them, so they went by name.");
    return yield* send([]);
  }
}
