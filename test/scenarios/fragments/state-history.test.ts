import { expect, test } from "vitest";
import { historyShown, openStateTable, value } from "../../support/state.ts";

test("the exchange that set state is its place on the branch, whatever was regenerated or undone", async () => {
  const { ana, records, entries } = await openStateTable({ fragments: [value("trust")] });
  await ana.says("One.");
  await ana.runs("/reply regenerate");
  await ana.says("A false start.");
  await ana.runs("/reply undo");
  await ana.says("Two.");
  records({ trust: "wary" });
  await ana.runs("/reply regenerate");
  await ana.runs("/narrate text:Night falls.");
  await ana.runs("/state add fragment:notes text:dusk");
  const expectPlaces = async () => {
    expect(await entries("Trust")).toEqual(["wary (Agent, exchange 2)"]);
    expect(await entries("Notes")).toEqual(["dusk (You, exchange 2)"]);
    expect(await historyShown(ana, "trust")).toEqual([expect.stringMatching(/exchange 2$/)]);
  };
  await expectPlaces();

  const [file] = (await ana.runs("/scene export format:troupe")).message.files;
  await ana.presses((await ana.runs("/scene end")).message, "End the scene");
  await ana.runs("/scene import", { file });
  await expectPlaces();
});

test("a carried clear is dropped if there is nothing to clear, and else says what it cleared", async () => {
  const { ana, records, inspected } = await openStateTable({ fragments: [value("trust")] });
  async function clearsThenRegenerates() {
    records({ trust: "wary" });
    await ana.says("Well?");
    await ana.runs("/state clear fragment:trust");
    await ana.runs("/reply regenerate");
  }
  await clearsThenRegenerates();
  expect(await inspected()).toMatch(/Your correction \(clear\).*`dropped`/);
  expect(await inspected()).not.toContain("cleared of");
  expect(await historyShown(ana, "trust")).toEqual([]);

  await ana.runs("/state set fragment:trust text:warm");
  await clearsThenRegenerates();
  expect(await inspected()).toContain("cleared of “warm”");
});

test("a correction that a Retry left with nothing to apply to is not listed as made", async () => {
  const table = await openStateTable({ cast: ["Mirel", "Tobin"], fragments: [value("trust")] });
  const { ana, model, plans, records, retries, inspected } = table;
  plans("Mirel", "Tobin");
  model.writes("Hm.").fails({ status: 400 });
  records({ trust: "wary" });
  await ana.says("Well?");
  await ana.runs("/state clear fragment:trust");
  await retries();
  expect(await inspected()).toContain("`dropped`");
  expect(await inspected()).not.toContain("cleared of");
  expect(await historyShown(ana, "trust")).toEqual([]);
});
