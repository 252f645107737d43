import { expect, test } from "vitest";
import { builtInSetup } from "../../../src/servers/library/built-in-setups.ts";
import { setupFile } from "../../support/setups.ts";
import { openTable } from "../../support/table.ts";

/** What released scenes and scene files name, and so what the built-in set-ups must go on having. */
const RELEASED = [
  {
    id: "adventure",
    title: "Bees Before Sunrise",
    cast: ["gunnel", "ludo"],
    fragments: ["outcome", "inventory", "wagon", "hour", "road-ahead", "player-agency"],
  },
  {
    id: "mystery",
    title: "The Widow Is Missing",
    cast: ["bruna", "idris", "denny"],
    fragments: ["solution", "evidence", "clues", "outcome", "keep-the-secret"],
  },
  {
    id: "drama",
    title: "Second Coat",
    cast: ["noreen", "wyn"],
    fragments: ["outcome", "between-them", "the-room", "plain-speech"],
  },
];

test.each(RELEASED)("setup:$id starts $title, whatever a server imports", async ({ id, title }) => {
  const { ana } = await openTable();
  await ana.runs("/setup import", setupFile({ title: id }));
  expect((await ana.runs(`/scene start setup:${id}`)).text).toContain(title);
});

test.each(RELEASED)(
  "the $id keeps the ids of its cast and fragments",
  ({ id, cast, fragments }) => {
    const setup = builtInSetup(id);
    const idsOf = (all) => all.map((it) => it.id);
    expect(idsOf(setup.cast)).toEqual(expect.arrayContaining(cast.map((it) => `${id}-${it}`)));
    expect(idsOf(setup.fragments)).toEqual(expect.arrayContaining(fragments));
  },
);
