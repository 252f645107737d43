import { z } from "zod";
import { defineFragmentType, type FragmentType, interactiveShape, typedField } from "./declare.ts";

export const gatedEditShape = {
  ...interactiveShape,
  gate: z.string().default(""),
  gateReplies: z.number().default(0),
};

type GatedEdit = z.output<z.ZodObject<typeof gatedEditShape>>;

const MOST_REPLIES = 10;
const GATE_HINT = "A yes/no question for the Judge about the draft. If empty, it always runs.";
const REPLIES_HINT = `Earlier replies shown to the Judge: 0 to ${MOST_REPLIES}.`;

/** What the patching and the rewriting kind share. A change between them therefore keeps the gate. */
export const GATED_EDIT: Omit<FragmentType<GatedEdit>, "name" | "purpose"> = {
  descriptionHint: "The instruction that the Editor follows. Macros are not expanded.",
  // Exports use the `post_processing_…` keys, because every revision of Orb reads those.
  fields: {
    gate: {
      ...typedField("text", "Run only when", "post_processing_gate", 2000, GATE_HINT),
      spellings: ["recast_gate", "post_processing_gate", "gate_question"],
    },
    gateReplies: {
      ...typedField("count", "History", "post_processing_gate_replies", MOST_REPLIES, REPLIES_HINT),
      spellings: ["recast_gate_replies", "post_processing_gate_replies", "gate_replies"],
    },
  },
  shown: ({ gate }) => ["gate", gate !== "" && "gateReplies", "cooldown"],
  needs: () => ({ on: ["agent"], otherwise: "no post-processing runs" }),
  withoutJudge: ({ gate }) => gate.trim() !== "" && "gated edits run on every reply",
};

export const postProcessingType = defineFragmentType(
  z.object({ ...gatedEditShape, type: z.literal("post_processing") }),
  {
    ...GATED_EDIT,
    name: "Post-processing",
    purpose: "An instruction by which the Editor edits each reply",
    descriptionAsk: "how to edit each reply",
  },
);
