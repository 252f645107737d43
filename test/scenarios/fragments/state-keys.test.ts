import { expect, test } from "vitest";
import { jsonIn } from "../../support/privacy.ts";
import { list, number, value } from "../../support/state.ts";
import { fragmentFile, openTable } from "../../support/table.ts";

const imports = (ana, ...items) => ana.runs("/fragment import", { file: fragmentFile(items) });

test("a starting value is written back in its own shape, and a fragment without the keys gains none", async () => {
  const { ana } = await openTable();
  await imports(
    ana,
    number("hp", { state_min: -5, state_max: 0, state_initial: "0" }),
    list("pack", { state_initial: ["a rope", "a\nlamp"] }),
    list("lone", { state_initial: "a rope" }),
    value("day", { state_initial: "Monday,\nearly" }),
    value("plain"),
  );
  const { interactive } = jsonIn(await ana.runs("/fragment export"));
  const keysOf = (id) => {
    const { state_min, state_max, state_initial } = interactive.find((it) => it.id === id);
    return [state_min, state_max, state_initial];
  };
  expect(["hp", "pack", "lone", "day", "plain"].map(keysOf)).toEqual([
    [-5, 0, 0],
    [undefined, undefined, ["a rope", "a lamp"]],
    [undefined, undefined, ["a rope"]],
    [undefined, undefined, "Monday,\nearly"],
    [undefined, undefined, undefined],
  ]);
});

test("an import refuses bounds and starting values that cannot hold, and says which", async () => {
  const { ana } = await openTable();
  for (const [item, reason] of [
    [number("a", { state_min: 3, state_max: 2 }), /state_min.*not be above the maximum/],
    [number("a", { state_max: "ten" }), /state_max.*must be a number/],
    [number("a", { state_max: 1e15 }), /state_max.*12 digits/],
    [number("a", { state_max: 10, state_initial: 11 }), /state_initial.*at most 10/],
    [number("a", { state_initial: "full" }), /state_initial.*must be a number/],
    [value("a", { state_initial: "x".repeat(801) }), /state_initial.*800/],
    [value("a", { state_initial: { hp: 1 } }), /state_initial.*a list of texts/],
    [list("a", { state_initial: [..."abcdefghijklm"] }), /state_initial.*12 entries, not 13/],
    [list("a", { state_initial: ["a rope", " a rope"] }), /state_initial.*not repeat/],
  ]) {
    expect((await imports(ana, item)).text).toMatch(reason);
  }
  expect(await ana.completes("/fragment edit fragment:")).not.toContainEqual(
    expect.stringMatching(/^A\b/),
  );
});

test("the editor asks before a mode drops the starting value, and takes negative bounds", async () => {
  const { ana } = await openTable();
  await imports(ana, value("trust", { state_initial: "wary" }));
  const { message } = await ana.runs("/fragment edit fragment:trust");
  await ana.picks(message, "Change a setting", "Mode: A number");
  expect(message.text).toMatch(/no place for this text.*wary/s);
  await ana.presses(message, "Change it");
  await (await ana.presses(message, "Minimum")).submit({ Minimum: "−5" });
  expect(message.text).toMatch(/Minimum:\*\* \\?-5/);
  const refused = await (await ana.presses(message, "Maximum")).submit({ Maximum: "lots" });
  expect(refused.text).toContain("Maximum: must be a number");
});
