import { execFile } from "node:child_process";
import { cp, realpath, symlink } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

const root = join(import.meta.dirname, "..", "..");

/** Node's flags for a process that ends before optimising its code would pay. */
export const SHORT_LIVED = ["--no-opt", "--no-wasm-tier-up", "--no-wasm-dynamic-tiering"];

/** Runs `npm run build` on a copy of the package, so that no other build gets in its way. */
export async function buildIn(folder) {
  for (const name of ["package.json", "tsconfig.json", "src"]) {
    await cp(join(root, name), join(folder, name), { recursive: true });
  }
  await symlink(await realpath(join(root, "node_modules")), join(folder, "node_modules"));
  await promisify(execFile)("npm", ["run", "build"], { cwd: folder }).catch((cause) => {
    throw new Error(`The build failed:\n${cause.stdout}${cause.stderr}`, { cause });
  });
}
