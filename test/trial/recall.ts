import { RECALL_HEADING } from "../../src/pipeline/prompt/recalled.ts";
import { readRequest } from "../support/model/request.ts";
import { ofKind } from "./calls.ts";
import { holds, storySent } from "./dropped.ts";

/**
 * What became of a round that has a `probe`: a question about an old `passage`, or else small talk.
 * It goes by the Writer's last request, and not by what Troupe recorded.
 */
export function recallIn({ probe, calls, replies }) {
  if (!probe) return undefined;
  const { passage, answer } = probe;
  const call = ofKind(calls, "writer").at(-1);
  const { notes = "", system = "" } = call ? readRequest(call.body) : {};
  if (!passage) return { rode: notes.includes(RECALL_HEADING) };
  return {
    asked: true,
    outOfHistory: !call || !holds(storySent(call), passage),
    recalled: holds(notes, passage),
    inSummary: answer.test(system),
    answered: replies.some(({ text }) => answer.test(text)),
  };
}

/** The same as a phrase, for a transcript. */
export function recallText({ asked, rode, outOfHistory, recalled, inSummary, answered }) {
  if (!asked) return `small talk, ${rode ? "with" : "without"} recall`;
  return [
    outOfHistory ? "out of history" : "still in history",
    recalled ? "recalled" : "not recalled",
    inSummary && "also in a chapter",
    answered ? "answered rightly" : "not answered rightly",
  ]
    .filter(Boolean)
    .join(", ");
}
