import { expect, test } from "vitest";
import { drops, gains, openCampaign, PACK } from "../../support/carrying.ts";
import { EACH } from "../../support/company.ts";
import { list, number } from "../../support/state.ts";

const KIT = { ...PACK, state_initial: ["a rope", "a lamp"] };
const HP = number("hp", { ...EACH, state_max: 10, state_initial: 10 });
const hit = (value) => ({ hp: [{ player: "Ana", value }] });

test("carried state wins, and starting entries are neither doubled nor brought back", async () => {
  const { ana, place, told } = await openCampaign({ fragments: [KIT, HP] });
  const [first, second] = [await place("first"), await place("second")];
  await first.plays(ana, drops("a rope"), gains("Ana", "a key"), hit(-3));
  await second.plays(ana);
  expect(told()).toContain("Pack (Ana):\n- a lamp\n- a key\nHp (Ana): 7 (max 10)");
  expect(await second.reads("/state history fragment:hp")).toContain("10 -> 7 · Carried");
  await second.plays(ana, drops("a lamp", "a key"), hit(-1));
  await first.plays(ana);
  const third = await place("third");
  await third.plays(ana);
  await third.plays(ana);
  for (const scene of [first, second, third]) {
    expect([await scene.holds("Pack (Ana)"), await scene.holds("Hp (Ana)")]).toEqual([[], ["6"]]);
  }
});

test("a starting value that was rolled in one scene is not rolled again in the next", async () => {
  const state_initial = ["{{roll::1d1000}} coins", "{{roll::1d999}} arrows"];
  const fragments = [list("hoard", { span: "campaign", state_initial }), { ...KIT, state_initial }];
  const { ana, place } = await openCampaign({ fragments });
  const [first, second] = [await place("first"), await place("second")];
  const holdings = async (it) => [await it.holds("Hoard"), await it.holds("Pack (Ana)")];
  await first.plays(ana);
  const rolled = await holdings(first);
  expect(rolled.flat()).toHaveLength(4);
  await second.plays(ana);
  await first.plays(ana);
  expect([await holdings(first), await holdings(second)]).toEqual([rolled, rolled]);

  const [file] = (await second.runs("/scene export format:troupe")).message.files;
  const { message } = await second.runs("/scene end");
  await ana.presses(message, "End the scene");
  await second.runs("/scene import", ana, { file });
  expect(await holdings(second)).toEqual(rolled);
});

test("a starting entry that the owner retired before the first round is not carried back in", async () => {
  const hoard = list("hoard", { span: "campaign", state_initial: ["gold", "silk"] });
  const { ana, place } = await openCampaign({ fragments: [hoard] });
  const [first, second] = [await place("first"), await place("second")];
  await first.plays(ana);
  await second.runs("/state retire fragment:hoard entry:gold");
  await second.plays(ana);
  expect(await second.holds("Hoard")).toEqual(["silk"]);
});
