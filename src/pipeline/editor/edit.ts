import { ofType } from "../../story/fragments/in-scene.ts";
import type { Reply } from "../../story/message.ts";
import { optionalPass, type Pass } from "../events.ts";
import { agentOffSkips } from "../work.ts";
import { outputAuditor } from "./auditor.ts";
import type { EditContext, EditorPass } from "./calls.ts";
import { giveFeedback } from "./feedback.ts";
import { subjectFixation } from "./fixation.ts";
import { lengthGuard } from "./length-guard.ts";
import { postProcessing } from "./post-processing.ts";
import { WORKFLOWS } from "./workflows.ts";

const PASSES: readonly EditorPass[] = [outputAuditor, lengthGuard, subjectFixation, postProcessing];

export type EditedReply = Pick<Reply, "text" | "shown" | "feedback">;

/** All that happens to a reply between the Writer and saving it. Stop keeps what is done. */
export async function* editReply(context: EditContext, draft: string): Pass<EditedReply> {
  const { snapshot, signal } = context;
  if (!snapshot.server.agent) {
    yield* agentOffSkips(ofType(snapshot.fragments, "post_processing", "feedback"));
    return { text: draft };
  }

  let text = draft;
  for (const pass of PASSES) {
    if (!signal.aborted) text = yield* optionalPass("Editor", pass(context, text), text);
  }
  const feedback = signal.aborted
    ? []
    : yield* optionalPass("Feedback", giveFeedback(context, text), []);
  const { workflow } = snapshot.scene.settings;
  const shown =
    workflow === "none" || signal.aborted
      ? text
      : yield* optionalPass("Workflow", WORKFLOWS[workflow](context, text), text);
  return {
    text,
    shown: shown === text ? undefined : shown,
    feedback: feedback.length > 0 ? feedback : undefined,
  };
}
