import { z } from "zod";

/** The posts that show one reply. */
export const panelSchema = z.object({
  /** A digest of the name and avatar they were posted under, which no edit can change. */
  face: z.string(),
  /** Null when the bot posted them as itself. */
  webhookId: z.string().nullable(),
  /** `look` is a digest of what a post shows, to spare edits that would change nothing. */
  posts: z.array(z.object({ id: z.string(), look: z.string() })),
});

/** What a scene's channel shows, which trails what the scene holds. */
export const pictureSchema = z.object({
  /** The last message whose branch is shown in full. */
  shown: z.number(),
  /** Posts below it that belong to no message: a draft, or takes that left the branch. */
  spare: z.array(panelSchema),
  /** The newest post known to have been made. */
  lastPostId: z.string(),
  /** A post for the first spare panel that was sent, and may or may not have arrived. */
  sending: z.object({ text: z.string(), look: z.string() }).nullable(),
  /** The notice that offers Retry. */
  notice: z.object({ postId: z.string(), exchange: z.number() }).nullable(),
});

export type Panel = z.infer<typeof panelSchema>;
export type Picture = z.infer<typeof pictureSchema>;
