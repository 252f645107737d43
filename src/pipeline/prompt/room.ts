import type { Capacity } from "../../models/model.ts";
import { estimateTokens } from "../../models/tokens.ts";
import { characterNoteOf } from "../../story/card.ts";
import type { CastMember } from "../../story/cast.ts";
import type { Snapshot } from "../snapshot.ts";
import { historyRoom, type Prefix } from "./build.ts";
import { currentMacros } from "./expand.ts";
import { sheetOf, sheetsAreShared } from "./sheets.ts";

/** The tokens of a speaker's sheet in the last message. A shared one is in the system text instead. */
export const sheetTokens = (snapshot: Snapshot, member: CastMember): number =>
  sheetsAreShared(snapshot) ? 0 : estimateTokens(sheetOf(member, currentMacros(snapshot)));

/** The tokens of a card's own instructions in the last message. */
export function cardNoteTokens({ cast }: Snapshot, { card }: CastMember): number {
  const systemPrompt = cast.length > 1 ? card.systemPrompt : "";
  return estimateTokens([systemPrompt, characterNoteOf(card), card.postHistory].join("\n"));
}

/** The tokens left for lore, state and history, in the call of the speaker whose sheet is longest. */
export function roomAfterSheets(snapshot: Snapshot, prefix: Prefix, capacity: Capacity): number {
  const sheet = Math.max(0, ...snapshot.cast.map((member) => sheetTokens(snapshot, member)));
  return historyRoom(prefix, { asked: "writer", sections: { sheet } }, capacity);
}
