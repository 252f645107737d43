import { z } from "zod";
import { passageReferenceSchema, visitsReferenceSchema } from "./memory/record.ts";

/** How many of a scene's latest exchanges keep their prompts. */
export const TRACE_RETENTION = 100;

/** How many characters of a prompt's `digest` stand for one message of its history. */
export const MESSAGE_HASH_LENGTH = 4;

/** One call's prompt. Its history is named, not copied: the tree already holds that. */
const promptSchema = z.object({
  step: z.number(),
  /** The history ran from the first of these messages to the second. With none, the first is higher. */
  span: z.tuple([z.number(), z.number()]),
  /** A short hash of each message of that history as sent, to find where two prompts differ. */
  digest: z.string(),
  /** The speaker whose own history it was, if they had missed part of the story. */
  knownBy: z.object({ id: z.string(), name: z.string() }).optional(),
  /** Which of the trace's `openings` it began with. */
  opening: z.number(),
  tail: z.array(z.object({ role: z.string(), content: z.string() })),
  /** The `recall` section is named too. It stood this far into the tail's first message. */
  recall: z
    .object({
      at: z.number(),
      passages: z.array(passageReferenceSchema),
      visits: visitsReferenceSchema.optional(),
    })
    .optional(),
  /** The tail was emptied, since it may have repeated words that have gone. */
  tailRemoved: z.boolean().optional(),
});

export const traceSchema = z.object({
  /** The system text and tools, as JSON. There are several only if the scene changed before a Retry. */
  openings: z.array(z.object({ system: z.string(), tools: z.string() })),
  prompts: z.array(promptSchema),
});

export type Trace = z.infer<typeof traceSchema>;
