import { z } from "zod";
import { defineFragmentType, interactiveShape, REQUIRED_FIELD } from "./declare.ts";

const required = z.boolean().default(false);
const schemaOf = <T extends string>(type: T) =>
  z.object({ ...interactiveShape, type: z.literal(type), required });

export const directorTextType = defineFragmentType(schemaOf("string"), {
  name: "Director text",
  purpose: "One text that the Director writes for the Writer",
  descriptionHint: "Tells the Director what to write here.",
  descriptionAsk: "what the Director should write",
  fields: { required: REQUIRED_FIELD },
  needs: () => ({ on: ["agent", "direction"], otherwise: "no Director field is filled in" }),
});

export const directorListType = defineFragmentType(schemaOf("array"), {
  name: "Director list",
  purpose: "A list that the Director writes for the Writer",
  descriptionHint: "Tells the Director what to list here.",
  descriptionAsk: "what the Director should list",
  fields: { required: REQUIRED_FIELD },
  needs: () => ({ on: ["agent", "direction"], otherwise: "no Director field is filled in" }),
});
