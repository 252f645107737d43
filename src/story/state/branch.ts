import { isDeepStrictEqual } from "node:util";
import type { Message } from "../message.ts";
import { applyChanges, type State, type StateChange, stateEntriesOf } from "./state.ts";

/** True for a reply that follows another of its own exchange. */
export const isLaterSpeaker = (message: Message | undefined): boolean =>
  message?.kind === "reply" && message.turn > 0;

/**
 * A message's changes as they count on one branch. After-reply changes belong to an exchange's last
 * reply, so they stop counting once a Retry has added another reply to that exchange. Each one's
 * `exchange` becomes its place on the branch, since exchanges' ids count other takes too.
 */
export function changesOnBranch(message: Message, exchangeGoesOn: boolean): StateChange[] {
  const { changes, exchangeCount } = message;
  const counting = exchangeGoesOn ? changes.filter(({ when }) => when !== "after") : changes;
  if (exchangeCount === undefined) return counting;
  // State is carried to a round, for the exchange that answers it.
  return counting.map((it) => ({ ...it, exchange: exchangeCount + Number(it.when === "carried") }));
}

/** The state, with the entries that were already so at the end of the last chapter marked Carried. */
export const withCarried = (state: State, atChapterEnd: State): State =>
  state.map((saved) => ({
    ...saved,
    entries: saved.entries.map((entry) => {
      const kept = stateEntriesOf(atChapterEnd, saved.fragment).some((it) =>
        isDeepStrictEqual(it, entry),
      );
      return kept ? { ...entry, by: "carried" } : entry;
    }),
  }));

/** The state after a run of messages whose first holds a snapshot, or is the root. */
export function stateAfter(branch: readonly Message[], exchangeGoesOn: boolean): State {
  return branch.reduce((state, message, index) => {
    const next = branch[index + 1];
    return applyChanges(
      state,
      changesOnBranch(message, next ? isLaterSpeaker(next) : exchangeGoesOn),
    );
  }, branch[0]?.snapshot ?? []);
}
