import { z } from "zod";
import { ROOT } from "../story/message.ts";

/** Digests of what a post shows, to spare edits that would change nothing. Empty when unknown. */
const lookSchema = z.object({ text: z.string(), controls: z.string() });

/** The posts that show one reply. */
export const panelSchema = z.object({
  /** The run of the scene that they were posted in. */
  run: z.number(),
  /** A digest of the name and avatar they were posted under, which no edit can change. */
  speakerDigest: z.string(),
  /** Null when the bot posted them as itself. */
  webhookId: z.string().nullable(),
  posts: z.array(lookSchema.extend({ id: z.string() })),
});

/** What a scene's channel shows, which trails what the scene holds. */
export const postedStateSchema = z.object({
  /** The run of the scene that it belongs to. */
  run: z.number(),
  /** Messages up to this one came before this run: from another channel, or from a file. */
  lastBeforeRun: z.number(),
  /** A digest of the scene that it shows in full. Empty while it is being painted. */
  of: z.string(),
  /** It was painted while an exchange was underway, so it may show Stop or Retry. */
  underway: z.boolean().optional(),
  /** The last message whose branch is shown in full. */
  shown: z.number(),
  /** Posts below it that belong to no message: a draft, or takes that left the branch. */
  spare: z.array(panelSchema),
  /** The replies that may have buttons under them. */
  withControls: z.array(z.number()),
  /** The newest post known to have been made. */
  lastPostId: z.string(),
  /** A post that was about to be sent, and may or may not have arrived. See `PostWriter`. */
  unconfirmed: z
    .object({
      /** Its text or, where that was never recorded, the id of one of its buttons. */
      knownBy: z.string(),
      /** Set for part of a reply, which is kept if it arrived. Any other post is taken down. */
      digests: lookSchema.optional(),
    })
    .nullable(),
  /** The notice that offers Retry. */
  failureNotice: z.object({ postId: z.string(), exchange: z.number() }).nullable(),
  /** The status line, the board and the like, by name. */
  signs: z.record(z.string(), z.object({ postId: z.string(), text: z.string() })),
  /** Rounds that have left the branch since the last one joined it, and the notice that says so. */
  offBranch: z.array(z.number()),
  aside: z.object({ postId: z.string(), text: z.string() }).nullable(),
  /** Such notices that the story has gone on below. Each stands until one of its rounds returns. */
  pastOffBranchNotices: z
    .array(z.object({ postId: z.string(), rounds: z.array(z.number()) }))
    .default([]),
});

export type Look = z.infer<typeof lookSchema>;
export type Panel = z.infer<typeof panelSchema>;
export type PostedState = z.infer<typeof postedStateSchema>;

export const nothingPosted = (run: number): PostedState => ({
  run,
  lastBeforeRun: ROOT,
  of: "",
  shown: ROOT,
  spare: [],
  withControls: [],
  lastPostId: "0",
  unconfirmed: null,
  failureNotice: null,
  signs: {},
  offBranch: [],
  aside: null,
  pastOffBranchNotices: [],
});
