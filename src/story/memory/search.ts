import type { LinkedStory, OtherScene, Witness } from "./linked-story.ts";
import type { SearchReader, StoryPassage } from "./passages.ts";

/** One text to search for. Each is scored apart, since joining them lets chatter drown a question. */
export interface SearchQuery {
  text: string;
  /** 1 for a line that may call a passage up. Less for chatter, which only helps to rank those. */
  weight: number;
}

/** What a search may find of the branch that ends at `leaf`. */
export interface SearchedBranch {
  sceneId: string;
  leaf: number;
  reader: SearchReader;
  /** Only what they witnessed is found. */
  witness?: Witness | undefined;
  /** Chapters count if this is given, but for those on these messages. The table never finds one. */
  chapters?: { except: readonly number[] };
}

/** What the searches of one exchange share, so that several speakers cost the Embedder no more than one. */
export class EmbedderUse {
  /** By text. */
  readonly queries = new Map<string, number[]>();
  /** Why queries could not be embedded. The Embedder is then not asked again. */
  problem: MeaningProblem | undefined;
  /** How many batches of missing vectors have been asked for: for the scene, and for all others. */
  readonly batches = { own: { sent: 0 }, others: { sent: 0 } };
}

/** A search of one scene's branch, and of any `others` as part of the same story. */
export interface StorySearch extends SearchedBranch {
  others?: readonly (SearchedBranch & OtherScene)[];
  queries: readonly SearchQuery[];
  /** Of the scene itself, only messages with lower ids are found. */
  before?: number;
  /** Also gives the `visits` to `others`. */
  withVisits?: boolean;
  /** Nobody asked for this search, so a query finds nothing unless something matches it well. */
  onlyGoodMatches?: boolean;
  /** The names of who is in the scene now. Saying one is everyday, and calls nothing up. */
  present?: readonly string[];
  /**
   * Lets the queries be sent to the server's Embedder, if it has one. Never for a whisper. A `payer`
   * asked for this search, and is charged for it.
   */
  byMeaning?: { payer?: string; beforeSend?: () => void; shared?: EmbedderUse } | undefined;
  limit: number;
}

/** A passage and its place, as it reads today. */
export interface PlacedPassage extends StoryPassage {
  /** Absent for the scene's own. */
  from?: OtherScene | undefined;
  message: number;
  /** Its number in `storyPassagesOf` that message. */
  passage: number;
  /** How many messages into its scene it is. */
  depth: number;
}

/** A passage that was found. */
export interface SearchHit extends PlacedPassage {
  /** 1 for the best hit. */
  score: number;
  /** The queries' own words that it has. With none, it was found by meaning or by its neighbours. */
  words: string[];
  /** It is near enough to a query in meaning to be found by that alone. */
  byMeaning?: boolean;
  /** The id of the pin that called it up. */
  pin?: number;
}

/** The other scenes that a character was in. */
export interface Visits {
  /** For each of the latest few, latest first: the passages that give its dates and whom they met. */
  scenes: PlacedPassage[][];
  /** The last that they witnessed of the latest one, latest first. */
  ending: PlacedPassage[];
}

export interface MeaningProblem {
  code: string;
  text: string;
}

export interface SearchResult {
  /** Best first. */
  hits: SearchHit[];
  /** The index was still being built, so the oldest part of the story was not searched. */
  partial: boolean;
  /** Why some or all of the story was searched by words alone, although the server has an Embedder. */
  meaningProblem?: MeaningProblem | undefined;
  visits?: Visits | undefined;
}

/** What may be asked about a scene's past. */
export interface StoryMemory {
  /** The other scenes of its campaign whose story may reach it. */
  linkedTo(sceneId: string): Promise<LinkedStory[]>;
  search(search: StorySearch, signal: AbortSignal): Promise<SearchResult>;
}
