import { mkdtemp, rm, statfs } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const IN_MEMORY = "/dev/shm";

const remove = (folder) => rm(folder, { recursive: true, force: true });

/** Containers often have only 64 MB there. */
const hasRoom = (folder) =>
  statfs(folder).then(
    ({ bavail, bsize }) => bavail * bsize > 2 ** 30,
    () => false,
  );

/** Gives the run a temporary folder of its own, in memory where it can: SQLite syncs each write. */
export default async function setUp(project) {
  const parent = (await hasRoom(IN_MEMORY)) ? IN_MEMORY : tmpdir();
  const folder = await mkdtemp(join(parent, "troupe-tests-"));
  process.env.TMPDIR = folder;
  const buildFolder = join(folder, "build");
  project.provide("buildFolder", buildFolder);
  project.onTestsRerun(() => remove(buildFolder));
  return () => remove(folder);
}
