import { z } from "zod";

/** What started an exchange. */
const occasionSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("round") }),
  z.object({ kind: z.literal("floor"), speakerId: z.string() }),
]);

const turnSchema = z.object({ speakerId: z.string(), name: z.string(), cue: z.string() });

const directionSchema = z.object({
  plan: z.array(turnSchema),
  chosenBy: z.enum(["director", "addressed", "rotation", "only_speaker", "floor", "nobody"]),
});

/** One step of the pipeline, as the scene's owner may want to see it later. */
const stepSchema = z.object({
  name: z.string(),
  ms: z.number(),
  usage: z
    .object({
      prompt: z.number().optional(),
      cached: z.number().optional(),
      completion: z.number().optional(),
    })
    .optional(),
  problem: z.object({ code: z.string(), text: z.string() }).optional(),
});

export const exchangeSchema = z.object({
  id: z.number(),
  /** The message that it answers. */
  from: z.number(),
  at: z.number(),
  occasion: occasionSchema,
  /** Null until the speakers are chosen. */
  direction: directionSchema.nullable(),
  steps: z.array(stepSchema),
});

export type Occasion = z.infer<typeof occasionSchema>;
export type Turn = z.infer<typeof turnSchema>;
export type Direction = z.infer<typeof directionSchema>;
export type Step = z.infer<typeof stepSchema>;
export type Exchange = z.infer<typeof exchangeSchema>;
