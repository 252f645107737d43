import { ModelError, type ModelFault } from "../../models/model.ts";
import { unansweredLines } from "../../story/message.ts";
import type { PassContext } from "../context.ts";
import { type Pass, skipped } from "../events.ts";
import { beforeReplies } from "../prompt/excerpts.ts";
import type { SendResult } from "../send.ts";

const IMAGE_LIMIT = 4;

/** The failures by which servers say that their model takes no images, or has no room for them. */
const REFUSALS: ModelFault[] = ["rejected", "server_error", "unknown_model", "overflow"];

/** The round's images, as data URLs. */
export async function* loadImages({ snapshot, start, loadImage }: PassContext): Pass<string[]> {
  const round = snapshot.server.images
    ? unansweredLines(beforeReplies(snapshot.recent, start.turn))
    : [];
  const urls = round.flatMap((line) => line.attachments ?? []).flatMap((it) => it.imageUrl ?? []);
  const loaded = await Promise.all(urls.slice(-IMAGE_LIMIT).map(loadImage));
  const images = loaded.flatMap((it) => it ?? []);
  if (images.length < urls.length) {
    const text = `The Writer gets a round's last ${IMAGE_LIMIT}, while Discord still has them. The rest went by name.`;
    yield skipped("Images", "not_sent", text);
  }
  return images;
}

/** If the model refuses the images, sends again without them, and empties `images` for later tries. */
export async function* sendWithImages(
  images: string[],
  send: () => Pass<SendResult<void>>,
  begun: () => boolean,
) {
  const result = yield* send();
  const error = "error" in result && result.error;
  const refused = error instanceof ModelError && REFUSALS.includes(error.fault);
  // An overflow may be found only at the end of a stream.
  if (images.length === 0 || !refused || (begun() && error.fault !== "overflow")) return result;
  images.length = 0;
  yield skipped("Images", "not_accepted", "The model would not take them, so they went by name.");
  return yield* send();
}
