import { narrationOf } from "./narration.ts";
import { sentencesOf } from "./sentences.ts";
import { intersect, type Span, textOf } from "./span.ts";
import { bare, isTelling, type Language, languageOf, nameTest } from "./vocabulary.ts";
import { type Word, wordsOf } from "./words.ts";

export type Fixation = {
  /** As the draft spells it. */
  word: string;
  /** How many of the earlier replies return to it. */
  replies: number;
  /** The narration of each sentence of the draft that holds it. */
  spans: Span[];
};

const REPLIES_READ = 4;
const REPLIES_NEEDED = 3;
/** Long replies share words by chance, so a detail must also come up once in this many words. */
const WORDS_PER_MENTION = 120;

/** The detail that narration keeps returning to, if any. `earlierReplies` come oldest first. */
export function nominateFixation(
  draft: string,
  scene: { earlierReplies: readonly string[]; playersText: string; names: readonly string[] },
): Fixation | undefined {
  if (scene.earlierReplies.length < REPLIES_NEEDED) return undefined;
  const narration = narrationOf(draft);
  const words = wordsIn(draft, narration);
  const earlier = scene.earlierReplies
    .slice(-REPLIES_READ)
    .map((reply) => wordsIn(reply, narrationOf(reply)));
  const everything = [...words, ...earlier.flat()];
  // Without its function words, any language would seem fixated on "the".
  const language = languageOf(everything);
  if (!language) return undefined;

  const isName = nameTest(scene.names);
  const raised = countStems(wordsOf(scene.playersText));
  const inEarlier = earlier.map(countStems);
  const inAll = countStems(everything);
  let best: { word: Word; replies: number; mentions: number } | undefined;
  for (const word of words) {
    const stem = stemOf(word);
    const replies = inEarlier.filter((counts) => counts.has(stem)).length;
    const mentions = inAll.get(stem) ?? 0;
    if (replies < REPLIES_NEEDED || mentions * WORDS_PER_MENTION < everything.length) continue;
    if (raised.has(stem) || isName(word.key) || !isDetail(word.key, language)) continue;
    const lead = best ? replies - best.replies || mentions - best.mentions : 1;
    // In English the noun comes last: "green eyes" is about eyes.
    const isHead = language === "en" && word.start - 1 === best?.word.end;
    if (lead > 0 || (lead === 0 && isHead)) best = { word, replies, mentions };
  }
  if (!best) return undefined;

  const stem = stemOf(best.word);
  const spans = intersect(sentencesOf(draft), narration).filter((span) =>
    wordsIn(draft, [span]).some((word) => stemOf(word) === stem),
  );
  return { word: textOf(draft, best.word), replies: best.replies, spans };
}

function wordsIn(text: string, spans: readonly Span[]): Word[] {
  return spans.flatMap((span) =>
    wordsOf(textOf(text, span)).map(({ key, start, end }) => ({
      key,
      start: span.start + start,
      end: span.start + end,
    })),
  );
}

/** One eye or two, it is the same detail. */
const stemOf = ({ key }: Word) => bare(key).replace(/(?<=..[^s])s$/, "");

function countStems(words: readonly Word[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const stem of words.map(stemOf)) counts.set(stem, (counts.get(stem) ?? 0) + 1);
  return counts;
}

function isDetail(key: string, language: Language): boolean {
  const isManner = language === "en" && /.{3}(?:ly|ed)$/.test(key);
  // A lone Chinese character is more often grammar, or a piece of a word, than a thing.
  const isPiece = language === "zh" && key.length === 1 && !"雨雪风風雾霧火烟血".includes(key);
  return isTelling(key, language) && !isManner && !isPiece;
}
