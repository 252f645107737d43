import { expect, test } from "vitest";
import { MINUTE, openPlayByPost, watchPings } from "../../support/pings.ts";
import { erases, erasesServer, jsonIn, rowsOf } from "../../support/privacy.ts";

async function openPinged() {
  const table = await openPlayByPost();
  await table.pingsAfter(MINUTE, table.ben);
  return table;
}

const holds = async (table, { id }) => JSON.stringify(await rowsOf(table)).includes(id);

const ERASURES = {
  "the member": ({ ben }) => erases(ben),
  "the scene": async ({ ana }) =>
    ana.presses((await ana.runs("/scene delete")).message, "Delete for good"),
  "the server": ({ ana }) => erasesServer(ana),
};

test.each(Object.keys(ERASURES))("erasing %s takes the choice and the ping", async (what) => {
  const table = await openPinged();
  const sceneId = await table.sceneId();
  const inScene = async () => (await table.record(`scene/${sceneId}`)) ?? "";
  expect(await inScene()).toContain(table.ben.id);
  await ERASURES[what](table);
  expect(await inScene()).not.toContain(table.ben.id);
  expect(table.shownPings()).toEqual([]);
  await table.staysQuiet();
});

test("the choice alone is exported to its member, and erased", async () => {
  const table = await openPlayByPost({ notify: [] });
  const dee = table.join("Dee");
  await dee.runs("/notify");
  const exported = await dee.presses((await dee.runs("/privacy")).message, "Export my data");
  expect(jsonIn(exported).scenes).toMatchObject([{ notify: true, lines: [] }]);
  expect(await holds(table, dee)).toBe(true);
  await erases(dee);
  expect(await holds(table, dee)).toBe(false);
});

test("a checkpoint pings nobody and leaves the scene's ping alone", async () => {
  const table = await openPinged();
  const { ana, guild, settled, staysQuiet, shownPings } = table;
  await ana.runs("/scene checkpoint title:Saved");
  const other = guild.addChannel("elsewhere");
  await ana.run(other, "/scene open scene:Saved");
  await settled();
  expect(other.messages.filter(({ viaWebhook }) => viaWebhook)).not.toEqual([]);
  await staysQuiet();
  expect(shownPings()).toHaveLength(1);
});

test("a scene that is opened again keeps its players' choices", async () => {
  const table = await openPinged();
  const { ana, ben, guild, settled } = table;
  await ana.presses((await ana.runs("/scene end")).message, "End the scene");
  const channel = guild.addChannel("elsewhere");
  await ana.run(channel, "/scene open scene:Mirel");
  await settled();
  const there = watchPings({ ...table, channel });
  await there.pingsAfter(MINUTE, ben);
  expect(there.shownPings()).toHaveLength(1);
});
