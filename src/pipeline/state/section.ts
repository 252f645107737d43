import { oneLine } from "../../lib/text.ts";
import { defuse } from "../../models/defuse.ts";
import type { Direction } from "../../story/exchange.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import type { StateSlot } from "../../story/state/slots.ts";
import { type State, stateEntriesOf, stateValueOf } from "../../story/state/state.ts";
import { valueInPrompts } from "../../story/state/values.ts";
import { fragmentHeading } from "../prompt/expand.ts";
import { section } from "../prompt/text.ts";
import type { Snapshot } from "../snapshot.ts";
import { slotsIn } from "./request.ts";

/** The saved state that one reader is given. `shifts` are values changed for this very reply. */
export function stateSection(
  snapshot: Snapshot,
  state: State,
  reader: "director" | "writer",
  shifts: Direction["shifts"] = [],
): string {
  const slotLines = (heading: string, slot: StateSlot) => {
    const { id, mode, player } = slot;
    const label = player ? `${heading} (${defuse(player)})` : heading;
    const entries = stateEntriesOf(state, id).map(({ text }) => `- ${defuse(oneLine(text))}`);
    if (entries.length === 0) return [];
    if (mode === "entries") return [`${label}:`, ...entries];
    const value = stateValueOf(state, id);
    const from = shifts.find((shift) => shift.fragment === id && shift.to === value)?.from;
    const shown = valueInPrompts(state, slot);
    return [`${label}: ${defuse(oneLine(from ? `${from} -> ${shown}` : shown))}`];
  };
  const lines = ofType(snapshot.fragments, "state")
    .filter(({ enabled, inject }) => enabled && (inject === reader || inject === "both"))
    .flatMap((fragment) => {
      const heading = fragmentHeading(fragment, snapshot);
      return slotsIn({ ...snapshot, state }, fragment).flatMap((slot) => slotLines(heading, slot));
    });
  return section("Current state", lines.join("\n"));
}
