import { z } from "zod";
import { defineFragmentType } from "./declare.ts";
import { GATED_EDIT, gatedEditShape } from "./post-processing.ts";

const { gate, gateReplies } = GATED_EDIT.fields;

export const rewriteType = defineFragmentType(
  z.object({ ...gatedEditShape, type: z.literal("rewrite") }),
  {
    ...GATED_EDIT,
    name: "Rewrite",
    purpose: "An instruction by which the Editor writes each reply anew",
    descriptionAsk: "how to rewrite each reply",
    // The revision of Orb that has this type spells the gate so.
    fields: {
      gate: { ...gate, fileKey: "gate_question" },
      gateReplies: { ...gateReplies, fileKey: "gate_replies" },
    },
  },
);
