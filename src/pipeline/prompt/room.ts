import type { Capacity } from "../../models/model.ts";
import { estimateTokens } from "../../models/tokens.ts";
import type { Snapshot } from "../snapshot.ts";
import { historyRoom, type Prefix } from "./build.ts";
import { currentMacros } from "./expand.ts";
import { sheetOf, sheetsAreShared } from "./sheets.ts";

/** The tokens left for lore, state and history, in the call of the speaker whose sheet is longest. */
export function roomAfterSheets(snapshot: Snapshot, prefix: Prefix, capacity: Capacity): number {
  const macros = currentMacros(snapshot);
  const own = sheetsAreShared(snapshot) ? [] : snapshot.cast;
  const sheet = Math.max(0, ...own.map((member) => estimateTokens(sheetOf(member, macros))));
  return historyRoom(prefix, { asked: "writer", sections: { sheet } }, capacity);
}
