import { z } from "zod";

/** How many secret rolls a scene keeps. */
export const SECRET_ROLLS_KEPT = 50;

/** Secret rolls are stored apart from the scene, so that no prompt or file made from it can hold one. */
export const secretRollSchema = z.object({
  authorId: z.string(),
  name: z.string(),
  text: z.string(),
  at: z.number(),
});

export type SecretRoll = z.infer<typeof secretRollSchema>;
