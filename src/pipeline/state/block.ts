import type { Direction } from "../../story/exchange.ts";
import { headingOf } from "../../story/fragments/fragment.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import { entriesOf, type State, valueIn } from "../../story/state/state.ts";
import { oneLine } from "../../story/text.ts";
import { atTable, expand } from "../prompt/sheets.ts";
import { inert, section } from "../prompt/text.ts";
import type { Snapshot } from "../snapshot.ts";
import { slotsIn } from "./request.ts";

/** The saved state that one reader is given. `shifts` are values changed for this very reply. */
export function stateSection(
  snapshot: Snapshot,
  state: State,
  reader: "director" | "writer",
  shifts: Direction["shifts"] = [],
): string {
  const lines = ofType(snapshot.fragments, "state")
    .filter(({ enabled, inject }) => enabled && (inject === reader || inject === "both"))
    .flatMap((fragment) =>
      slotsIn({ ...snapshot, state }, fragment).map((slot) => ({ fragment, slot })),
    )
    .flatMap(({ fragment, slot: { id, mode, owner, player } }) => {
      const entries = entriesOf(state, id);
      if (entries.length === 0) return [];
      const heading =
        expand(headingOf(fragment), atTable(snapshot), owner) +
        (player ? ` (${inert(player)})` : "");
      if (mode === "entries") {
        return [`${heading}:`, ...entries.map(({ text }) => `- ${inert(oneLine(text))}`)];
      }
      const value = valueIn(state, id);
      const from = shifts.find((shift) => shift.fragment === id && shift.to === value)?.from;
      return [`${heading}: ${inert(oneLine(from ? `${from} -> ${value}` : value))}`];
    });
  return section("Current state", lines.join("\n"));
}
