import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { writeSceneFile } from "../../src/formats/scene-file/write.ts";
import { readScene } from "../../src/formats/scene-file.ts";
import { castOf } from "../../src/scenes/cast.ts";
import { sceneAsFile } from "../../src/scenes/transfer/export.ts";
import { importScene } from "../../src/scenes/transfer/import.ts";
import { newId } from "../../src/servers/library/servers.ts";
import { openDatabase } from "../../src/storage/database.ts";
import { createStore } from "../../src/storage/store.ts";
import { witnessesOfStretch } from "../../src/story/chapters/stretches.ts";
import { ROOT, rootMessage } from "../../src/story/message.ts";
import { newScene } from "../../src/story/scene.ts";
import { jsonl, rowsIn } from "../support/chats.ts";

const actor = { id: "1", name: "Ana", manager: true, managesChannel: true, gm: false };
const NAMES = ["Brask", "Mirel", "Odile"];

const step = fc.record({
  isSilence: fc.constantFrom(false, false, false, true),
  /** How far back it branches off, and how far back a chapter that ends with it starts. */
  back: fc.constantFrom(0, 0, 0, 0, 0, 1, 3),
  covers: fc.constantFrom(0, 0, 1, 2, 4, 9),
  out: fc.oneof({ arbitrary: fc.constant(undefined), weight: 2 }, fc.subarray(NAMES)),
});

/** A scene of NPCs whose ids are their names. */
function played(store, steps) {
  const role = (name) => ({ characterId: name, muted: false, sheet: "" });
  const cast = NAMES.map((name) => ({ ...role(name), npc: { name, description: "" } }));
  const place = { id: newId(), serverId: newId(), channelId: "1", ownerId: "9", startedAt: 1 };
  const blank = newScene({ ...place, title: "Tea", premise: "", cast });
  const settings = { ...blank.settings, knowledge: "witnessed" };
  return store.addScene({ ...blank, settings }, async (scene, { tree }) => {
    await tree.put(rootMessage(1));
    for (const { isSilence, back, covers, out } of steps) {
      const [parent] = await tree.branchBackTo(scene.head, (_, count) => count > back);
      const lines = [{ postId: "7", authorId: "8", name: "Ben", text: "Hm.", at: 1 }];
      const content = isSilence ? { kind: "silence", exchange: 1 } : { kind: "round", lines };
      const moved = out && { out: out.length > 0 ? out : undefined };
      scene = await tree.add(scene, parent.id, { ...content, ...moved }, 1);
      const covered = await tree.branchBackTo(scene.head, (_, count) => count >= covers);
      if (covers === 0 || covered.every(({ kind }) => kind !== "round")) continue;
      const chapter = { after: covered[0].parent ?? ROOT, text: "So." };
      await tree.putChapter(scene, scene.head, { ...chapter, ...witnessesOfStretch(covered) });
    }
    return scene;
  });
}

/** Who witnessed each message and chapter, and who is out, by name. */
async function presenceIn(store, scene) {
  const cast = await castOf(store, scene);
  const named = (ids) => ids?.map((id) => cast.find((it) => it.id === id).name).sort();
  const all = [{ out: named(scene.out) }];
  for await (const { witnesses, out, chapter } of store.tree(scene.id).everything(scene)) {
    all.push({ witnesses: named(witnesses), out: named(out), knownTo: named(chapter?.witnesses) });
  }
  return all;
}

test("an import has the witnesses that play gave, even if its chapters claim everyone", async () => {
  const database = await openDatabase("sqlite://:memory:");
  onTestFinished(() => database.disconnect());
  const store = createStore(database);
  const sizes = new Set();
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 40, size: "max" }), async (steps) => {
      const original = await played(store, steps);
      const expected = await presenceIn(store, original);
      for (const { knownTo } of expected) sizes.add(knownTo?.length);
      const rows = rowsIn([...writeSceneFile(await sceneAsFile(store, original))].join("\n"));
      const claiming = rows.map((it) =>
        it.chapter ? { ...it, chapter: { ...it.chapter, witnesses: NAMES } } : it,
      );
      for (const written of [rows, claiming]) {
        const { file } = await readScene(jsonl(...written), { now: 1 });
        const services = { store, closing: new AbortController().signal };
        const place = { serverId: newId(), channelId: "2", actor };
        const { scene } = await importScene(services, file, place);
        expect(await presenceIn(store, scene)).toEqual(expected);
      }
    }),
    { seed: 7, numRuns: 30 },
  );
  expect([...sizes].sort()).toEqual([0, 1, 2, 3, undefined]);
});
