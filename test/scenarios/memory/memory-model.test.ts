import { describe, expect, test } from "vitest";
import { openGame } from "../../support/memory-model/game.ts";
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

describe.for(ENGINES)("on $engine", ({ skip, newDatabase }) => {
  test.skipIf(skip).for(SEEDS)(
    "memory keeps all of the branch, and shows nothing removed or hidden (seed %s)",
    { timeout: 240_000 },
    async (seed) => {
      const game = await openGame(await newDatabase(), seed);
      const moves = Object.entries(MOVES).flatMap(([move, times]) => Array(times).fill(move));

      for (const move of [...OPENING, ...game.chance.shuffle(moves), "play"]) await game.make(move);

      expect(MUST_HAPPEN.filter((it) => !game.happened.has(it))).toEqual([]);
    },
  );
});
