import { z } from "zod";
import {
  choiceField,
  defineFragmentType,
  interactiveShape,
  REQUIRED_FIELD,
  TABLE_FIELDS,
  tableShape,
} from "./declare.ts";

const schema = z.object({
  ...interactiveShape,
  ...tableShape,
  type: z.literal("state"),
  mode: z.enum(["value", "entries"]).default("value"),
  update: z.enum(["after_reply", "before_writer", "manual"]).default("after_reply"),
  inject: z.enum(["off", "director", "writer", "narrator", "both"]).default("both"),
  required: z.boolean().default(false),
  /** Read it with `spanOf`. */
  span: z.enum(["scene", "campaign"]).optional(),
});

/** Whether the state is carried between a campaign's scenes. By default, only a player's own is. */
export const spanOf = ({ span, scope }: z.infer<typeof schema>) =>
  span ?? (scope === "player" ? "campaign" : "scene");

const SPAN_FIELD = choiceField("Span", "span", {
  scene: ["One scene", "Every scene keeps its own"],
  campaign: ["The campaign", "It is carried from one of a campaign's scenes to the next"],
});

const canBeRequired = ({ mode, update }: z.infer<typeof schema>) =>
  mode === "value" && update === "before_writer";

export const stateType = defineFragmentType(schema, {
  name: "State",
  purpose: "Keeps something true from one exchange to the next",
  descriptionHint: "Tells the Agent what to record. Be specific, so that it stays short.",
  descriptionAsk: "what to keep track of",
  fields: {
    required: REQUIRED_FIELD,
    mode: choiceField("Mode", "state_mode", {
      value: ["One value", "A single text, which each update replaces"],
      entries: ["Multiple entries", "Up to 12 entries, which updates add and retire"],
    }),
    update: choiceField("Update", "state_update", {
      after_reply: ["After the reply", "From what the reply showed. It reaches the next reply"],
      before_writer: ["Before the Writer", "From what the Director intends. It reaches this reply"],
      manual: ["Manual only", "Only the scene's owner changes it"],
    }),
    inject: choiceField("Inject", "state_inject", {
      off: ["Off", "It is kept, but neither the Director nor the Writer reads it"],
      director: ["Director", "Only the Director reads it"],
      writer: ["Writer", "Only the Writer reads it"],
      narrator: ["Narrator", "Only a narrator's Writer reads it, or every Writer if there is none"],
      both: ["Director and Writer", "Both read it"],
    }),
    ...TABLE_FIELDS,
    span: { ...SPAN_FIELD, implied: spanOf },
  },
  shown: (state) => [
    "mode",
    "update",
    "inject",
    canBeRequired(state) && "required",
    "scope",
    "visibility",
    "span",
    state.update !== "manual" && "cooldown",
  ],
  importRemark: (state) =>
    state.required &&
    !canBeRequired(state) &&
    "`required` counts only for one value that is updated before the Writer",
  needs({ update }) {
    if (update === "manual") return false;
    return update === "after_reply"
      ? { on: ["agent"], otherwise: "no state is updated after the reply" }
      : { on: ["agent", "direction"], otherwise: "no state is updated before the Writer" };
  },
});
