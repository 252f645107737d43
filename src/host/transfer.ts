import { databaseLocation } from "../storage/address.ts";
import { backUp, type Progress, restore } from "../storage/backup.ts";
import type { TransferArguments } from "./arguments.ts";
import { loadEnvironment } from "./env-file.ts";
import { readVariable } from "./variables/index.ts";

/** Prints progress as a line for each tenth, which suits both logs and terminals. */
function inTenths(doing: string): Progress {
  let shown = -1;
  return (share) => {
    const tenth = Math.floor(share * 10);
    if (tenth > shown) console.log(`${doing}: ${tenth * 10}%`);
    shown = Math.max(shown, tenth);
  };
}

/** `troupe backup` and `troupe restore`. They need no variable but DATABASE_URL. */
export async function transfer({ command, file, replace }: TransferArguments): Promise<void> {
  const env = await loadEnvironment(".env", process.env);
  const url = readVariable("DATABASE_URL", env.DATABASE_URL);
  if (command === "backup") {
    const records = await backUp(url, file, inTenths("Backing up"));
    console.log(`Saved ${records} records from ${databaseLocation(url)} in ${file}.`);
  } else {
    const records = await restore(url, file, { replace, progress: inTenths("Restoring") });
    console.log(`Restored ${records} records to ${databaseLocation(url)}.`);
  }
}
