import type { Arrival } from "./channel-event.ts";

/** A channel's posts as they stand now, oldest first. */
export interface ChannelHistory {
  posts: {
    id: string;
    /** Only what people wrote, and bots' rolls, have one. */
    arrival: Arrival | undefined;
    editedAt: number | undefined;
    /** Set for Troupe's posts: a character's reply, or any other. */
    own: "reply" | "other" | undefined;
  }[];
  /** False if the limit cut older ones off. */
  whole: boolean;
  /**
   * The older posts that came with the same requests. With `posts`, they are all that the channel has
   * after the post `after`. Undefined if the channel looked quiet, so that nothing was asked.
   */
  earlier?: { posts: ChannelHistory["posts"]; after: string };
}

export type ReadHistory = (
  channelId: string,
  /** With `evenIfQuiet`, it is read although Discord names no post after `after`. */
  range: { after: string; limit: number; evenIfQuiet: boolean },
) => Promise<ChannelHistory | "deleted" | "forbidden">;
