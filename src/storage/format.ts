import { Refusal } from "../lib/refusal.ts";
import { MIGRATIONS } from "./migrations.ts";

/** The version of the stored format that this build writes. It reads every earlier one too. */
export const STORAGE_FORMAT = MIGRATIONS.length + 1;

/** Returns `format`, but refuses a database from a newer Troupe. Call it before any write. */
export function refuseNewer(format: number, place: string): number {
  if (format <= STORAGE_FORMAT) return format;
  throw new Refusal(
    `The data at ${place} comes from a newer Troupe (format ${format}, where this one reads ${STORAGE_FORMAT}): update Troupe. Nothing was changed.`,
  );
}
