import { countWords } from "../../story/prose/words.ts";
import { skipped } from "../events.ts";
import { type EditorPass, rewriteDraft } from "./calls.ts";

const NAME = "Length Guard";

export const lengthGuard: EditorPass = async function* (context, draft) {
  const { lengthGuard: on, wordLimit } = context.snapshot.server;
  const words = on ? countWords(draft) : 0;
  if (words <= wordLimit) return draft;

  const task = `It has ${words} words. Shorten it to ${wordLimit} at most. Keep what happens, the best of the speech, the voice and the formatting. Add nothing.`;
  const text = yield* rewriteDraft(context, draft, NAME, task);
  if (text === undefined) return draft;
  if (!text) {
    yield skipped(NAME, "empty_result", "The rewrite was empty, so it was dropped.");
  } else if (countWords(text) >= words) {
    yield skipped(NAME, "not_shorter", "The rewrite was no shorter, so it was dropped.");
  } else {
    yield { type: "edited", edits: [{ find: draft, replace: text }] };
    return text;
  }
  return draft;
};
