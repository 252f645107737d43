import type { Direction } from "../../story/exchange.ts";
import { applyChanges, valueIn } from "../../story/state/state.ts";
import { leftEmpty } from "../director/notes.ts";
import type { Pass } from "../events.ts";
import { asText, isBlank } from "../lenient.ts";
import { paragraphs } from "../prompt/text.ts";
import type { Arguments, Work } from "../work.ts";
import { readChanges } from "./changes.ts";
import type { Kept } from "./request.ts";
import { changedKeys, updateState } from "./update.ts";

/**
 * The state that the Director intends for the coming replies. Values came in its own `answer`; each
 * list takes a call, told what has been decided by `brief`.
 */
export async function* updateBeforeWriter(
  work: Work,
  due: readonly Kept[],
  answer: Arguments,
  brief: string,
): Pass<Pick<Direction, "changes" | "shifts" | "acted">> {
  const { snapshot, entry } = work;
  const values = due.filter(({ mode }) => mode === "value");
  for (const { id, label, required, scope } of values) {
    if (required && (scope === "player" ? isBlank(answer.get(id)) : !asText(answer.get(id))))
      yield leftEmpty(label);
  }
  const given = new Map(values.map(({ id }) => [id, answer.get(id)]));
  const stamp = { when: "before", exchange: entry.id } as const;
  const set = yield* readChanges(
    given,
    { snapshot, fragments: values, handles: [] },
    snapshot.state,
    stamp,
  );
  const listed = yield* updateState(work, applyChanges(snapshot.state, set), {
    when: "before",
    calls: due.filter(({ mode }) => mode === "entries").map((fragment) => [fragment]),
    brief: paragraphs(
      brief,
      "You are the Director. Record what you intend for the coming replies.",
    ),
  });

  const changes = [...set, ...listed];
  const shifts = set.map(({ fragment, text }) => ({
    fragment,
    from: valueIn(snapshot.state, fragment),
    to: text,
  }));
  return { changes, shifts, acted: changedKeys(due, changes) };
}
