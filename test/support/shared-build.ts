import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { inject } from "vitest";
import { buildIn } from "./build.ts";

/** The folder of the built package. Whichever worker asks first builds it for the whole run. */
export async function sharedBuild() {
  const folder = inject("buildFolder");
  const [done, failed] = [join(folder, "done"), join(folder, "failed")];
  const first = await mkdir(folder).then(
    () => true,
    (error) => (error.code === "EEXIST" ? false : Promise.reject(error)),
  );
  if (first) {
    await buildIn(folder).catch(async (error) => {
      await writeFile(failed, "");
      throw error;
    });
    await writeFile(done, "");
  }
  while (!existsSync(done)) {
    if (existsSync(failed)) throw new Error("The build failed for another test file.");
    await delay(50);
  }
  return folder;
}
