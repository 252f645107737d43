import type { Arc, Chapter } from "./record.ts";

/** Says whether a chapter or an arc has to go. */
export type SummaryTest = (summary: Omit<Arc, "level">) => boolean;

/** A chapter that loses its text is pending, and so is written again. */
export function chapterWithout(chapter: Chapter | undefined, goes: SummaryTest) {
  if (chapter?.text === undefined) return chapter;
  return goes({ ...chapter, text: chapter.text }) ? { after: chapter.after } : chapter;
}

/** The same list if no arc goes. */
export function arcsWithout(arcs: Arc[] | undefined, goes: SummaryTest): Arc[] | undefined {
  if (!arcs?.some(goes)) return arcs;
  const kept = arcs.filter((arc) => !goes(arc));
  return kept.length > 0 ? kept : undefined;
}
