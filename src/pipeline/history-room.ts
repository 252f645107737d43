import type { Capacity } from "../models/model.ts";
import { estimateTokens } from "../models/tokens.ts";
import { ofType } from "../story/fragments/in-scene.ts";
import { roomForEditing } from "./editor/edit.ts";
import { roomForLore } from "./lore.ts";
import { prefixOf } from "./prefix.ts";
import { historyRoom } from "./prompt/build.ts";
import { type CallSectionName, SPARE_TOKENS } from "./prompt/layout.ts";
import { roomForPins } from "./prompt/pins.ts";
import { cardNoteTokens, sheetTokens } from "./prompt/room.ts";
import type { Snapshot } from "./snapshot.ts";
import { roomForState, stateTexts } from "./state/room.ts";

/** Sections that are short, or not known ahead. The margin stands in for them. */
type InMargin =
  | ("decisions" | "whispers" | "moods" | "directorFields" | "ownerNote" | "cue" | "retake")
  | (
      | "initiative"
      | "language"
      | "styleReminder"
      | "earlierTry"
      | "editRequest"
      | "limits"
      | "alreadyDecided"
      | "task"
    );

/** Sections from the speaker's card, which are counted together under `sheet`. */
type InSheet = "cardStyle" | "characterNote" | "postHistory" | "rankInNotes";

/** The tokens that history may take in the largest call of an exchange. */
export function roomForHistory(snapshot: Snapshot, capacity: Capacity): number {
  const { context } = capacity;
  const { cast, fragments, players } = snapshot;
  const size = (texts: readonly string[]) => estimateTokens(texts.join());
  const cards = cast.map((it) => sheetTokens(snapshot, it) + cardNoteTokens(snapshot, it));
  const on = fragments.filter(({ enabled }) => enabled);
  // The Writer reads a card and the Agent reads descriptions, never both in one call.
  const sheet = Math.max(...cards, size(on.map(({ description }) => description)));
  const read = ofType(on, "state").filter((it) => it.inject !== "off" || it.update !== "manual");
  const prefix = prefixOf(snapshot);
  const lore = roomForLore(snapshot, capacity);
  const stateCap = roomForState(snapshot, prefix, capacity, lore);
  const sections: Record<Exclude<CallSectionName, InMargin | InSheet>, number> = {
    authorsNote: estimateTokens(snapshot.scene.settings.note),
    players: size(players.map(({ description }) => description)),
    lore,
    state: Math.min(size(stateTexts(snapshot, read)), stateCap),
    sheet,
    pins: roomForPins(snapshot),
    touchedPins: 0,
    recall: 0,
    edits: roomForEditing(snapshot, context),
    margin: SPARE_TOKENS.nextExchange(context),
  };
  return historyRoom(prefix, { asked: "writer", sections }, capacity);
}
