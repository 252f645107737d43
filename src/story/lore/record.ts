import { z } from "zod";

const recordedSchema = z.object({
  book: z.string(),
  entry: z.string(),
  /** The key that was found. A constant entry needs none. */
  key: z.string().optional(),
  /** Where the key was: this many messages back, counting from 1, or else in the entry of this name. */
  found: z.union([z.number(), z.string()]).optional(),
});

const firedSchema = recordedSchema.extend({
  tokens: z.number(),
  /** The name of the only character whose prompt had the entry. */
  onlyFor: z.string().optional(),
});

const droppedSchema = recordedSchema.extend({
  code: z.enum(["secondary_keys", "probability", "book_budget", "context_budget"]),
});

/** What a scan found, for the Inspector. The entries' content is in the prompts. */
export const loreRecordSchema = z.object({
  fired: z.array(firedSchema),
  /** The first few dropped entries. `droppedCount` counts them all. */
  dropped: z.array(droppedSchema),
  droppedCount: z.number(),
});

export type RecordedEntry = z.infer<typeof recordedSchema>;
export type FiredEntry = z.infer<typeof firedSchema>;
export type DroppedEntry = z.infer<typeof droppedSchema>;
export type LoreRecord = z.infer<typeof loreRecordSchema>;
