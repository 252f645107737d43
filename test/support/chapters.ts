import { vi } from "vitest";
import { sendJson } from "./model/reply.ts";
import { countTokens } from "./model/request.ts";
import { allPages, isSummary, openStateTable } from "./state.ts";

export const marksIn = (text) => [...new Set(text.match(/mark\d+\b/g))];
export const padded = (text, length) => `${text} `.padEnd(length, "and so on ").trim();

export const isArc = (request) => isSummary(request) && request.last.includes("of them all");

/** A summary that keeps exactly the marks that its call was shown. */
export const summaryOf = ({ text }) =>
  `Ana and Mirel went on along the river for a long while, and they spoke at length of what had happened to them on the road, and of ${marksIn(text).join(", ") || "little else"}.`;

/**
 * A table whose model refuses what does not fit `holds` tokens. Each of Ana's rounds has a mark. Set
 * `summariser.answer` to change what summaries say, and `summariser.holding` to keep them waiting.
 */
export async function openCampaign({ holds = 4096, ...options } = {}) {
  const table = await openStateTable({ env: { MODEL_CONTEXT: `${holds}` }, ...options });
  const { ana, model } = table;
  const summariser = { answer: summaryOf, holding: false, held: [] };
  model.otherwise((request, reply) => {
    if (countTokens(request.text) + request.body.max_tokens > holds) {
      const error = { code: "context_length_exceeded", message: "Maximum context length exceeded" };
      sendJson(reply.response, 400, { error });
      return reply;
    }
    if (!isSummary(request)) return request.tool ? {} : `${padded("Well,", 300)}.`;
    if (!summariser.holding) return summariser.answer(request);
    summariser.held.push({
      cancelled: new Promise((resolve) => reply.response.on("close", resolve)),
      answer: () => reply.write(summariser.answer(request), "stop"),
    });
    return reply;
  });
  const written = [];
  const mark = () => written[written.push(`mark${written.length}`) - 1];
  const replyRequests = () => model.writerRequests.filter((it) => !isSummary(it));
  /** The last prompt without its notes, so that recall cannot stand in for a chapter. */
  const storyTold = () =>
    replyRequests()
      .at(-1)
      .text.replace(/<troupe>\n.*?\n<\/troupe>/gs, "");
  const summaries = () => model.requests.filter(isSummary);
  const plays = (length = 200) => ana.says(padded(mark(), length));
  return {
    ...table,
    ...{ summariser, mark, plays, summaries, replyRequests, storyTold },
    chapterCalls: () => summaries().filter((it) => !isArc(it)),
    forgotten: () => written.filter((it) => !marksIn(storyTold()).includes(it)),
    shownSummary: async () => allPages(ana, await ana.runs("/scene summary")),
    /** Opens a chapter or an arc from the list of them all. */
    async opens(title) {
      const { message } = await ana.runs("/scene summary");
      await ana.presses(message, "All chapters");
      await ana.picks(message, "Read, edit or redo one", title);
      return message;
    },
    /** Resolves once `condition` holds, while a held summary keeps the bot from settling. */
    until: (condition) => vi.waitUntil(condition, { timeout: 20_000, interval: 5 }),
  };
}
