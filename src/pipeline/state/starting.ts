import { clip } from "../../lib/text.ts";
import { STATE_TEXT_LIMIT, startingTexts } from "../../story/fragments/types/state.ts";
import { parseNumber } from "../../story/numbers.ts";
import { playerOf, type StateSlot } from "../../story/state/slots.ts";
import { partitionChanges, type StateChange, startingEntryId } from "../../story/state/state.ts";
import { expandAuthored, type MacroContext } from "../prompt/expand.ts";

/** In a player's own state, `{{user}}` is that player, and rolls and picks are their own. */
function macrosFor({ id }: StateSlot, macros: MacroContext): MacroContext {
  const player = playerOf(id);
  if (player === undefined) return macros;
  const scene = { ...macros.scene, seed: `${macros.scene.seed}/${player}` };
  return { ...macros, scene, user: player };
}

/** The changes that give slots their starting values. They come out the same however often asked. */
export function startingChanges(slots: readonly StateSlot[], macros: MacroContext): StateChange[] {
  const changes = slots.flatMap((slot) =>
    startingTexts(slot).map((written, place): StateChange => {
      const text =
        slot.mode === "number"
          ? String(parseNumber(written))
          : expandAuthored(written, macrosFor(slot, macros), slot.owner);
      return {
        fragment: slot.id,
        label: slot.label,
        op: slot.mode === "entries" ? "add" : "set",
        entry: startingEntryId(place),
        text: [...text].length > STATE_TEXT_LIMIT ? clip(text, STATE_TEXT_LIMIT) : text,
        when: "opening",
        exchange: 0,
      };
    }),
  );
  // Macros can leave an entry empty, or make it repeat another.
  return partitionChanges([], changes).kept;
}
