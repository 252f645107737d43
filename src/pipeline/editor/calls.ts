import { isObject } from "../../models/http/json.ts";
import type { PatchResult } from "../../story/exchange.ts";
import { applyPatches } from "../../story/prose/patches.ts";
import type { TextSpan } from "../../story/prose/span.ts";
import { askAgent } from "../agent.ts";
import { echoesPrompt } from "../echo.ts";
import { excerpt, type Pass, skipped } from "../events.ts";
import { asList, asText } from "../lenient.ts";
import { FIND_REPLACE, REWRITE } from "../prompt/agent-tasks.ts";
import { limitsSection } from "../prompt/sections.ts";
import { patchParameters, REWRITE_PARAMETERS } from "../tools.ts";
import { finishReply } from "../writer/finish.ts";
import { speakerNamesFor } from "../writer/names.ts";
import type { EditContext } from "./pass.ts";

const SKIPS: Record<NonNullable<PatchResult["skipped"]>, string> = {
  malformed: "The patch was not a find and a replace.",
  empty: "The patch had nothing to find.",
  missing: "Its text is not in the reply.",
  ambiguous: "Its text is in the reply more than once.",
  no_op: "It would change nothing.",
  out_of_bounds: "It reaches outside what this step may edit.",
  not_story: "It would put instructions, reasoning or a template's token into the reply.",
};

/** The draft as the Writer wrote it, label included, so that it matches the server's cache. */
const asWritten = ({ written }: EditContext, draft: string) => ({
  ...written,
  draft: written.label + draft,
});

/** A patch for the reply's first words may have copied the label too. */
function unlabelled(patch: unknown, { written }: EditContext, draft: string): unknown {
  const label = written.label.trimStart();
  const strip = (text: unknown) =>
    typeof text === "string" && text.startsWith(label) ? text.slice(label.length) : text;
  if (!isObject(patch) || draft.includes(String(patch.find))) return patch;
  return { find: strip(patch.find), replace: strip(patch.replace) };
}

/** Has the Editor patch the draft. With `editable`, text outside those spans cannot change. */
export async function* patchDraft(
  context: EditContext,
  draft: string,
  { name, task, editable }: { name: string; task: string; editable?: readonly TextSpan[] },
): Pass<string> {
  const answer = yield* askAgent(context, {
    name,
    tool: FIND_REPLACE,
    parameters: patchParameters(draft.length, editable?.length),
    sections: { editRequest: task, limits: limitsSection(context.snapshot) },
    extending: asWritten(context, draft),
  });
  if (!answer) return draft;

  // A small model may give its one patch without the list around it.
  const bare = answer.has("find") ? Object.fromEntries(answer) : [];
  const patches = asList(answer.get("patches") ?? bare).map((it) => unlabelled(it, context, draft));
  // Copies are sought only of the task's first line below its heading: the rest may quote the reply.
  const order = task.split("\n").find((line) => !line.startsWith("## ")) ?? "";
  const isStory = (replacement: string) =>
    !echoesPrompt(replacement, [], [order]) &&
    !context.written.instructions.before(replacement, true).copied;
  const { text, results } = applyPatches(draft, patches, editable, isStory);
  for (const { find, skipped: code } of results) {
    if (code) yield skipped(`${name}, ${excerpt(find, 40)}`, code, SKIPS[code]);
  }
  if (!text.trim()) {
    yield skipped(name, "empty_result", "The edit would have left nothing, so it was dropped.");
    return draft;
  }
  yield { type: "edited", edits: results };
  return text.trim();
}

/** Has the Editor rewrite the draft. Returns empty text on failure. `noun` names the result. */
export async function* rewriteDraft(
  context: EditContext,
  draft: string,
  { name, task, noun }: { name: string; task: string; noun: string },
): Pass<string> {
  const answer = yield* askAgent(context, {
    name,
    tool: REWRITE,
    parameters: REWRITE_PARAMETERS,
    sections: { editRequest: task, limits: limitsSection(context.snapshot) },
    extending: asWritten(context, draft),
  });
  if (!answer) return "";
  const who = speakerNamesFor(context.snapshot, context.member);
  const { text, cuts } = finishReply(asText(answer.get("text")), who, context.written.instructions);
  for (const cut of cuts) yield skipped(name, cut.code, cut.text);
  if (!text) yield skipped(name, "empty_result", `The ${noun} was empty, so it was dropped.`);
  return text;
}
