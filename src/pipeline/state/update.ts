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
import type { Sections } from "../prompt/build.ts";
import { paragraphs } from "../prompt/text.ts";
import { UPDATE_STATE } from "../tools.ts";
import { readChanges } from "./changes.ts";
import {
  HOW_TO_UPDATE,
  type StateInScene,
  stateRequest,
  TASK_BEFORE,
  taskAfter,
  updateParameters,
} from "./request.ts";

/** Has the Agent update the fragments of each call, which sees what the calls before it changed. */
async function* updateState(
  context: PassContext,
  initial: State,
  when: "before" | "after",
  calls: readonly StateInScene[][],
  sections: Sections,
): Pass<StateChange[]> {
  const stamp = { when, exchange: context.start.id };
  const changes: StateChange[] = [];
  for (const fragments of calls) {
    const request = stateRequest(context.snapshot, applyChanges(initial, changes), fragments);
    const only = calls.length > 1 ? `: ${fragments[0]?.label}` : "";
    const answer = yield* askAgent(context, {
      name: `State ${when === "before" ? "before the Writer" : "after the reply"}${only}`,
      tool: UPDATE_STATE,
      sections: { ...sections, task: paragraphs(sections.task, HOW_TO_UPDATE) },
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
 * Updates state before the Writer. One-value fragments are read from the Director's `answer`, and
 * each list takes a call of its own, which is told the Director's sections in `known`.
 */
export async function* updateBeforeWriter(
  context: PassContext,
  due: readonly StateInScene[],
  answer: ToolArguments,
  known: Sections,
): Pass<Pick<Direction, "changes" | "shifts" | "acted">> {
  const { snapshot, start } = context;
  const values = due.filter(({ mode }) => mode === "value");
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
  const sections = { ...known, task: TASK_BEFORE };
  const changes = [...set, ...(yield* updateState(context, state, "before", calls, sections))];
  const shifts = set.map(({ fragment, text }) => ({
    fragment,
    from: stateValueOf(snapshot.state, fragment),
    to: text,
  }));
  return { changes, shifts, acted: changedKeys(due, changes) };
}

/** Records what an exchange's replies showed. It runs once, when the last of them is saved. */
export async function* updateAfterReplies(
  context: PassContext,
  state: State,
  replies: number,
): Pass<void> {
  const { fragments, server } = context.snapshot;
  const kept = ofType(fragments, "state").filter(({ update }) => update === "after_reply");
  if (!server.agent) return yield* agentOffSkips(kept);
  const due = yield* offCooldown(context, kept);
  if (due.length === 0) return;

  const calls = server.individual ? due.map((fragment) => [fragment]) : [due];
  const changes = yield* updateState(context, state, "after", calls, { task: taskAfter(replies) });
  if (!context.signal.aborted) yield { type: "updated", changes, acted: changedKeys(due, changes) };
}
