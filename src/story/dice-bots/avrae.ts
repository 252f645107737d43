// Avrae's results. It repeats a player's comment, `[annotations]` and `-phrase` as they were typed,
// so each result is read from a place that those cannot reach.

import { isNotation, type RollResult } from "../roll-text.ts";
import type { BotPost, BotRoll } from "./post.ts";

const ANNOTATION = /\[[^\]]*\]/g;
const FACES = /(\dd(?:\d+|%)[a-z\d<>]*) \([^()]*\)/g;

/** `1d20+5` from `1d20 (**20**) + 5 [blessed]`. Undefined unless dice were thrown. */
function formulaOf(working: string): string | undefined {
  const shown = working.replace(ANNOTATION, "");
  const bare = shown.replace(FACES, "$1");
  const formula = bare.replace(/ |~~/g, "");
  return bare !== shown && isNotation(formula) ? formula : undefined;
}

/** A line such as "1d20 (12) + 5 = `17`". */
function resultOf(line: string): RollResult | undefined {
  const [, working = "", total] = /^(.*) = `(-?\d{1,15})`$/.exec(line) ?? [];
  const formula = formulaOf(working);
  return formula ? { formula, total: Number(total) } : undefined;
}

const ONE_ROLL = /^<@!?\d+> +(?::game_die:|🎲)\n\*\*(.*)\n\*\*Total\*\*: (-?\d{1,15})$/su;

const COMMENT_ENDS_TRIED = 10;

/** `!r`: a mention, then `**comment**: working`, and the total on the last line. */
function oneRoll(content: string): BotRoll | undefined {
  const [, body = "", total] = ONE_ROLL.exec(content) ?? [];
  // A comment or annotation may imitate the comment's end. If two readings fit, neither is trusted.
  const ends = [...body.matchAll(/\*\*: /g)];
  if (ends.length > COMMENT_ENDS_TRIED) return undefined;
  const readings = ends
    .map(({ index }) => ({ comment: body.slice(0, index), working: body.slice(index + 4) }))
    .filter(({ working }) => !/[:[\]]/.test(working.replace(ANNOTATION, "")));
  const [reading] = readings;
  const formula = reading && readings.length === 1 && formulaOf(reading.working);
  if (!formula) return undefined;
  const reason = reading.comment === "Result" ? "" : reading.comment;
  return { results: [{ formula, total: Number(total) }], reason };
}

/** The comment is matched greedily, so the header that is found is the last one, and Avrae's own. */
const MANY_ROLLS = /^<@!?\d+>\n(.*)Rolling (\d+) iterations[^\n]*\n(.*)\n[^\n]*\d total\.$/s;

/** `!rr` and `!rrr`: a mention, a header, and a line for each roll. */
function manyRolls(content: string): BotRoll | undefined {
  const [, comment = "", count, body = ""] = MANY_ROLLS.exec(content) ?? [];
  const results = body.split("\n").flatMap((line) => resultOf(line) ?? []);
  if (results.length === 0 || results.length !== Number(count)) return undefined;
  return { results, reason: comment.replace(/: $/, "") };
}

const PURPOSES: [label: RegExp, purpose: RollResult["purpose"]][] = [
  [/^To Hit/, "to hit"],
  [/^Damage \(CRIT!\)$/, "for critical damage"],
  [/^Damage$/, "for damage"],
  [/^Healing/, "for healing"],
  [/^[A-Z]{3} Save$/, "for a target's save"],
];

const OUTCOMES: Record<string, RollResult["outcome"]> = {
  "Success!": "a success",
  "Failure!": "a failure",
  "**Miss!**": "a miss",
};

/** The field of an attack or spell, with lines such as "**To Hit**: 1d20 (12) + 5 = `17`". */
function actionResults(value: string): RollResult[] {
  const lines = value.split("\n");
  return lines.flatMap((line, at) => {
    const [, label = "", rolled = "", verdict] =
      /^\*\*([^*]+)\*\*: (.*`)(?:; (Success!|Failure!))?$/.exec(line) ?? [];
    const [, purpose] = PURPOSES.find(([pattern]) => pattern.test(label)) ?? [];
    const result = purpose && resultOf(rolled);
    if (!result) return [];
    const missed = lines[at + 1] === "**Miss!**" ? "**Miss!**" : "";
    // Avrae gives healing as negative damage.
    const total = purpose === "for healing" ? Math.abs(result.total) : result.total;
    return { ...result, total, purpose, outcome: OUTCOMES[verdict ?? missed] };
  });
}

function embedRoll({ title, description, footer, fields }: BotPost["embeds"][number]) {
  // A check or save has its result first, after any DC. The player's phrase and fields follow.
  const check = resultOf(description.replace(/^\*\*DC -?\d+\*\*\n/, "").split("\n")[0] ?? "");
  if (check) {
    const outcome = Object.hasOwn(OUTCOMES, footer) ? OUTCOMES[footer] : undefined;
    return { results: [{ ...check, outcome }], reason: title };
  }
  const rolled = fields
    .filter(({ name }) => name !== "Effect")
    .map(({ name, value }) =>
      /^(?:Check|Save) \d+$/.test(name)
        ? { name: "", results: [resultOf(value) ?? []].flat() }
        : { name: name === "Meta" ? "" : name, results: actionResults(value) },
    )
    .filter(({ results }) => results.length > 0);
  if (rolled.length === 0) return undefined;
  const targets = rolled.flatMap(({ name }) => name || []).join(", ");
  return {
    results: rolled.flatMap(({ results }) => results),
    reason: targets ? `${title} Against: ${targets}` : title,
    // `-f` adds any field.
    couldBeTyped: true,
  };
}

export function readAvrae({ content, embeds: [embed] }: BotPost): BotRoll | undefined {
  // Lookups, and the embeds that players write with `!embed`, name the player as their author.
  if (embed && !embed.hasAuthor && !content) return embedRoll(embed);
  return oneRoll(content) ?? manyRolls(content);
}
