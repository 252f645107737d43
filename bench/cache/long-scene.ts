import assert from "node:assert/strict";
import { count } from "../support/figures.ts";
import { sum, withTable } from "./table.ts";

const TARGET = 0.9;
const EXCHANGES = 200;
const CAST = ["Mirel", "Oskar", "Pim"];
const PLACES = Array.from({ length: 40 }, (_, index) => `Wharf${index + 10}`);
const TOGGLED = ["next_beat", "tense", "plain_words"];

const share = (calls) => sum(calls, "cached") / sum(calls, "prompt");
const percent = (calls) => `${(share(calls) * 100).toFixed(1)}%`;

async function prepare(table) {
  const { prose, players } = table;
  await table.begin(CAST, "rounds:go");
  const entries = PLACES.map((place, uid) => [
    uid,
    { uid, key: [place], content: `Of ${place}: ${prose.of(100)}` },
  ]);
  await table.import("lore", { name: "Harbour", entries: Object.fromEntries(entries) });
  await table.run("/lore attach book:Harbour");
  for (const player of players) {
    const persona = { name: `${player.name}ra`, description: prose.of(40) };
    await table.run("/persona set", persona, player);
  }
}

/** All three players write 60 tokens, two of them name a place, and one to three of the cast reply. */
function playRound(table) {
  const { prose, players, channel } = table;
  const first = prose.pick([0, 1, 2]);
  const speakers = [...CAST, ...CAST].slice(first, first + prose.pick([1, 2, 3]));
  return table.exchange(speakers, async () => {
    for (const [seat, player] of players.entries()) {
      player.say(channel, `${prose.of(60)} ${seat > 0 ? prose.pick(PLACES) : ""}`.trim());
    }
    await table.run("/go");
  });
}

function regenerate(table) {
  table.forget();
  return table.exchange(table.speakers, () => table.run("/reply regenerate"));
}

async function play(table) {
  const done = { withLore: 0, toggles: 0, regenerations: 0, compressions: 0 };
  for (let number = 1; number <= EXCHANGES; number++) {
    if (number % 8 === 0) {
      done.regenerations++;
      await regenerate(table);
    } else await playRound(table);
    if (table.lastWriter.last.includes("Of Wharf")) done.withLore++;

    if (number % 10 === 0) {
      const fragment = TOGGLED[(done.toggles >> 1) % TOGGLED.length];
      const to = done.toggles++ % 2 === 0 ? "off" : "on";
      await table.run(`/scene fragments fragment:${fragment} switch:${to}`);
    }
    if (number % 65 === 0) {
      const { text } = await table.run("/scene compress");
      // In a small context, a chapter may just have been written unasked.
      assert.match(text, /chapter took in|nothing to compress/);
      if (text.includes("chapter took in")) done.compressions++;
    }
  }
  return done;
}

export function measureLongScene(dist, context = 32_768) {
  return withTable(dist, { context, replyTokens: 300 }, async (table) => {
    await prepare(table);
    const { withLore, toggles, regenerations, compressions } = await play(table);
    assert(withLore > EXCHANGES * 0.9, "Lore was seldom hit");
    assert.doesNotMatch((await table.run("/scene summary")).text, /has failed|no summary yet/);

    const { calls } = table;
    const kinds = [...new Set(calls.map(({ name }) => name))].map((name) => {
      const own = calls.filter((call) => call.name === name);
      return `${name}: ${own.length} calls, ${count(sum(own, "uncached") / own.length)} uncached of ${count(sum(own, "prompt") / own.length)} on average, ${percent(own)} cached`;
    });
    return [
      {
        measure: "Prompt tokens served from cache in a long group scene",
        target: `at least ${TARGET * 100}%`,
        figure: percent(calls),
        met: share(calls) >= TARGET,
        details: [
          `${EXCHANGES} exchanges in a context of ${count(context)}: ${withLore} with lore, ${regenerations} regenerations, ${toggles} toggles, ${compressions} of the chapters asked for`,
          `${count(sum(calls, "uncached"))} uncached of ${count(sum(calls, "prompt"))} tokens`,
          ...kinds,
        ],
      },
    ];
  });
}
