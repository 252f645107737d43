import { runsOf } from "../../../lib/groups.ts";
import { type Sentence, textBefore, wordsBetween } from "../sentences.ts";
import {
  ARTICLES,
  AUXILIARIES,
  CONJUNCTIONS,
  POSSESSIVES,
  PREPOSITIONS,
  SUBJECTS,
} from "../vocabulary.ts";
import { type Detector, quoteWords } from "./detector.ts";

const IN_A_ROW = 3;
const MIN_WORDS = 6;
const NOT_A_PARTICIPLE =
  /thing$|^(?:morning|evening|during|king|ring|spring|string|ceiling|darling)$/;

/** Habits of building a sentence, as patterns over its outline. The first to fit is its shape. */
const HABITS = [
  { outline: /^G[^,]*,[SN]/, says: "opens with an -ing clause" },
  { outline: /,G[^,]*$/, says: "ends with an -ing clause", last: true },
  { outline: /^[SN][^,]*,Pw[^,]*$/, says: "ends with a tacked-on detail", last: true },
];

export const findRepeatedShapes: Detector = ({ sentences, isName }) => {
  const shapeOf = (sentence: Sentence) => {
    if (sentence.words.length < MIN_WORDS) return undefined;
    const outline = outlineOf(sentence, isName);
    const habit = HABITS.find((one) => one.outline.test(outline));
    if (habit) return habit.says;
    // A shape needs more than one plain clause, and English words: others have no outline.
    return /[,(]/.test(outline) && /[SPAR].*[SPAR]/.test(outline) ? outline : undefined;
  };
  return findRepeats(sentences, shapeOf).map(({ sentence, key }) => {
    const habit = HABITS.find(({ says }) => says === key);
    const whole = wordsBetween(sentence, 0, sentence.words.length);
    const example = quoteWords(habit ? (whole.split(",").at(habit.last ? -1 : 0) ?? "") : whole);
    const fault = habit?.says ?? "is built the same way";
    return { sentence, detail: `${fault} (${example}), like the sentence before it` };
  });
};

/** In each long enough run of narrated sentences with one key, all but the first sentence. */
function findRepeats(
  sentences: readonly Sentence[],
  keyOf: (sentence: Sentence) => string | undefined,
) {
  const keyed = sentences.map((it) => ({
    sentence: it,
    key: it.voice === "narrated" && keyOf(it),
  }));
  return runsOf(keyed, (one, next) => !!one.key && one.key === next.key)
    .filter((run) => run.length >= IN_A_ROW)
    .flatMap((run) => run.slice(1));
}

/** A letter for each kind of English word: "She turned, holding the cup" is `Sw,GAw`. */
function outlineOf(sentence: Sentence, isName: (key: string) => boolean): string {
  const letters = sentence.words.map(({ key }, at) => {
    const comma = at > 0 && textBefore(sentence, at).includes(",") ? "," : "";
    return comma + (letterOf(key) ?? (isName(key) ? "N" : "w"));
  });
  return letters.join("").replace(/([wN])\1+/g, "$1");
}

function letterOf(key: string): string | undefined {
  if (SUBJECTS.has(key)) return "S";
  if (POSSESSIVES.has(key)) return "P";
  if (ARTICLES.has(key)) return "A";
  if (PREPOSITIONS.has(key)) return "R";
  if (AUXILIARIES.has(key)) return "X";
  if (CONJUNCTIONS.has(key)) return `(${key})`;
  return key.endsWith("ing") && !NOT_A_PARTICIPLE.test(key) ? "G" : undefined;
}
