import { unlessUnreadable } from "../../storage/records.ts";
import type { Store } from "../../storage/store.ts";
import { mayRead, passageDigest, storyPassagesOf } from "../../story/memory/passages.ts";
import type { PassageReference } from "../../story/memory/record.ts";

/** The passage that the Writer was given, unless it has since been changed or removed. */
export async function referredTo(store: Store, sceneId: string, reference: PassageReference) {
  const message = await store.messages.get([sceneId, reference.message]).catch(unlessUnreadable);
  if (!message) return undefined;
  return storyPassagesOf(message)
    .map((it, passage) => ({ ...it, passage, depth: message.depth }))
    .find((it) => mayRead("writer", it) && passageDigest(it) === reference.digest);
}
