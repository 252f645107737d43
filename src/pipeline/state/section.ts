import { oneLine } from "../../lib/text.ts";
import { defuse } from "../../models/defuse.ts";
import { isNarrator } from "../../story/card.ts";
import { type CastMember, narratorOf } from "../../story/cast.ts";
import type { Direction } from "../../story/exchange.ts";
import type { StateFragment } from "../../story/fragments/fragment.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import type { StateSlot } from "../../story/state/slots.ts";
import { type State, stateEntriesOf, stateValueOf } from "../../story/state/state.ts";
import { valueInPrompts } from "../../story/state/values.ts";
import { fragmentHeading } from "../prompt/expand.ts";
import { section } from "../prompt/text.ts";
import type { Snapshot } from "../snapshot.ts";
import { slotsIn } from "./request.ts";

function isReadBy({ inject }: StateFragment, speaker: CastMember | undefined, { cast }: Snapshot) {
  if (inject !== "narrator")
    return inject === "both" || inject === (speaker ? "writer" : "director");
  return speaker !== undefined && (isNarrator(speaker.card) || !narratorOf(cast));
}

/**
 * The saved state that the Writer of `speaker`'s reply is given, or without a speaker the Director.
 * `shifts` are values changed for this very reply.
 */
export function stateSection(
  snapshot: Snapshot,
  state: State,
  speaker: CastMember | undefined,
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
    .filter((fragment) => fragment.enabled && isReadBy(fragment, speaker, snapshot))
    .flatMap((fragment) => {
      const heading = fragmentHeading(fragment, snapshot);
      return slotsIn({ ...snapshot, state }, fragment).flatMap((slot) => slotLines(heading, slot));
    });
  return section("Current state", lines.join("\n"));
}
