import type { Direction } from "../../story/exchange.ts";
import { applyChanges, stateValueOf } from "../../story/state/state.ts";
import type { ToolArguments } from "../agent.ts";
import type { PassContext } from "../context.ts";
import type { Pass } from "../events.ts";
import { missingRequired } from "../events.ts";
import { asText, isBlank } from "../lenient.ts";
import type { Sections } from "../prompt/build.ts";
import { readChanges } from "./changes.ts";
import { ROLE_BEFORE, type StateInScene } from "./request.ts";
import { changedKeys, updateState } from "./update.ts";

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
  const given = new Map(values.map(({ id }) => [id, answer.get(id)]));
  const stamp = { when: "before", exchange: start.id } as const;
  const asked = { snapshot, fragments: values, handles: [], state: snapshot.state, stamp };
  const set = yield* readChanges(given, asked);
  const listed = yield* updateState(context, applyChanges(snapshot.state, set), {
    when: "before",
    calls: due.filter(({ mode }) => mode === "entries").map((fragment) => [fragment]),
    role: ROLE_BEFORE,
    known,
  });

  const changes = [...set, ...listed];
  const shifts = set.map(({ fragment, text }) => ({
    fragment,
    from: stateValueOf(snapshot.state, fragment),
    to: text,
  }));
  return { changes, shifts, acted: changedKeys(due, changes) };
}
