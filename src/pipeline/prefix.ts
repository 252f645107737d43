import { STARTER_FRAGMENTS } from "../content/starter-fragments.ts";
import { type Fragment, keyOf } from "../story/fragments/fragment.ts";
import { passesOn } from "./editor/edit.ts";
import type { Prefix } from "./prompt/build.ts";
import { passagesToAnswer, withGapsMarked } from "./prompt/history.ts";
import { systemSections } from "./prompt/system.ts";
import type { Snapshot } from "./snapshot.ts";
import { agentTools } from "./tools.ts";

const STARTERS = new Set(STARTER_FRAGMENTS.map(keyOf));

/**
 * A fragment counts even while it is off, so that switching it leaves the prefix alone. Starters are
 * the exception: every server has them, and most scenes never use one.
 */
function mayNeedAgent(fragment: Fragment): boolean {
  if (fragment.type === "state" && fragment.update === "manual") return false;
  return fragment.enabled || !STARTERS.has(keyOf(fragment));
}

/** A scene in which nothing can call on the Agent has neither its tools nor its tasks in prompts. */
const mayCallAgent = (snapshot: Snapshot): boolean =>
  snapshot.server.agent &&
  (snapshot.cast.length > 1 ||
    snapshot.fragments.some(mayNeedAgent) ||
    passesOn(snapshot).length > 0);

/** `replies` is how many the exchange has saved already. */
export function prefixOf(snapshot: Snapshot, replies = 0): Prefix {
  const withAgent = mayCallAgent(snapshot);
  const { scene, history, knownBy } = snapshot;
  const passages = passagesToAnswer(history, replies);
  return {
    cacheKey: knownBy ? `${scene.id}-${knownBy.member.id}` : scene.id,
    scaleKey: knownBy && scene.id,
    sections: systemSections(snapshot, withAgent),
    tools: withAgent ? agentTools(snapshot) : [],
    passages: knownBy ? withGapsMarked(passages, knownBy.member.name, knownBy.gaps) : passages,
    leaf: snapshot.recent.at(-1)?.id,
    length: scene.settings.length,
  };
}
