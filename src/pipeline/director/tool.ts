import type { Tool } from "../../models/chat.ts";
import type { Snapshot } from "../snapshot.ts";

export const DIRECT_SCENE = "direct_scene";

export function directSceneTool({ cast }: Snapshot): Tool {
  const turn = {
    type: "object",
    properties: {
      speaker: { type: "string", enum: cast.map(({ name }) => name) },
      cue: { type: "string" },
    },
    required: ["speaker", "cue"],
  };
  return {
    name: DIRECT_SCENE,
    description: "Direct the next replies. Use only when asked to.",
    parameters: {
      type: "object",
      properties: { speaking_plan: { type: "array", items: turn } },
      required: ["speaking_plan"],
    },
  };
}
