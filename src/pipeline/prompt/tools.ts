import type { Tool } from "../../models/chat.ts";
import { directSceneTool } from "../director/tool.ts";
import { editorTools } from "../editor/tools.ts";
import type { Snapshot } from "../snapshot.ts";
import { updateStateTool } from "../state/tool.ts";

/** Part of the cached prefix: it must not depend on what is switched on, or on who is muted. */
export function toolsFor(snapshot: Snapshot): Tool[] {
  return snapshot.server.agent
    ? [directSceneTool(snapshot), updateStateTool(snapshot), ...editorTools(snapshot)]
    : [];
}
