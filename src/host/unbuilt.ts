import { join } from "node:path";
import { Refusal } from "../lib/refusal.ts";

/** npm skips install scripts unless told otherwise, and sqlite3 needs its own to be usable. */
export function refuseIfUnbuilt(error: unknown): void {
  if (!(error instanceof Error && error.message.startsWith("Could not locate the bindings file"))) {
    return;
  }
  const home = join(import.meta.dirname, "..", "..");
  throw new Refusal(
    [
      `The Troupe in ${home} was installed without sqlite3's install script, so SQLite cannot load.`,
      "After a global install, run `npm rebuild -g sqlite3 --allow-scripts=sqlite3`.",
      'Otherwise add "allowScripts": {"sqlite3": true} to your package.json and run `npm rebuild sqlite3`.',
    ].join("\n"),
    { cause: error },
  );
}
