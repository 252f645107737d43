import { readdir, readFile, stat, truncate, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { backUp, restore } from "../../src/storage/backup.ts";
import { claimDatabase, openDatabase } from "../../src/storage/database.ts";
import { STORAGE_FORMAT } from "../../src/storage/migrations.ts";
import { contentsOf, ENGINES, newFile, sqlOn } from "../support/postgres.ts";

const quietly = () => {};
const restoring = (url, file, replace = false) =>
  restore(url, file, { replace, progress: quietly });

async function filled(url, count) {
  const database = await openDatabase(url);
  await Promise.all(
    Array.from({ length: count }, (_, n) => database.set(`k/${n}`, `é\0\ud800${n}`)),
  );
  await database.disconnect();
  return url;
}

async function backupOf(count) {
  const file = await newFile("backup.db");
  await backUp(await filled(`sqlite://${await newFile()}`, count), file, quietly);
  return file;
}

for (const { engine, skip, newDatabase } of ENGINES) {
  describe.skipIf(skip)(`on ${engine}`, () => {
    test("a backup is private and whole, and restores to the same records", async () => {
      const [from, to] = [await filled(await newDatabase(), 200), await newDatabase()];
      const file = await newFile("backup.db");
      const shares = [];
      expect(await backUp(from, file, quietly)).toBe(200);
      await restore(to, file, { replace: false, progress: (share) => shares.push(share) });

      expect(await contentsOf(to)).toEqual(await contentsOf(from));
      expect(shares).toEqual([0, 0.5, 0.99, 1]);
      expect((await stat(file)).mode & 0o777).toBe(0o600);
      expect(await readdir(dirname(file))).toEqual(["backup.db"]);
      expect(await sqlOn(`sqlite://${file}`, "PRAGMA user_version")).toEqual([
        { user_version: STORAGE_FORMAT },
      ]);
    });

    test("a backup beside a writing bot holds one moment", async () => {
      const url = await filled(await newDatabase(), 500);
      const database = await openDatabase(url);
      const claim = await claimDatabase(url, { ids: [0], count: 1 });
      onTestFinished(() => Promise.all([database.disconnect(), claim.release()]));
      // The first and the last key in order, so that a copy by pages would see them far apart.
      const write = (n) => database.set("a", n).then(() => database.set("z", n));
      await write(0);
      let copying = true;
      const writing = (async () => {
        for (let n = 1; copying; n++) await write(n);
      })();
      const file = await newFile();
      await backUp(url, file, quietly).finally(() => {
        copying = false;
      });
      await writing;

      const copy = await contentsOf(`sqlite://${file}`);
      const [a, z] = ["keyv:a", "keyv:z"].map((key) => JSON.parse(copy[key]).value);
      expect([0, 1]).toContain(a - z);
    });

    test("a backup overwrites nothing, and is not made of nothing", async () => {
      const [url, file] = [await newDatabase(), await newFile()];
      await expect(backUp(url, file, quietly)).rejects.toThrow("There is no Troupe database");
      expect(await readdir(dirname(file))).toEqual([]);
      await writeFile(file, "mine");
      await expect(backUp(await filled(url, 1), file, quietly)).rejects.toThrow("already exists");
      expect(await readFile(file, "utf8")).toBe("mine");
    });

    test("restoring waits for the bot to stop, and for leave to replace", async () => {
      const [url, file] = [await filled(await newDatabase(), 3), await backupOf(2)];
      const claim = await claimDatabase(url, { ids: [0], count: 1 });
      await expect(restoring(url, file, true)).rejects.toThrow("Another Troupe is already using");
      await claim.release();
      await expect(restoring(url, file)).rejects.toThrow("add --replace");
      expect(Object.keys(await contentsOf(url))).toHaveLength(3);
      await restoring(url, file, true);
      expect(await contentsOf(url)).toEqual(await contentsOf(`sqlite://${file}`));
    });

    test("a restore that fails midway, or from a damaged file, changes nothing", async () => {
      const [url, file] = [await filled(await newDatabase(), 3), await backupOf(200)];
      const before = await contentsOf(url);
      const progress = (share) => {
        if (share > 0) throw new Error("power cut");
      };
      await expect(restore(url, file, { replace: true, progress })).rejects.toThrow("power cut");
      await truncate(file, 9000);
      await expect(restoring(url, file, true)).rejects.toThrow("is damaged");
      await truncate(file, 0);
      await expect(restoring(url, file, true)).rejects.toThrow("not a Troupe backup");
      expect(await contentsOf(url)).toEqual(before);
    });
  });
}

test("a newer file is refused as a database and as a backup, and not a byte changes", async () => {
  const [file, elsewhere] = [await newFile(), await newFile()];
  const url = `sqlite://${file}`;
  await writeFile(file, "");
  await sqlOn(url, `PRAGMA user_version=${STORAGE_FORMAT + 1}`);
  const before = await readFile(file);

  await expect(openDatabase(url)).rejects.toThrow("newer Troupe");
  await expect(backUp(url, elsewhere, quietly)).rejects.toThrow("newer Troupe");
  await expect(restoring(url, await backupOf(1), true)).rejects.toThrow("newer Troupe");
  await expect(restoring(`sqlite://${elsewhere}`, file)).rejects.toThrow("newer Troupe");
  expect(await readFile(file)).toEqual(before);
  expect(await readdir(dirname(file))).toEqual(["troupe.db"]);
  expect(await readdir(dirname(elsewhere))).toEqual([]);
});
