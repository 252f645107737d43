import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openDatabase } from "../../src/storage/database.ts";
import { STORAGE_FORMAT } from "../../src/storage/migrations.ts";
import { UnreadableRecord } from "../../src/storage/records.ts";
import { createStore } from "../../src/storage/store.ts";
import { rootMessage } from "../../src/story/message.ts";
import { newScene } from "../../src/story/scene.ts";
import { ENGINES } from "../support/postgres.ts";

async function newFolder() {
  const folder = await mkdtemp(join(tmpdir(), "troupe-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  return folder;
}

async function openScene(url) {
  const database = await openDatabase(url ?? `sqlite://${await newFolder()}/new/troupe.db`);
  onTestFinished(() => database.disconnect());
  const store = createStore(database);
  const place = { serverId: "g", channelId: "c", ownerId: "o" };
  await store.addScene(
    newScene({ id: "s", ...place, title: "T", premise: "", startedAt: 0, cast: [] }),
    (scene, { tree }) => tree.put(rootMessage(0)).then(() => scene),
  );
  const add = (parent) =>
    store.changeScene("s", (scene, { tree }) =>
      tree.add(scene, parent ?? scene.head, { kind: "round", lines: [] }, 0),
    );
  return { database, store, add };
}

const ids = (messages) => messages.map(({ id }) => id);

test("the database runs in WAL mode", async () => {
  const { database } = await openScene();
  expect(await database.store.query("PRAGMA journal_mode")).toEqual([{ journal_mode: "wal" }]);
});

test("a failed read or write throws, and never passes for a missing record", async () => {
  const { database, store } = await openScene();
  await database.store.query("DROP TABLE keyv");

  await expect(store.channels.get("c")).rejects.toThrow("no such table");
  await expect(store.changeScene("s", (scene) => ({ ...scene, title: "U" }))).rejects.toThrow();
  expect((await store.scenes.require("s")).title).toBe("T");
});

test("a file that is no database is refused with the remedy", async () => {
  const path = join(await newFolder(), "notes.txt");
  await writeFile(path, "These are somebody's notes, and not a database at all.".repeat(9));
  await expect(openDatabase(`sqlite://${path}`)).rejects.toThrow(/SQLITE_NOTADB.*DATABASE_URL/);
});

for (const { engine, skip, newDatabase } of ENGINES) {
  describe.skipIf(skip)(`on ${engine}`, () => {
    test("a change is saved in one statement, or leaves no trace", async () => {
      const { database, store, add } = await openScene(await newDatabase());
      const statements = vi.spyOn(database.store, "setMany");
      statements.mockRejectedValueOnce(new Error("The disk is full"));
      await expect(add()).rejects.toThrow("The disk is full");
      expect(await store.tree("s").find(1)).toBeUndefined();
      expect((await store.tree("s").get(0)).children).toEqual([]);

      await add();
      expect(statements).toHaveBeenCalledTimes(2);
      const afterRestart = createStore(database);
      expect((await afterRestart.scenes.require("s")).head).toBe(1);
      expect(ids(await afterRestart.tree("s").branchBackTo(1, () => false))).toEqual([0, 1]);
    });

    test("a change is seen by nobody else until it is saved, and is then announced once", async () => {
      const { store } = await openScene(await newDatabase());
      const heard = [];
      store.events.on("sceneChanged", (scene, before) => heard.push([before.head, scene.head]));

      await store.changeScene("s", async (before, { tree }) => {
        const scene = await tree.add(before, 0, { kind: "round", lines: [] }, 0);
        expect(await tree.find(1)).toMatchObject({ kind: "round" });
        expect(await store.tree("s").find(1)).toBeUndefined();
        expect(heard).toEqual([]);
        return scene;
      });
      expect(heard).toEqual([[0, 1]]);

      await store.changeScene("s", (scene) => scene);
      await expect(store.changeScene("s", () => Promise.reject(new Error("no")))).rejects.toThrow();
      expect(heard).toHaveLength(1);

      await store.changeScene("s", (scene, tx) => tx.whispers.set("s", []).then(() => scene));
      expect(heard.at(-1)).toEqual([1, 1]);
    });

    test("writes that come together share statements, and the last one to a key stands", async () => {
      const { database, store } = await openScene(await newDatabase());
      const statements = vi.spyOn(database.store, "setMany");
      await Promise.all(
        Array.from({ length: 1200 }, (_, i) =>
          store.channels.set(i % 2 ? "busy" : `c${i}`, `${i}`),
        ),
      );
      expect(statements).toHaveBeenCalledTimes(2);
      const { channels } = createStore(database);
      expect([await channels.get("busy"), await channels.get("c1198")]).toEqual(["1199", "1198"]);
    });

    test("a deletion does not overtake a write that came before it", async () => {
      const { database, store } = await openScene(await newDatabase());
      await Promise.all([store.channels.set("c", "s"), store.channels.delete("c")]);
      expect(await createStore(database).channels.get("c")).toBeUndefined();
    });

    test("a change to many messages reads its own writes, and saves them all", async () => {
      const { database, store } = await openScene(await newDatabase());
      await store.changeScene("s", async (scene, { tree }) => {
        for (let n = 0; n < 450; n++)
          scene = await tree.add(scene, scene.head, { kind: "round", lines: [] }, 0);
        return scene;
      });
      const branch = await createStore(database)
        .tree("s")
        .branchBackTo(450, () => false);
      expect(branch.slice(0, -1).every(({ id, next }) => next === id + 1)).toBe(true);
      expect(branch).toHaveLength(451);
    });

    test.each([
      ["damaged", { format: 1, data: { id: "s" } }],
      ["from a later format", { format: STORAGE_FORMAT + 1, data: {} }],
    ])("a record that is %s is not overwritten", async (_, stored) => {
      const { database } = await openScene(await newDatabase());
      await database.set("scene/s", stored);

      const changing = createStore(database).changeScene("s", (scene) => ({ ...scene }));
      await expect(changing).rejects.toThrow(UnreadableRecord);
      expect(await database.get("scene/s")).toEqual(stored);
    });

    test("changes made at once are all kept", async () => {
      const { add, store } = await openScene(await newDatabase());
      await Promise.all(Array.from({ length: 20 }, () => add()));
      const { head } = await store.scenes.require("s");
      expect(await store.tree("s").branchBackTo(head, () => false)).toHaveLength(21);
    });

    test("a change that dies before its commit leaves the story whole", async () => {
      const { add, store, database } = await openScene(await newDatabase());
      await add();
      const dying = store.changeScene("s", async (scene, { tree }) => {
        await tree.add(scene, 0, { kind: "silence", exchange: 1 }, 0);
        throw new Error("power cut");
      });
      await expect(dying).rejects.toThrow("power cut");

      const { head } = await add();
      const branch = await createStore(database)
        .tree("s")
        .branchBackTo(head, () => false);
      expect(branch.map(({ kind }) => kind)).toEqual(["root", "round", "round"]);
    });

    test("two branches are compared from where they part", async () => {
      const { add, store } = await openScene(await newDatabase());
      for (const parent of [0, 1, 1, 2, 3]) await add(parent);
      const { fork, leaving, entering } = await store.tree("s").between(4, 5);
      expect([fork, ids(leaving), ids(entering)]).toEqual([1, [2, 4], [3, 5]]);
    });
  });
}

test("reading the end of a long story reads only the end", async () => {
  const { add, database } = await openScene();
  for (let n = 0; n < 250; n++) await add();
  const reads = vi.spyOn(database.store, "query");

  const tail = await createStore(database)
    .tree("s")
    .branchBackTo(250, ({ id }) => id === 201);

  expect(tail).toHaveLength(50);
  expect(reads).toHaveBeenCalledOnce();
  expect(JSON.parse(reads.mock.calls[0][1])).toHaveLength(100);
});
