import { countWords } from "../../story/prose/words.ts";
import { skipped } from "../events.ts";
import { TASK_TOKENS } from "../prompt/layout.ts";
import { rewriteDraft } from "./calls.ts";
import type { EditorPass } from "./pass.ts";

const NAME = "Length Guard";

export const lengthGuard: EditorPass = {
  name: "Editor",
  isOn: ({ server }) => server.lengthGuard,
  room: () => TASK_TOKENS.editor,
  async *run(context, draft) {
    const { wordLimit } = context.snapshot.server;
    const words = countWords(draft);
    if (words <= wordLimit) return {};

    const task = `It has ${words} words. Shorten it to ${wordLimit} at most. Keep what happens, the best of the speech, the voice and the formatting. Add nothing.`;
    const text = yield* rewriteDraft(context, draft, NAME, task);
    if (text === undefined) return {};
    if (!text) {
      yield skipped(NAME, "empty_result", "The rewrite was empty, so it was dropped.");
    } else if (countWords(text) >= words) {
      yield skipped(NAME, "not_shorter", "The rewrite was no shorter, so it was dropped.");
    } else {
      yield { type: "edited", edits: [{ find: draft, replace: text }] };
      return { text };
    }
    return {};
  },
};
