import { expect, test } from "vitest";
import { optionName } from "../../../src/commands/kit/declare.ts";
import { messageFitsFormat1 } from "../../../src/formats/scene-file/format.ts";
import { SCENE_SETTINGS } from "../../../src/story/settings/scene.ts";
import { rowsIn } from "../../support/chats.ts";
import { addServer, openTable } from "../../support/table.ts";

/** The settings that the release which wrote format 1 accepts. */
const RELEASED =
  "replies maxReplies rounds timeLimit wait stream context controls fairDice workflow language lines";

const exported = async (ana) => (await ana.runs("/scene export")).message.files[0].data;

test("a scene that uses nothing new is in format 1, with only that format's settings", async () => {
  const { ana } = await openTable({ cast: ["Mirel"], set: "fair-dice:true" });
  await ana.runs("/narrate text:Halt. as:Guard");
  const [header, character] = rowsIn(await exported(ana));
  expect(header.format).toBe(1);
  expect(Object.keys(header.settings).sort()).toEqual(RELEASED.split(" ").sort());
  expect(Object.keys(character)).toEqual(["kind", "card", "muted", "sheet"]);
});

const changed = (it) =>
  it.kind === "flag" ? !it.default : it.choices?.find((choice) => choice !== it.default);
const later = Object.entries(SCENE_SETTINGS)
  .filter(([key, it]) => !RELEASED.split(" ").includes(key) && changed(it) !== undefined)
  .map(([key, it]) => [key, changed(it), it.default]);

test.each(later)("%s, once changed, makes the file format 2", async (key, value, usual) => {
  const { ana, house, settled } = await openTable({ cast: ["Mirel"] });
  await ana.runs("/scene set", { [optionName(key)]: value });
  const data = await exported(ana);
  expect(rowsIn(data)[0]).toMatchObject({ format: 2, settings: { [key]: value } });

  const away = addServer(house);
  await settled();
  await away.ana.runs("/scene import", { file: { name: "scene.jsonl", data } });
  expect(rowsIn(await exported(away.ana))[0].settings[key]).toBe(value);
  await ana.runs("/scene set", { [optionName(key)]: usual });
  expect(rowsIn(await exported(ana))[0].format).toBe(1);
});

test.each([
  ["rolled 4d6kh3+1 and got 9", true],
  ["rolled 4dF and got 1", false],
])("format 1 can hold the roll “%s”: %s", (text, fits) => {
  expect(messageFitsFormat1({ kind: "round", lines: [{ roll: true, text }] })).toBe(fits);
});

test("format 1 cannot hold a player's own correction", () => {
  const fits = (change) => messageFitsFormat1({ kind: "reply", changes: [change] });
  expect([fits({}), fits({ byPlayer: true })]).toEqual([true, false]);
});
