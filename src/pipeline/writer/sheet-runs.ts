import type { CastMember } from "../../story/cast.ts";
import { expandAuthored, type MacroContext } from "../prompt/expand.ts";
import { SHEET_LABELS } from "../prompt/sheets.ts";
import { aboveExactLines, beforeExactWords, plainWords } from "./word-runs.ts";

/**
 * A good reply may borrow one sentence of the description. Several, with this many words in all,
 * are a copy.
 */
const SHORTEST_COPY = 24;

/** How many words of a label and its field make a copy. No status line has so many by chance. */
const LABELLED = 5;

/** The samples' label is known by its last words, since a model changes "their voice" to suit. */
const SAMPLES_LABEL_END = 7;

/** The runs of words that show a reply to be reading out its character's sheet, secrets and all. */
export function sheetRunsOf(member: CastMember, macros: MacroContext): string[][] {
  const filled = (text: string) => expandAuthored(text, macros, member);
  const labelled = (["personality", "scenario"] as const)
    .map((field) => plainWords(SHEET_LABELS[field] + filled(member.card[field])).slice(0, LABELLED))
    .filter((words) => words.length === LABELLED);
  const samples = plainWords(SHEET_LABELS.examples).slice(-SAMPLES_LABEL_END);
  return [...labelled, samples, ...longRunsIn(filled(member.sheet))];
}

/** For each sentence, the shortest run of whole sentences from it that counts as a copy. */
function longRunsIn(description: string): string[][] {
  const lines = aboveExactLines(description).split("\n").map(beforeExactWords);
  return lines.flatMap((line) => {
    const sentences = line.split(/(?<=[.!?]) /).map(plainWords);
    return sentences.flatMap((first, at) => {
      const run = [...first];
      for (let next = at + 1; next < sentences.length; next++) {
        run.push(...(sentences[next] ?? []));
        if (run.length >= SHORTEST_COPY && run.length > first.length) return [run];
      }
      return [];
    });
  });
}
