import { PermissionFlagsBits } from "discord.js";
import { expect, test } from "vitest";
import { NO_OVERWRITE, readersAreShared } from "../../src/bot/readers.ts";
import { seededDice } from "../../src/story/dice.ts";
import { permissionsOf } from "../support/discord/world/permissions.ts";

const { ViewChannel: VIEW, ReadMessageHistory: HISTORY } = PermissionFlagsBits;

/** Tries every set of roles with every member, by the simulator's own reckoning of permissions. */
function byTryingEveryone(everyone, roles, members) {
  const all = [everyone, ...roles, ...members];
  const [from, to] = ["from", "to"].map((side) => new Map(all.map((it) => [it.id, it[side]])));
  for (let held = 0; held < 2 ** roles.length; held++) {
    for (const { id } of [{ id: "anyone" }, ...members]) {
      const member = { id, guild: { everyone }, roles: roles.filter((_, n) => held & (1 << n)) };
      const [there, here] = [permissionsOf(member, from), permissionsOf(member, to)];
      if (!(here & VIEW)) continue;
      if (!(there & VIEW) || (here & HISTORY && !(there & HISTORY))) return false;
    }
  }
  return true;
}

test("the rule agrees with trying every possible member", () => {
  const dice = seededDice("readers");
  const some = (chance) => (dice() < chance ? VIEW : 0n) | (dice() < chance ? HISTORY : 0n);
  const overwrite = () => {
    const allow = some(0.2);
    return { allow, deny: some(0.2) & ~allow };
  };
  const grants = (id, chance) => {
    const [base, from] = [some(chance), overwrite()];
    return { id, base, permissions: base, from, to: dice() < 0.7 ? from : overwrite() };
  };
  const seen = { true: 0, false: 0 };
  for (let n = 0; n < 4000; n++) {
    const everyone = grants("everyone", 0.5);
    const roles = Array.from({ length: 1 + (n % 5) }, (_, at) => grants(`role ${at}`, 0.3));
    const members = Array.from({ length: n % 3 }, (_, at) => grants(`member ${at}`, 0));
    const expected = byTryingEveryone(everyone, roles, members);
    expect(readersAreShared(everyone, roles, members), `case ${n}`).toBe(expected);
    seen[expected]++;
  }
  expect(Math.min(seen.true, seen.false)).toBeGreaterThan(1000);
});

test("a difference that takes three roles at once is found", () => {
  const role = (grants) => ({ base: 0n, from: NO_OVERWRITE, to: NO_OVERWRITE, ...grants });
  const [viewer, reader] = [role({ base: VIEW }), role({ base: HISTORY })];
  const barred = role({ from: { allow: 0n, deny: HISTORY } });
  expect(readersAreShared(role(), [viewer, barred], [])).toBe(true);
  expect(readersAreShared(role(), [reader, barred], [])).toBe(true);
  expect(readersAreShared(role(), [viewer, reader, barred], [])).toBe(false);
});

test("hundreds of roles that read alike are compared", () => {
  const party = { base: 0n, from: { allow: VIEW, deny: 0n }, to: { allow: VIEW, deny: 0n } };
  const everyone = { base: HISTORY, from: NO_OVERWRITE, to: NO_OVERWRITE };
  expect(readersAreShared(everyone, Array(250).fill(party), Array(500).fill(party))).toBe(true);
});
