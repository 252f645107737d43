import { ModelError } from "../../models/chat.ts";
import { currentRequest } from "../../story/message.ts";
import { type Pass, skipped } from "../events.ts";
import { beforeReplies } from "../prompt/excerpts.ts";
import type { Work } from "../work.ts";

const IMAGE_LIMIT = 4;

/** How servers say that their model is blind, or has no room to look. */
const REFUSALS: readonly ModelError["fault"][] = [
  "rejected",
  "server_error",
  "unknown_model",
  "overflow",
];

/** Sends the round's images with a request. If they are what is wrong with it, it goes without. */
export async function* withImages(
  work: Work,
  send: (images: string[]) => Pass<void>,
  begun: () => boolean,
): Pass<void> {
  const { snapshot, entry } = work;
  const files = snapshot.server.images
    ? currentRequest(beforeReplies(snapshot.recent, entry.turn)).flatMap(
        (line) => line.attachments ?? [],
      )
    : [];
  const urls = files.flatMap(({ imageUrl }) => imageUrl ?? []);
  const images = (await Promise.all(urls.slice(-IMAGE_LIMIT).map(work.loadImage))).flatMap(
    (it) => it ?? [],
  );
  if (images.length < urls.length) {
    yield skipped(
      "Images",
      "not_sent",
      `The Writer gets a round's last ${IMAGE_LIMIT}, while Discord still has them. The rest went by name.`,
    );
  }
  try {
    return yield* send(images);
  } catch (error) {
    const refused = error instanceof ModelError && REFUSALS.includes(error.fault);
    if (images.length === 0 || !refused || begun()) throw error;
  }
  yield skipped("Images", "not_accepted", "The model would not take them, so they went by name.");
  yield* send([]);
}
