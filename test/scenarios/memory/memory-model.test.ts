import { describe, expect, test } from "vitest";
import { CampaignGame } from "../../support/memory-model/campaign-game.ts";
import { Game, openGame } from "../../support/memory-model/game.ts";
import { ENGINES } from "../../support/postgres.ts";

/** For a longer search: MEMORY_SEEDS=1,2,3,4 npx vitest run memory-model */
const SEEDS = (process.env.MEMORY_SEEDS ?? "1").split(",");

/** Enough for the first chapters, so that the moves have old story to work on. */
const OPENING = [...Array(10).fill("play"), "playElsewhere"];

/** How often a game makes each move of `Game`. The seed settles their order and their targets. */
const MOVES = {
  ...{ play: 26, playElsewhere: 6, whisper: 3, restart: 3 },
  ...{ regenerate: 4, switchTake: 4, undo: 1, undoAndReturn: 2 },
  ...{ deleteLine: 4, editLine: 4, fixReply: 3, xCard: 4, erase: 2 },
  ...{ deleteUnderSummariser: 2, deleteUnderDirector: 2 },
  ...{ compress: 2, editChapter: 3, redoChapter: 2, failSummaries: 1 },
  ...{ pin: 5, remember: 3, forget: 3 },
};

/** Without any of these, some check has had nothing to find. */
const MUST_HAPPEN = [
  ...["a whole story", "a trim", "a find", "an edited chapter", "a chapter redone"],
  ...["line", "reply", "whisper", "pin"].map((kind) => `a ${kind} in the notes`),
  ...["deleted", "edited", "fixed", "struck", "erased"].map((how) => `a word ${how}`),
  ...["chapter", "arc", "recall", "embedding"].map((layer) => `a removal from ${layer}`),
  ...["summariser", "Director"].map((model) => `a deletion under the ${model}`),
];

const CAMPAIGN_OPENING = ["play", "play", "visit", "comeOrGo", "play", "joinLate", "visit"];

/** The same for `CampaignGame`. */
const CAMPAIGN_MOVES = {
  ...{ play: 6, comeOrGo: 7, comeOrGoMidRound: 3, shareForAWhile: 1, aside: 3, restart: 1 },
  ...{ visit: 4, leaveForAWhile: 1, searchAsCharacter: 4 },
  ...{ regenerate: 3, switchTake: 2, undo: 1, undoAndReturn: 1 },
  ...{ deleteLine: 1, editLine: 2, fixReply: 1, xCard: 2, erase: 1 },
  ...{ compress: 3, editChapter: 1, redoChapter: 1, pin: 4, remember: 3 },
};

const MUST_HAPPEN_IN_CAMPAIGN = [
  ...["a reply with gaps", "an edit with gaps", "a hint", "a late join", "a move in mid-round"],
  ...["another scene recalled", "a line in the notes", "a pin in the notes", "a find"],
  ...["a removal from chapter", "a removal from recall"],
];

/** Resolves with whatever had to happen and did not. */
async function playOut(game, opening, moves, mustHappen) {
  const all = Object.entries(moves).flatMap(([move, times]) => Array(times).fill(move));
  for (const move of [...opening, ...game.chance.shuffle(all), "play"]) await game.make(move);
  return mustHappen.filter((it) => !game.happened.has(it));
}

describe.for(ENGINES)("on $engine", { timeout: 240_000 }, ({ skip, newDatabase }) => {
  test.skipIf(skip).for(SEEDS)(
    "memory keeps all of the branch, and shows nothing removed or hidden (seed %s)",
    async (seed) => {
      const game = await openGame(Game, await newDatabase(), seed);
      expect(await playOut(game, OPENING, MOVES, MUST_HAPPEN)).toEqual([]);
    },
  );

  test.skipIf(skip).for(SEEDS)(
    "in a campaign, no character is told a word that they did not witness (seed %s)",
    async (seed) => {
      const game = await openGame(CampaignGame, await newDatabase(), seed);
      const missing = await playOut(
        game,
        CAMPAIGN_OPENING,
        CAMPAIGN_MOVES,
        MUST_HAPPEN_IN_CAMPAIGN,
      );
      expect(missing).toEqual([]);
    },
  );
});
