import type { Prefix } from "./prompt/build.ts";
import { passagesOf } from "./prompt/history.ts";
import { systemSections } from "./prompt/system.ts";
import type { Snapshot } from "./snapshot.ts";
import { agentTools } from "./tools.ts";

export const prefixOf = (snapshot: Snapshot): Prefix => ({
  cacheKey: snapshot.scene.id,
  sections: systemSections(snapshot),
  tools: snapshot.server.agent ? agentTools(snapshot) : [],
  passages: passagesOf(snapshot.history),
});
