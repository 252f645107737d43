import type { ChatRequest, ModelFault, Usage } from "../../models/chat.ts";
import { EndpointError } from "../../models/faults.ts";
import { type Member, speakerOf } from "../../story/cast.ts";
import type { Problem } from "../../story/exchange.ts";
import { roomForEditing } from "../editor/room.ts";
import type { Pass } from "../events.ts";
import { problemOf, type Work } from "../work.ts";
import { cleanReply, labelBefore } from "./clean.ts";
import { endCleanly } from "./cut-short.ts";
import { withImages } from "./images.ts";
import { voicesFor } from "./voices.ts";

/** `label` is what the model put before the text, such as the speaker's name. */
export type Written = { text: string; label: string } | { failure: string };

const NOTHING_WRITTEN = {
  code: "empty_reply",
  text: "The model wrote nothing for this character.",
};

const ONLY_REASONED = {
  code: "empty_reply",
  text: "The model used up its answer on reasoning: ask the host to switch that off, or to choose another model.",
};

/** The endpoint's own faults that no player can cure, however often they press Retry. */
const MISCONFIGURED: readonly ModelFault[] = ["unauthorized", "no_credit", "unknown_model"];

const WHOM_TO_TELL = "Tell the host, or a manager if this server has its own endpoint.";

/** Streams one reply. When stopped, what was written so far is the reply. */
export async function* write(work: Work, member: Member, task: string): Pass<Written> {
  const { snapshot, script, models, clock, signal } = work;
  const writer = models.writerFor(member.id);
  const speaker = speakerOf(member);
  const who = voicesFor(snapshot, member);
  const started = clock.now();
  let raw = "";
  let ending: { usage?: Usage; cutShort?: boolean } = {};

  async function* stream(request: ChatRequest): Pass<void> {
    let shown = "";
    for await (const event of writer.write(request, signal)) {
      if (event.type === "done") ending = event;
      else raw = event.type === "text" ? raw + event.text : "";
      const { text, cut } = cleanReply(raw, who, false);
      if (text !== shown) yield { type: "draft", speaker, text };
      shown = text;
      // The rest would be someone else's line, so stop paying for it.
      if (cut && text && !writer.mayBeReasoning) return;
    }
  }

  let problem: Problem | undefined;
  yield { type: "writing", speaker };
  try {
    const reserve = roomForEditing(snapshot, models.context);
    yield* withImages(
      work,
      (images) => script.send(task, stream, { reserve, images }),
      () => raw !== "",
    );
  } catch (error) {
    problem = problemOf(error, signal);
    if (error instanceof EndpointError && MISCONFIGURED.includes(error.fault)) {
      problem = { ...problem, text: `${problem.text} ${WHOM_TO_TELL}` };
    }
  }
  const { usage, cutShort } = ending;
  const clean = cleanReply(problem && !signal.aborted ? "" : raw, who, true);
  const text = cutShort && !clean.cut ? endCleanly(clean.text) : clean.text;
  if (!text) problem ??= cutShort && !raw ? ONLY_REASONED : NOTHING_WRITTEN;
  const name = `Writer: ${member.name}`;
  yield {
    type: "step",
    step: { name, model: writer.name, ms: clock.now() - started, usage, problem },
    sent: script.sent,
  };
  return problem && !text ? { failure: problem.text } : { text, label: labelBefore(text, raw) };
}
