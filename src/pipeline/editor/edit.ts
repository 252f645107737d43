import { ofType } from "../../story/fragments/in-scene.ts";
import type { Reply } from "../../story/message.ts";
import { dispensable, type Pass } from "../events.ts";
import { withoutAgent } from "../work.ts";
import { outputAuditor } from "./auditor.ts";
import type { Desk, EditorPass } from "./desk.ts";
import { giveFeedback } from "./feedback.ts";
import { subjectFixation } from "./fixation.ts";
import { lengthGuard } from "./length-guard.ts";
import { postProcessing } from "./post-processing.ts";
import { WORKFLOWS } from "./workflows.ts";

const PASSES: readonly EditorPass[] = [outputAuditor, lengthGuard, subjectFixation, postProcessing];

export type Edited = Pick<Reply, "text" | "shown" | "feedback">;

/** All that happens to a reply between the Writer and saving it. Stop keeps what is done. */
export async function* edit(desk: Desk, draft: string): Pass<Edited> {
  const { snapshot, signal } = desk;
  if (!snapshot.server.agent) {
    yield* withoutAgent(ofType(snapshot.fragments, "post_processing", "feedback"));
    return { text: draft };
  }

  let text = draft;
  for (const pass of PASSES) {
    if (!signal.aborted) text = yield* dispensable("Editor", pass(desk, text), text);
  }
  const feedback = signal.aborted
    ? []
    : yield* dispensable("Feedback", giveFeedback(desk, text), []);
  const { workflow } = snapshot.scene.settings;
  const shown =
    workflow === "none" || signal.aborted
      ? text
      : yield* dispensable("Workflow", WORKFLOWS[workflow](desk, text), text);
  return {
    text,
    shown: shown === text ? undefined : shown,
    feedback: feedback.length > 0 ? feedback : undefined,
  };
}
