import { Refusal } from "../lib/refusal.ts";
import { STEPS } from "./migrations.ts";

/** The version of the stored format that this build writes. It reads every earlier one too. */
export const FORMAT = STEPS.length + 1;

/** Call it before any write, so that what is refused stays untouched. */
export function refuseNewer(format: number, place: string): void {
  if (format <= FORMAT) return;
  throw new Refusal(
    `The data at ${place} comes from a newer Troupe (format ${format}, where this one reads ${FORMAT}): update Troupe. Nothing was changed.`,
  );
}
