import { expect, test } from "vitest";
import { rolledOrder } from "../../src/story/initiative/order.ts";
import { awaitedPlayers, timeLimitOf } from "../../src/story/rounds.ts";
import { newScene } from "../../src/story/scene.ts";

const ana = { id: "1", name: "Ana", isCast: false, otherNames: [] };
const line = (text, more) => ({ postId: "9", authorId: "1", name: "Ana", at: 2000, text, ...more });
const rolled = (text, more) => line(text, { roll: true, ...more });

test.each([
  ["their own roll", [rolled("rolled 1d20+3 and got 17 (for Initiative)")], 17],
  ["its short name", [rolled("rolled d20 and got 3 (for init)")], 3],
  ["the latest", ["5", "-1"].map((n) => rolled(`rolled d20-2 and got ${n} (for initiative)`)), -1],
  ["a total of nothing", [rolled("rolled d20-1 and got 0 (for initiative)")], 0],
  ["no total in a reason", [rolled("rolled d20 and got 4 (for initiative and got 99)")], 4],
  ["no other roll", [rolled("rolled d20 and got 17 (for stealth)")], 11],
  ["nobody else's roll", [rolled("rolled d20 and got 2 (for initiative)", { authorId: "2" })], 11],
])("a player's score takes %s", (_, lines, score) => {
  expect(rolledOrder([ana], lines, () => 0.5)[0].score).toBe(score);
});

test("the table waits for the player whose turn it is, from an empty round until they write", () => {
  const fresh = newScene({
    ...{ id: "s", serverId: "3", channelId: "4", ownerId: "1" },
    ...{ title: "", premise: "", startedAt: 0, cast: [] },
  });
  const order = ["2", "1"].map((id) => ({ id, isCast: false }));
  const initiative = {
    order,
    turn: 1,
    since: 1000,
    rests: false,
    missed: 0,
    payers: [],
    moves: [],
  };
  const scene = { ...fresh, initiative, players: [{ memberId: "1", name: "Ana" }] };

  expect(awaitedPlayers(scene, [])).toEqual([{ id: "1", name: "Ana" }]);
  expect(awaitedPlayers({ ...scene, arrivals: [line("I swing.")] }, [])).toEqual([]);
  expect(timeLimitOf(scene)).toBe(Infinity);
  expect(timeLimitOf({ ...scene, settings: { ...scene.settings, rounds: "everyone" } })).toBe(
    601_000,
  );
});
