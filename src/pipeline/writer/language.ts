import { isRound, type Message } from "../../story/message.ts";
import { languageOf } from "../../story/prose/vocabulary.ts";
import { splitWords } from "../../story/prose/words.ts";

/** A table's language is told from this many of the players' lines, so one spell in Latin is no change. */
const LATEST_LINES = 8;

/** Fewer words than this, such as a greeting or a name, tell nothing of a language. */
const FEWEST_WORDS = 4;

/** Whether the players' latest lines read as something other than English. */
export function playsInOtherLanguage(history: readonly Message[]): boolean {
  const words = history
    .filter(isRound)
    .flatMap(({ lines }) => lines.filter(({ roll }) => !roll))
    .slice(-LATEST_LINES)
    .flatMap(({ text }) => splitWords(text));
  return words.length >= FEWEST_WORDS && languageOf(words) !== "en";
}
