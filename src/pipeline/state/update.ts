import { cooldownKeys } from "../../story/fragments/cooldowns.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import { fragmentIdOf } from "../../story/state/slots.ts";
import { applyChanges, type Change, type State } from "../../story/state/state.ts";
import { askAgent } from "../agent.ts";
import type { Pass } from "../events.ts";
import { listOf, objectOf, oneOf } from "../prompt/schema.ts";
import { instructions } from "../prompt/text.ts";
import { awake, type Work, withoutAgent } from "../work.ts";
import { readChanges } from "./changes.ts";
import {
  briefAfter,
  HOW_TO_RETIRE,
  HOW_TO_UPDATE,
  handlesFor,
  requestFor,
  type StateInScene,
  shapeNow,
} from "./request.ts";
import { UPDATE_STATE } from "./tool.ts";

interface Update {
  when: "before" | "after";
  /** The fragments of each call. */
  calls: StateInScene[][];
  /** What to go by. */
  brief: string;
}

/** Has the Agent update fragments, each call seeing what the ones before it changed. */
export async function* updateState(
  work: Work,
  start: State,
  { when, calls, brief }: Update,
): Pass<Change[]> {
  const { snapshot, entry } = work;
  const changes: Change[] = [];
  for (const fragments of calls) {
    const state = applyChanges(start, changes);
    const handles = handlesFor(snapshot, state, fragments);
    const task = instructions(
      brief,
      HOW_TO_UPDATE,
      ...fragments.map(
        (fragment) => `${fragment.id}: ${requestFor(snapshot, state, fragment, handles)}`,
      ),
      handles.length > 0 && HOW_TO_RETIRE,
    );
    const only = calls.length > 1 ? `: ${fragments[0]?.label}` : "";
    const name = `State ${when === "before" ? "before the Writer" : "after the reply"}${only}`;
    const retire = listOf(oneOf(handles.map((handle) => handle.name)), handles.length);
    const schema = objectOf([
      ...fragments.map((fragment) => ({ key: fragment.id, schema: shapeNow(snapshot, fragment) })),
      ...(handles.length > 0 ? [{ key: "retire", schema: retire }] : []),
    ]);
    const answer = yield* askAgent(work, { name, tool: UPDATE_STATE, task, schema });
    const asked = { snapshot, fragments, handles, state, stamp: { when, exchange: entry.id } };
    if (answer) changes.push(...(yield* readChanges(answer, asked)));
  }
  return changes;
}

/** The keys of those whose cooldown the changes start. */
export const changedKeys = (
  fragments: readonly StateInScene[],
  changes: readonly Change[],
): string[] =>
  cooldownKeys(
    fragments.filter(({ id }) => changes.some(({ fragment }) => fragmentIdOf(fragment) === id)),
  );

/** Records what an exchange's replies showed. It runs once, when the last of them is saved. */
export async function* updateAfterReplies(work: Work, state: State, replies: number): Pass<void> {
  const { fragments, server } = work.snapshot;
  const kept = ofType(fragments, "state").filter(({ update }) => update === "after_reply");
  if (!server.agent) return yield* withoutAgent(kept);
  const due = yield* awake(work, kept);
  if (due.length === 0) return;

  const changes = yield* updateState(work, state, {
    when: "after",
    calls: server.individual ? due.map((fragment) => [fragment]) : [due],
    brief: briefAfter(replies),
  });
  if (!work.signal.aborted) yield { type: "updated", changes, acted: changedKeys(due, changes) };
}
