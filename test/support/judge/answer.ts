const round = (number) => Math.round(number * 100) / 100;
const total = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** An object with its keys in an order that changes with `turn`. */
export function shuffled(entries, turn) {
  const cut = turn % Math.max(entries.length, 1);
  const turned = [...entries.slice(cut), ...entries.slice(0, cut)];
  return Object.fromEntries(turned.reverse());
}

function confidenceOf(type, odds) {
  const n = odds.length;
  const best = Math.max(...odds);
  if (type === "choice") return (n * best - 1) / (n - 1);
  const off = total(odds.map((p, level) => p * Math.abs(level - odds.indexOf(best))));
  return 1 - (n * off) / total(odds.map((_, level) => Math.abs(level - (n - 1) / 2)));
}

/** Puts what a test answered as a classifier would. */
export function wireAnswer({ type, options }, given, turn) {
  if (Object.hasOwn(given, "raw")) return given.raw;
  const { odds: stated, confidence, score } = given.odds === undefined ? { odds: given } : given;
  const odds = typeof stated === "number" && type === "noul" ? [stated, 1 - stated] : stated;
  if (odds.length !== options.length) {
    throw new Error(`A ${type} question with ${options.length} options got the odds ${stated}.`);
  }
  if (type === "noul") return { type, noul: round(odds[0]) };

  const byName = (values) =>
    shuffled(
      options.map(({ name }, place) => [name, values[place]]),
      turn,
    );
  const own =
    type === "choice"
      ? // Of tied options it names the last, which a client must not go by.
        { choice: options[odds.lastIndexOf(Math.max(...odds))].name }
      : {
          score: round(score ?? total(odds.map((p, level) => p * level))),
          legend: byName(options.map(({ meaning }) => meaning)),
        };
  const answer = {
    type,
    ...own,
    confidence: round(confidence ?? Math.max(0, confidenceOf(type, odds))),
    probabilities: byName(odds.map(round)),
  };
  return shuffled(Object.entries(answer), turn);
}
