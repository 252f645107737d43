import type { SearchReader, StoryPassage } from "./passages.ts";

/** One text to search for. Each is scored apart, since joining them lets chatter drown a question. */
export interface SearchQuery {
  text: string;
  /** 1 for a line that may call a passage up. Less for chatter, which only helps to rank those. */
  weight: number;
}

/** A search of the branch that ends at `leaf`. */
export interface StorySearch {
  sceneId: string;
  leaf: number;
  queries: readonly SearchQuery[];
  reader: SearchReader;
  /** Only messages with lower ids are found. */
  before?: number;
  /** Chapters count if this is given, but for those on these messages. The table never finds one. */
  chapters?: { except: readonly number[] };
  /** Nobody asked for this search, so a query finds nothing unless something matches it well. */
  onlyGoodMatches?: boolean;
  /** The names of who is in the scene now. Saying one is everyday, and calls nothing up. */
  present?: readonly string[];
  /**
   * Lets the queries be sent to the server's Embedder, if it has one. Never for a whisper. A `payer`
   * asked for this search, and is charged for it.
   */
  byMeaning?: { payer?: string; beforeSend?: () => void } | undefined;
  limit: number;
}

/** A passage that was found, as it reads today. */
export interface SearchHit extends StoryPassage {
  message: number;
  /** Its number in `storyPassagesOf` that message. */
  passage: number;
  /** How many messages into the story it is. */
  depth: number;
  /** 1 for the best hit. */
  score: number;
  /** The queries' own words that it has. With none, it was found by meaning or by its neighbours. */
  words: string[];
  /** It is near enough to a query in meaning to be found by that alone. */
  byMeaning?: boolean;
  /** The id of the pin that called it up. */
  pin?: number;
}

export interface SearchResult {
  /** Best first. */
  hits: SearchHit[];
  /** The index was still being built, so the oldest part of the story was not searched. */
  partial: boolean;
  /** Why some or all of the story was searched by words alone, although the server has an Embedder. */
  meaningProblem?: { code: string; text: string } | undefined;
}

/** What may be asked about a scene's past. */
export interface StoryMemory {
  search(search: StorySearch, signal: AbortSignal): Promise<SearchResult>;
}
