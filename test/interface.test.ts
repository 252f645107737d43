import { expect, test } from "vitest";
import recorded from "./fixtures/interface.json" with { type: "json" };
import { breaches, currentInterface } from "./support/interface.ts";

test("every recorded command, option, choice and action is still there", () => {
  expect(breaches(recorded, currentInterface())).toEqual([]);
});

const needed = { type: "String", required: true };

test.each([
  [{ roll: undefined }, ["roll is gone"]],
  [{ "roll dice": undefined }, ["roll dice is gone"]],
  [{ "roll dice": { type: "Integer" } }, ["roll dice changed type"]],
  [{ "roll dice": { type: "String", choices: ["d6"] } }, ["roll dice now takes only choices"]],
  [{ "scene start title": needed }, ["scene start title became required"]],
  [{ "roll why": needed }, ["roll why became required"]],
  [{ "scene set stream": { type: "String", choices: ["live"] } }, ["scene set stream lost final"]],
  [{ "scene set stream": { type: "String", choices: ["live", "final", "slow"] } }, []],
  [{ "scene set stream": { type: "String" } }, []],
  [{ "roll why": { type: "String" }, bow: { type: "ChatInput" }, "bow to": needed }, []],
])("the change %j breaks %j", (change, broken) => {
  const entries = Object.entries({ ...recorded.commands, ...change }).filter(([, it]) => it);
  const commands = Object.fromEntries(entries);
  expect(breaches(recorded, { ...recorded, commands })).toEqual(broken);
});

test("an action may be added, but not renamed", () => {
  const [first, ...rest] = recorded.actions;
  const renamed = { ...recorded, actions: ["bow", ...rest] };
  expect(breaches(recorded, renamed)).toEqual([`action ${first} is gone`]);
});
