import { clip, listOf } from "../../lib/text.ts";
import type { Direction } from "../../story/exchange.ts";
import { cooldownKeys } from "../../story/fragments/cooldowns.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import { fragmentIdOf } from "../../story/state/slots.ts";
import {
  applyChanges,
  type State,
  type StateChange,
  stateValueOf,
} from "../../story/state/state.ts";
import { askAgent, type ToolArguments } from "../agent.ts";
import { agentOffSkips, offCooldown, type PassContext } from "../context.ts";
import { missingRequired, type Pass } from "../events.ts";
import { asText, isBlank } from "../lenient.ts";
import { UPDATE_STATE } from "../prompt/agent-tasks.ts";
import type { Sections } from "../prompt/build.ts";
import { readChanges } from "./changes.ts";
import { hasSlots, type StateInScene, stateRequest, updateParameters } from "./request.ts";
import { callsThatFit, shortenedToFit, stateRoom } from "./room.ts";

/** What the calls of one update share. */
interface Update {
  when: "before" | "after";
  /** What the task says the update is for, if not the last reply. */
  about: string;
  sections: Sections;
  /** The tokens that the state being updated may take in a call. */
  room: number;
}

/** Has the Agent update the fragments of each call, which sees what the calls before it changed. */
async function* updateState(
  context: PassContext,
  initial: State,
  calls: readonly StateInScene[][],
  { when, room, ...call }: Update,
): Pass<StateChange[]> {
  const { snapshot, start } = context;
  const stamp = { when, exchange: start.id };
  const changes: StateChange[] = [];
  for (const fragments of calls) {
    const state = applyChanges(initial, changes);
    const { length } = shortenedToFit({ ...snapshot, state }, fragments, room);
    const request = stateRequest(snapshot, state, fragments, length);
    const only = calls.length > 1 ? `: ${listOf(fragments.map(({ label }) => label))}` : "";
    const answer = yield* askAgent(context, {
      ...call,
      name: `State ${when === "before" ? "before the Writer" : "after the reply"}${clip(only, 80)}`,
      tool: UPDATE_STATE,
      parameters: updateParameters(request),
    });
    if (answer) changes.push(...(yield* readChanges(answer, { ...request, stamp })));
  }
  return changes;
}

const changedKeys = (fragments: readonly StateInScene[], changes: readonly StateChange[]) =>
  cooldownKeys(
    fragments.filter(({ id }) => changes.some(({ fragment }) => fragmentIdOf(fragment) === id)),
  );

/**
 * Updates state before the Writer. Values and numbers are read from the Director's `answer`, and
 * each list takes a call of its own, which is told the Director's sections in `known`.
 */
export async function* updateBeforeWriter(
  context: PassContext,
  due: readonly StateInScene[],
  answer: ToolArguments,
  known: Sections,
): Pass<Pick<Direction, "changes" | "shifts" | "acted">> {
  const { snapshot, start } = context;
  const values = due.filter(({ mode }) => mode !== "entries");
  for (const { id, label, required, scope } of values) {
    const missing = scope === "player" ? isBlank(answer.get(id)) : !asText(answer.get(id));
    if (required && missing) yield missingRequired(label, "Director");
  }
  const set = yield* readChanges(new Map(values.map(({ id }) => [id, answer.get(id)])), {
    ...stateRequest(snapshot, snapshot.state, values),
    stamp: { when: "before", exchange: start.id },
  });
  const state = applyChanges(snapshot.state, set);
  const calls = due.filter(({ mode }) => mode === "entries").map((fragment) => [fragment]);
  const listed = yield* updateState(context, state, calls, {
    when: "before",
    about: "as the Director, with what you intend for the coming replies",
    sections: known,
    // The Director's notes may have taken the room for state once already.
    room: stateRoom(context) / 2,
  });
  const changes = [...set, ...listed];
  const shifts = set.map(({ fragment, from }) => ({
    fragment,
    from: String(from ?? stateValueOf(snapshot.state, fragment)),
    to: stateValueOf(state, fragment),
  }));
  return { changes, shifts, acted: changedKeys(due, changes) };
}

/** Records what an exchange's replies showed. It runs once, when the last of them is saved. */
export async function* updateAfterReplies(
  context: PassContext,
  state: State,
  replies: number,
): Pass<void> {
  const snapshot = { ...context.snapshot, state };
  const { fragments, server } = snapshot;
  const kept = ofType(fragments, "state").filter(({ update }) => update === "after_reply");
  if (!server.agent) return yield* agentOffSkips(kept);
  const due = (yield* offCooldown(context, kept)).filter((it) => hasSlots(snapshot, it));
  if (due.length === 0) return;

  const room = stateRoom({ ...context, lore: [] });
  const calls = server.individual ? due.map((it) => [it]) : callsThatFit(snapshot, due, room);
  const changes = yield* updateState(context, state, calls, {
    when: "after",
    about: replies > 1 ? `for the last ${replies} replies` : "",
    sections: {},
    room,
  });
  if (!context.signal.aborted) yield { type: "updated", changes, acted: changedKeys(due, changes) };
}
