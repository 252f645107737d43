import { groupBy } from "../../lib/groups.ts";
import { narrationOf } from "./narration.ts";
import { sentencesOf } from "./sentences.ts";
import { intersectSpans, type TextSpan, textInSpan } from "./span.ts";
import {
  isContentWord,
  type KnownLanguage,
  languageOf,
  nameMatcher,
  withoutContractions,
} from "./vocabulary.ts";
import { type ProseWord, splitWords } from "./words.ts";

export type Fixation = {
  /** The repeated word, as the draft spells it. */
  word: string;
  /** How many of the earlier replies use the word. */
  replies: number;
  /** The narration of each sentence of the draft that holds the word. */
  spans: TextSpan[];
};

const REPLIES_READ = 4;
const REPLIES_NEEDED = 3;
/** Long replies share words by chance, so a detail must also come up once in this many words. */
const WORDS_PER_MENTION = 120;

/** The detail that narration keeps returning to, if any. `earlierReplies` come oldest first. */
export function findFixation(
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
  // In a language whose function words are unknown, its "the" would seem to be the fixation.
  const language = languageOf(everything);
  if (!language) return undefined;

  const isName = nameMatcher(scene.names);
  const raised = groupBy(splitWords(scene.playersText), stemOf);
  const inEarlier = earlier.map((reply) => groupBy(reply, stemOf));
  const inAll = groupBy(everything, stemOf);
  let best: { word: ProseWord; replies: number; mentions: number } | undefined;
  for (const word of words) {
    const stem = stemOf(word);
    const replies = inEarlier.filter((stems) => stems.has(stem)).length;
    const mentions = inAll.get(stem)?.length ?? 0;
    if (replies < REPLIES_NEEDED || mentions * WORDS_PER_MENTION < everything.length) continue;
    if (raised.has(stem) || isName(word.key) || !isDetail(word.key, language)) continue;
    const lead = best ? replies - best.replies || mentions - best.mentions : 1;
    // In English the noun comes last: "green eyes" is about eyes.
    const isHead = language === "en" && word.start - 1 === best?.word.end;
    if (lead > 0 || (lead === 0 && isHead)) best = { word, replies, mentions };
  }
  if (!best) return undefined;

  const stem = stemOf(best.word);
  const spans = intersectSpans(sentencesOf(draft), narration).filter((span) =>
    wordsIn(draft, [span]).some((word) => stemOf(word) === stem),
  );
  return { word: textInSpan(draft, best.word), replies: best.replies, spans };
}

function wordsIn(text: string, spans: readonly TextSpan[]): ProseWord[] {
  return spans.flatMap((span) =>
    splitWords(textInSpan(text, span)).map(({ key, start, end }) => ({
      key,
      start: span.start + start,
      end: span.start + end,
    })),
  );
}

/** Drops a plural "s", so that "eye" and "eyes" count as one detail. */
const stemOf = ({ key }: ProseWord) => withoutContractions(key).replace(/(?<=..[^s])s$/, "");

function isDetail(key: string, language: KnownLanguage): boolean {
  const isManner = language === "en" && /.{3}(?:ly|ed)$/.test(key);
  // A lone Chinese character is more often grammar, or a piece of a word, than a thing.
  const isPiece = language === "zh" && key.length === 1 && !"雨雪风風雾霧火烟血".includes(key);
  return isContentWord(key, language) && !isManner && !isPiece;
}
