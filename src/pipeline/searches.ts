import type { LinkedStory } from "../story/memory/linked-story.ts";
import { EmbedderUse } from "../story/memory/search.ts";
import type { Recollection } from "./prompt/recalled.ts";

/** What recall keeps from one speaker of an exchange to the next. */
export class Searches {
  /** The campaign's other scenes, once they have been read. */
  linked: readonly LinkedStory[] | undefined;
  /** What was found, if every speaker knows the same. */
  forAll: Recollection | undefined;
  /** The `placeKey` of each passage that was found for any speaker. */
  readonly found = new Set<string>();
  readonly embedder = new EmbedderUse();
}
