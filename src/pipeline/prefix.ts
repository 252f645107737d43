import { directSceneTool } from "./director/tool.ts";
import { editorTools } from "./editor/tools.ts";
import type { Prefix } from "./prompt/build.ts";
import { passagesOf } from "./prompt/history.ts";
import { systemSections } from "./prompt/system.ts";
import type { Snapshot } from "./snapshot.ts";
import { updateStateTool } from "./state/tool.ts";

/** The scene's cached prefix. Its tools must not depend on what is switched on or who is muted. */
export const prefixOf = (snapshot: Snapshot): Prefix => ({
  cacheKey: snapshot.scene.id,
  sections: systemSections(snapshot),
  tools: snapshot.server.agent
    ? [directSceneTool(snapshot), updateStateTool(snapshot), ...editorTools(snapshot)]
    : [],
  passages: passagesOf(snapshot.history),
});
