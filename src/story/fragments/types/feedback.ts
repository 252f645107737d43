import { z } from "zod";
import { defineFragmentType, interactiveShape, REQUIRED_FIELD } from "./declare.ts";

const required = z.boolean().default(false);
const schema = z.object({ ...interactiveShape, type: z.literal("feedback"), required });

export const feedbackType = defineFragmentType(schema, {
  name: "Feedback",
  purpose: "A note written after the reply, outside the story",
  descriptionHint: "Tells the Agent what note to write after the reply.",
  descriptionAsk: "what the note should tell the players",
  fields: { required: REQUIRED_FIELD },
  needs: () => ({ on: ["agent", "feedback"], otherwise: "no notes are written" }),
});
