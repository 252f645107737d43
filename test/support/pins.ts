import { expect } from "vitest";
import { rowsOf } from "./privacy.ts";
import { allPages, isSummary } from "./state.ts";
import { openTable } from "./table.ts";

/** A scene that Ana owns, where whoever is named answers "Mm." and summaries say nothing of the story. */
export async function openPinTable(options) {
  const table = await openTable({ cast: ["Mirel"], set: "stream:final", ...options });
  const { ana, model, discord } = table;
  let replies = 0;
  model.otherwise((request) => {
    if (isSummary(request)) return SUMMARY;
    return request.tool ? {} : `Mm, for time number ${++replies}.`;
  });
  const reads = async (person, line) => allPages(person, await person.runs(line));
  /** Plays a round, and resolves with the last message of the Writer's last request. */
  async function told(text, person = ana) {
    await person.says(text);
    discord.advance(5000);
    return model.writerRequests.at(-1).last;
  }
  return {
    ...table,
    reads,
    told,
    list: (person = ana) => reads(person, "/memory list"),
    search: (person, text, more = "") =>
      reads(person, `/memory search text:${text} ${more}`.trim()),
    /** Has all that was said so far leave the prompt's history. */
    async timePasses() {
      for (let day = 0; day < 4; day++)
        await told(`Day ${day}. ${"We walk on and on. ".repeat(20)}`);
      await ana.runs("/scene compress");
      await told("Evening comes.");
      expect(model.writerRequests.at(-1).text).not.toContain("Ana: Day 0.");
    },
    rowsWith: async (pattern) =>
      (await rowsOf(table)).filter(({ value }) => pattern.test(value)).map(({ key }) => key),
    /** What it returns gives the requests since, warming ones too, that match the pattern. */
    listenFor(pattern) {
      const [asked, warmed] = [model.requests.length, model.warmings.length];
      return () =>
        [...model.requests.slice(asked), ...model.warmings.slice(warmed)]
          .map(({ body }) => JSON.stringify(body))
          .filter((text) => pattern.test(text));
    },
  };
}

const SUMMARY =
  "Ana and Mirel talked for a time, and then set out together. Day after day they had to walk on and on, and Mirel said little. They were still travelling when night fell.";
