import { splitRollText } from "./roll-text.ts";
import { rollFormula } from "./rolls.ts";

/** The roller's own try. Damage, healing and a target's save do not say how well that went. */
const RESULT = /^rolled (\S+(?: adv| dis)?) (?:to hit )?and got (-?\d+)/;

/** With one group of dice that cannot explode, all ones and all top faces give a formula's two ends. */
const hasPlainEnds = (formula: string) => formula.match(/d[\d%F]|!/g)?.length === 1;

function extremeOf(result: string): string {
  const [, formula = "", total] = RESULT.exec(result) ?? [];
  if (!hasPlainEnds(formula)) return "";
  const ends = [0, 1 - Number.EPSILON].flatMap((draw) => rollFormula(formula, () => draw) ?? []);
  const [lowest, highest] = [Math.min(...ends), Math.max(...ends)];
  // Of only two results, such as a success or none, neither is rare.
  if (highest - lowest < 2) return "";
  if (Number(total) === highest) return ", the highest possible";
  return Number(total) === lowest ? ", the lowest possible" : "";
}

/** A roll's text that says which results are a natural 20 or the like, since a classifier does no sums. */
export function withExtremesNamed(text: string): string {
  const { fact } = splitRollText(text);
  const results = fact.split("; ").map((result) => result + extremeOf(result));
  return results.join("; ") + text.slice(fact.length);
}
