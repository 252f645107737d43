import { expect } from "vitest";
import { RECALL_HEADING } from "../../src/pipeline/prompt/recalled.ts";
import { character, HEADER, jsonl, player } from "./chats.ts";
import { filler } from "./filler.ts";
import { allPages, isSummary } from "./state.ts";
import { openTable } from "./table.ts";

export const CHAPTER =
  "Ana and Mirel passed a long evening at the inn, and Rook was there as well. They spoke of many small matters, and nothing was decided before the lamps went out.";

/** The `recall` section of a request, or empty. */
export function recalledIn({ messages }) {
  const { content = "" } = messages.find((it) => it.content.includes(RECALL_HEADING)) ?? {};
  const start = content.indexOf(`## ${RECALL_HEADING}`);
  return content.slice(start, content.indexOf("\n</troupe>", start));
}

/** Rows of a chat that share no telling word with any question. */
export const padding = (length, seed = "") =>
  Array.from({ length }, (_, n) => {
    const text = filler("The qz~~~ and the qx~~~. ", 6, `${seed} ${n}`).trim();
    return n % 2 === 0 ? player(text) : character("Mirel", text);
  });

/** A table with a small context. With `rows`, Ana has imported them as a chat. Else Mirel is cast. */
export async function openLongStory({ rows, env, ...options } = {}) {
  const table = await openTable({
    env: { MODEL_CONTEXT: "4096", PLAYER_STARTS_PER_MINUTE: "1000", ...env },
    ...(!rows && { cast: ["Mirel"] }),
    ...options,
  });
  const { ana, model, discord } = table;
  const story = { chapter: () => CHAPTER };
  model.otherwise((request) => {
    if (request.tool) return {};
    return isSummary(request) ? story.chapter(request) : `Mm, ${model.requests.length}.`;
  });
  if (rows) await importChat(ana, rows);
  await ana.runs("/scene set stream:final");

  const written = () => model.writerRequests.filter((request) => !isSummary(request));
  /** Plays a round, and gives the Writer's request. */
  async function play(text, reply, person = ana) {
    if (reply) model.writes(reply);
    await person.says(text);
    discord.advance(5000);
    return written().at(-1);
  }
  return Object.assign(story, table, {
    written,
    play,
    /** Plays a round, and gives what was recalled for it. */
    recalls: async (text) => recalledIn(await play(text)),
    /** Plays on until all that has been said so far has left the prompt. */
    async bury() {
      const mark = `qq${model.requests.length}qq`;
      let request = await play(mark);
      for (let round = 0; request.text.includes(mark); round++) {
        expect(round).toBeLessThan(20);
        request = await play(filler("qy~~~~ ", 250, `${mark} ${round}`));
      }
    },
    inspected: async () => allPages(ana, await ana.runs("/inspect")),
    /** The Inspector's answer to Prompt, for the step whose name matches, of the exchange that answered `post`. */
    async promptView(post, step = /Writer/) {
      const { message } = await ana.runs(`/inspect message:${post.id}`);
      const { label } = message.selects[0].options.find((it) => step.test(it.label));
      await ana.picks(message, "Look closer", label);
      const answer = await ana.presses(message, "Prompt");
      return { note: answer.text, prompt: String(answer.message.files[0].data) };
    },
  });
}

export const importChat = (person, rows) =>
  person.runs("/scene import", { file: { name: "chat.jsonl", data: jsonl(HEADER, ...rows) } });
