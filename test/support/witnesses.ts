import { passTimeBetweenPosts } from "./branching.ts";
import { marksIn, padded, summaryOf } from "./chapters.ts";
import { isSummary } from "./state.ts";
import { openTable } from "./table.ts";

/** Whom a Writer's request, or an Editor's that extends it, is for. */
export const speakerOf = ({ text }) => /Now write (.+?)'s reply/.exec(text)?.[1];

/**
 * A scene under `knowledge: witnessed`. The Director chooses whoever the round names, with a cue, and
 * replies repeat nothing. Summaries keep every mark.
 */
export async function openRoom({ set = "", cast = ["Mirel", "Brask", "Odile"], ...options } = {}) {
  const table = await openTable({
    cast,
    set: `stream:final knowledge:witnessed ${set}`,
    ...options,
  });
  const { ana, model, discord } = table;
  passTimeBetweenPosts(discord);
  let count = 0;
  model.otherwise((request) => {
    if (isSummary(request)) return summaryOf(request);
    if (!request.tool) return `Answer ${++count}.`;
    const names = new Set(request.story.match(/Mirel|Brask|Odile|Narrator/g));
    const speaking_plan = [...names].map((speaker) => ({ speaker, cue: "be brief" }));
    return request.tool === "direct_scene" ? { speaking_plan } : {};
  });
  const requestFor = (name) => model.writerRequests.findLast((it) => speakerOf(it) === name);
  return {
    ...table,
    requestFor,
    exits: (character) => ana.runs("/cast exit", { character }),
    enters: (character) => ana.runs("/cast enter", { character }),
    /** Ana writes a long line with a mark, to one character. */
    tells: (name, mark) => ana.says(padded(`${name}, ${mark}`, 500)),
    /** The marks in the prompt of a character's next reply. */
    async knownTo(name, line = "go on.") {
      await ana.says(`${name}, ${line}`);
      return marksIn(requestFor(name).text).sort();
    },
    notices: () => table.channel.messages.filter((it) => it.fromBot).map(({ text }) => text),
  };
}
