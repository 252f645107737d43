import { oneLine } from "../../lib/text.ts";
import { inert } from "../../models/inert.ts";
import type { Direction } from "../../story/exchange.ts";
import { headingOf } from "../../story/fragments/fragment.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import type { StateSlot } from "../../story/state/slots.ts";
import { type State, stateEntriesOf, stateValueOf } from "../../story/state/state.ts";
import { expandFor } from "../prompt/expand.ts";
import { section } from "../prompt/text.ts";
import type { Snapshot } from "../snapshot.ts";
import { slotsIn } from "./request.ts";

function slotLines(
  heading: string,
  { id, mode }: StateSlot,
  state: State,
  shifts: Direction["shifts"],
): string[] {
  const entries = stateEntriesOf(state, id);
  if (entries.length === 0) return [];
  if (mode === "entries") {
    return [`${heading}:`, ...entries.map(({ text }) => `- ${inert(oneLine(text))}`)];
  }
  const value = stateValueOf(state, id);
  const from = shifts.find((shift) => shift.fragment === id && shift.to === value)?.from;
  return [`${heading}: ${inert(oneLine(from ? `${from} -> ${value}` : value))}`];
}

/** The saved state that one reader is given. `shifts` are values changed for this very reply. */
export function stateSection(
  snapshot: Snapshot,
  state: State,
  reader: "director" | "writer",
  shifts: Direction["shifts"] = [],
): string {
  const lines = ofType(snapshot.fragments, "state")
    .filter(({ enabled, inject }) => enabled && (inject === reader || inject === "both"))
    .flatMap((fragment) => {
      const heading = expandFor(fragment, headingOf(fragment), snapshot);
      return slotsIn({ ...snapshot, state }, fragment).flatMap((slot) =>
        slotLines(
          slot.player ? `${heading} (${inert(slot.player)})` : heading,
          slot,
          state,
          shifts,
        ),
      );
    });
  return section("Current state", lines.join("\n"));
}
