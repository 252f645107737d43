import assert from "node:assert/strict";
import { count, median } from "../support/figures.ts";
import { sum, withTable } from "./table.ts";

const TARGET = 1000;
const HISTORY_TOKENS = 32_768;
const EXCHANGES = 9;
const CALLS = ["Director", "Writer", "Post-processing", "State"];

/** The context is large enough that nothing is summarised or trimmed. */
const ONE_TO_ONE = { context: 131_072, replyTokens: 600 };

/** A 60-token message, and the four calls that answer it. */
async function playOneToOne(table) {
  const { owner, channel, prose } = table;
  const calls = await table.exchange(["Mirel"], () => owner.say(channel, prose.of(60)));
  assert.deepEqual(
    calls.map(({ name }) => name),
    CALLS,
  );
  return calls;
}

export function measureWarmExchange(dist) {
  return withTable(dist, ONE_TO_ONE, async (table) => {
    await table.begin(["Mirel"], "");
    const [opening] = await playOneToOne(table);
    while (table.calls.at(-1).prompt < opening.prompt + HISTORY_TOKENS) await playOneToOne(table);

    const exchanges = [];
    while (exchanges.length < EXCHANGES) exchanges.push(await playOneToOne(table));
    const totals = exchanges.map((calls) => sum(calls, "uncached"));
    const typical = (place, key) => count(median(exchanges.map((calls) => calls[place][key])));
    return [
      {
        measure: "Uncached prompt tokens for each warm exchange, with no warming, median",
        target: `at most ${count(TARGET)}`,
        figure: count(median(totals)),
        met: median(totals) <= TARGET,
        details: [
          ...CALLS.map(
            (name, place) =>
              `${name}: ${typical(place, "uncached")} uncached of ${typical(place, "prompt")}`,
          ),
          `${EXCHANGES} exchanges, from ${count(Math.min(...totals))} to ${count(Math.max(...totals))}`,
        ],
      },
    ];
  });
}
