import { agentOffSkips } from "../context.ts";
import { optionalPass, type Pass } from "../events.ts";
import { passOf } from "../fragment-passes.ts";
import { replyTokens } from "../prompt/layout.ts";
import type { Snapshot } from "../snapshot.ts";
import { outputAuditor } from "./auditor.ts";
import { feedbackPass } from "./feedback.ts";
import { subjectFixation } from "./fixation.ts";
import { lengthGuard } from "./length-guard.ts";
import type { EditContext, EditedReply, EditorPass } from "./pass.ts";
import { postProcessing } from "./post-processing.ts";
import { workflowPass } from "./workflows.ts";

/** The Editor's passes, in the order that they run. */
const PASSES: readonly EditorPass[] = [
  outputAuditor,
  lengthGuard,
  subjectFixation,
  postProcessing,
  feedbackPass,
  workflowPass,
];

const passesOn = (snapshot: Snapshot) =>
  PASSES.filter((pass) => snapshot.server.agent && pass.isOn(snapshot));

/** The tokens that the Editor's largest call adds to the Writer's request: a draft and a task. */
export function roomForEditing(snapshot: Snapshot, context: number): number {
  const task = Math.max(0, ...passesOn(snapshot).map((pass) => pass.room(snapshot)));
  return task && replyTokens(context) + task;
}

/** Runs a draft through the passes that are on. After Stop, the edits made so far are kept. */
export async function* runEditor(context: EditContext, draft: string): Pass<EditedReply> {
  const { snapshot, signal } = context;
  if (!snapshot.server.agent) {
    yield* agentOffSkips(snapshot.fragments.filter((it) => passOf(it) === "editor"));
  }
  let reply: EditedReply = { text: draft, shown: undefined, feedback: undefined };
  for (const { name, run } of passesOn(snapshot)) {
    if (signal.aborted) break;
    reply = { ...reply, ...(yield* optionalPass(name, run(context, reply.text), {})) };
  }
  return reply;
}
