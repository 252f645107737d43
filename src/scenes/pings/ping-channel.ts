import type { Ping } from "../../story/ping-record.ts";

/** A channel, as far as pings need it. */
export interface PingChannel {
  /** Resolves with the post's id, or null if none of those it is for can be pinged there. */
  post(ping: Ping, nonce: string): Promise<string | null>;
  /** The newest ping among the channel's latest posts that is not one of `knownIds`. */
  findPost(knownIds: readonly (string | null)[]): Promise<string | undefined>;
  remove(postId: string): Promise<void>;
}

/** Resolves with undefined if the bot cannot post there. */
export type OpenPingChannel = (channelId: string) => Promise<PingChannel | undefined>;
