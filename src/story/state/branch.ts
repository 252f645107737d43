import type { Message } from "../message.ts";
import { applyChanges, type State, type StateChange } from "./state.ts";

/** True for a reply that follows another of its own exchange. */
export const isLaterSpeaker = (message: Message | undefined): boolean =>
  message?.kind === "reply" && message.turn > 0;

/**
 * A message's changes as they count on one branch. After-reply changes belong to an exchange's last
 * reply, so they stop counting once a Retry has added another reply to that exchange.
 */
export function changesOnBranch({ changes }: Message, exchangeGoesOn: boolean): StateChange[] {
  return exchangeGoesOn ? changes.filter(({ when }) => when !== "after") : changes;
}

const asCarried = (state: State): State =>
  state.map((saved) => ({
    ...saved,
    entries: saved.entries.map((entry) => ({ ...entry, by: "carried" })),
  }));

/** The state after a run of messages whose first holds a snapshot, or is the root. */
export function stateAfter(branch: readonly Message[], exchangeGoesOn: boolean): State {
  return branch.reduce((state, message, index) => {
    const next = branch[index + 1];
    const after = applyChanges(
      state,
      changesOnBranch(message, next ? isLaterSpeaker(next) : exchangeGoesOn),
    );
    return message.summary === undefined ? after : asCarried(after);
  }, branch[0]?.snapshot ?? []);
}
