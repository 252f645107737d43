import { cooldownKeys } from "../../story/fragments/cooldowns.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import { fragmentIdOf } from "../../story/state/slots.ts";
import { applyChanges, type State, type StateChange } from "../../story/state/state.ts";
import { askAgent } from "../agent.ts";
import { agentOffSkips, offCooldown, type PassContext } from "../context.ts";
import type { Pass } from "../events.ts";
import type { Sections } from "../prompt/build.ts";
import { choiceSchema, listSchema, objectSchema } from "../prompt/schema.ts";
import { paragraphs } from "../prompt/text.ts";
import { readChanges } from "./changes.ts";
import {
  currentShapeOf,
  HOW_TO_RETIRE,
  HOW_TO_UPDATE,
  handlesFor,
  roleAfter,
  type StateInScene,
  stateRequestFor,
} from "./request.ts";
import { UPDATE_STATE } from "./tool.ts";

interface Update {
  when: "before" | "after";
  /** The fragments of each call. */
  calls: StateInScene[][];
  /** The task's opening, which says what the update is based on. */
  role: string;
  known?: Sections;
}

/** Has the Agent update fragments, each call seeing what the ones before it changed. */
export async function* updateState(
  context: PassContext,
  initial: State,
  { when, calls, role, known }: Update,
): Pass<StateChange[]> {
  const { snapshot, start } = context;
  const changes: StateChange[] = [];
  for (const fragments of calls) {
    const state = applyChanges(initial, changes);
    const handles = handlesFor(snapshot, state, fragments);
    const task = paragraphs(
      role,
      HOW_TO_UPDATE,
      ...fragments.map(
        (fragment) => `${fragment.id}: ${stateRequestFor(snapshot, state, fragment, handles)}`,
      ),
      handles.length > 0 && HOW_TO_RETIRE,
    );
    const only = calls.length > 1 ? `: ${fragments[0]?.label}` : "";
    const name = `State ${when === "before" ? "before the Writer" : "after the reply"}${only}`;
    const retire = listSchema(choiceSchema(handles.map((handle) => handle.name)), handles.length);
    const schema = objectSchema([
      ...fragments.map((fragment) => ({
        key: fragment.id,
        schema: currentShapeOf(snapshot, fragment),
      })),
      ...(handles.length > 0 ? [{ key: "retire", schema: retire }] : []),
    ]);
    const sections = { ...known, task };
    const answer = yield* askAgent(context, { name, tool: UPDATE_STATE, sections, schema });
    const asked = { snapshot, fragments, handles, state, stamp: { when, exchange: start.id } };
    if (answer) changes.push(...(yield* readChanges(answer, asked)));
  }
  return changes;
}

/** The cooldown keys of the fragments that were changed. */
export const changedKeys = (
  fragments: readonly StateInScene[],
  changes: readonly StateChange[],
): string[] =>
  cooldownKeys(
    fragments.filter(({ id }) => changes.some(({ fragment }) => fragmentIdOf(fragment) === id)),
  );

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

  const changes = yield* updateState(context, state, {
    when: "after",
    calls: server.individual ? due.map((fragment) => [fragment]) : [due],
    role: roleAfter(replies),
  });
  if (!context.signal.aborted) yield { type: "updated", changes, acted: changedKeys(due, changes) };
}
