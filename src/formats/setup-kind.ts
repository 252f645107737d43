import { Refusal } from "../lib/refusal.ts";
import { fieldsOf } from "./fields.ts";

/** The `kind` by which a set-up's file is known. */
export const SETUP_KIND = "troupe-setup";

/** For the readers of every other kind of file. */
export function refuseSetup(json: unknown): void {
  if (fieldsOf(json).kind !== SETUP_KIND) return;
  throw new Refusal("That file is a whole set-up. Use `/setup import` for it.");
}
