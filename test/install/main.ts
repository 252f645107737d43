// Installs Troupe outside the checkout, in both documented ways, and plays a scene with each.
// It needs the npm registry. The git install is of the last commit.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { playScene } from "./play.ts";

const root = join(import.meta.dirname, "..", "..");
const scratch = mkdtempSync(join(tmpdir(), "troupe-install-"));

const NEEDED = /^(dist\/.+\.js|package\.json|README\.md|LICENSE|\.env\.example)$/;

function npm(cwd, ...args) {
  console.log(`npm ${args.join(" ")}`);
  return execFileSync("npm", args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

function folder(name) {
  const path = join(scratch, name);
  mkdirSync(path);
  return path;
}

async function fromTarball() {
  const tarball = join(
    scratch,
    npm(root, "pack", "--silent", "--pack-destination", scratch).trim(),
  );
  const paths = execFileSync("tar", ["tf", tarball], { encoding: "utf8" }).trim().split("\n");
  const needless = paths.filter((path) => !NEEDED.test(path.replace("package/", "")));
  assert.deepEqual(needless, []);

  const prefix = folder("global");
  const troupe = join(prefix, "bin", "troupe");
  // Skipping scripts, as npm 12 does unasked, must lead to a remedy that works.
  npm(scratch, "install", "-g", "--prefix", prefix, "--ignore-scripts", tarball);
  await assert.rejects(playScene(troupe, folder("unbuilt")), /npm rebuild -g sqlite3/);
  npm(scratch, "rebuild", "-g", "--prefix", prefix, "sqlite3", "--allow-scripts=sqlite3");
  await playScene(troupe, folder("home"));
}

async function fromGit() {
  const home = folder("project");
  const manifest = { overrides: { sqlite3: "6.0.1" }, allowScripts: { sqlite3: true } };
  writeFileSync(join(home, "package.json"), JSON.stringify(manifest));
  npm(home, "install", "--allow-git=root", `git+${pathToFileURL(root)}`);
  assert.match(npm(home, "ls", "sqlite3"), /sqlite3@6\.0\.1/);
  await playScene(join(home, "node_modules", ".bin", "troupe"), home);
}

try {
  await fromTarball();
  console.log("Installed from the tarball, troupe played a scene.");
  await fromGit();
  console.log("Installed from git, troupe played a scene.");
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
