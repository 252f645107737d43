import { z } from "zod";
import { defineFragmentType } from "./declare.ts";
import { GATED_EDIT, gatedEditShape } from "./post-processing.ts";

export const rewriteType = defineFragmentType(
  z.object({ ...gatedEditShape, type: z.literal("rewrite") }),
  {
    ...GATED_EDIT,
    name: "Rewrite",
    purpose: "An instruction by which the Editor writes each reply anew",
    descriptionAsk: "how to rewrite each reply",
  },
);
