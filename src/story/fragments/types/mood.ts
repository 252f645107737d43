import { z } from "zod";
import { commonShape, defineFragmentType, typedField } from "./declare.ts";

const prompt = z.string().default("");
const schema = z.object({
  ...commonShape,
  type: z.literal("mood"),
  promptText: prompt,
  negativePrompt: prompt,
});

const WHILE_ON = "Sent to the Writer while the mood is on.";
const WHEN_DROPPED = "Sent to the Writer once, when the Director drops the mood.";

export const moodType = defineFragmentType(schema, {
  name: "Mood",
  purpose: "A manner of writing that the Director switches on and off",
  descriptionHint: "Tells the Director when to choose this mood.",
  descriptionAsk: "when the Director should choose it",
  fields: {
    promptText: typedField("text", "Prompt text", "prompt_text", 50_000, WHILE_ON),
    negativePrompt: typedField("text", "Negative prompt", "negative_prompt", 50_000, WHEN_DROPPED),
  },
  unwritten: ({ promptText }) =>
    !promptText.trim() && { field: "promptText", ask: "how to write in this mood" },
  needs: () => ({ on: ["agent", "direction"], otherwise: "no mood is chosen" }),
});
