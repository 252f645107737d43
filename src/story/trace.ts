import { z } from "zod";

/** How many of a scene's latest exchanges keep their prompts. */
export const TRACE_RETENTION = 100;

export const MARK_LENGTH = 4;

/** One call's prompt. Its history is named, not copied: the tree already holds that. */
const promptSchema = z.object({
  step: z.number(),
  /** The history ran from the first of these messages to the second. */
  span: z.tuple([z.number(), z.number()]),
  /** A mark for each turn of that history as it was sent, to tell where it differs from another. */
  digest: z.string(),
  /** Which of the trace's `openings` it began with. */
  opening: z.number(),
  tail: z.array(z.object({ role: z.string(), content: z.string() })),
});

export const traceSchema = z.object({
  /** One, unless the scene was changed before a Retry. `tools` is JSON. */
  openings: z.array(z.object({ system: z.string(), tools: z.string() })),
  prompts: z.array(promptSchema),
});

export type Trace = z.infer<typeof traceSchema>;
