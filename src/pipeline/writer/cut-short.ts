const SENTENCE_END = /[.!?…。！？]+["”’」』*_)]*(?=\s|$)|[。！？]+["”」』*]*/g;

const PAIRS = [
  ['"', '"'],
  ["“", "”"],
  ["*", "*"],
] as const;

const count = (text: string, mark: string) => text.split(mark).length - 1;

/** Ends a reply that ran out of tokens at its last whole sentence, with speech and action closed. */
export function endCleanly(text: string): string {
  const last = [...text.matchAll(SENTENCE_END)].at(-1);
  const end = last ? last.index + last[0].length : 0;
  // Where sentences are not marked, too much would go.
  const kept = end > text.length / 2 ? text.slice(0, end) : text;
  const paragraph = kept.slice(kept.lastIndexOf("\n") + 1);
  const open = PAIRS.filter(([opener, closer]) =>
    opener === closer
      ? count(paragraph, opener) % 2 === 1
      : count(paragraph, opener) > count(paragraph, closer),
  );
  const innermostFirst = open.toSorted(
    ([a], [b]) => paragraph.lastIndexOf(b) - paragraph.lastIndexOf(a),
  );
  return kept + innermostFirst.map(([, closer]) => closer).join("");
}
