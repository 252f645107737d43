import { z } from "zod";
import { digest } from "../../lib/digest.ts";
import { clip, oneLine } from "../../lib/text.ts";
import type { StepProblem } from "../../story/exchange.ts";
import { sameName } from "../../story/lookup.ts";
import {
  partitionChanges,
  type State,
  type StateChange,
  stateValueOf,
} from "../../story/state/state.ts";
import type { ToolArguments } from "../agent.ts";
import { COPIED_PROMPT } from "../echo.ts";
import type { ExchangeEvent, Pass } from "../events.ts";
import { excerpt } from "../events.ts";
import { asList, asText, asTexts, isBlank } from "../lenient.ts";
import type { Snapshot } from "../snapshot.ts";
import { echoesRequest, withoutLabel } from "./echo.ts";
import { type EntryHandle, type StateInScene, slotsIn } from "./request.ts";

type Stamp = Pick<StateChange, "when" | "exchange">;

/** What the Agent was asked about. Its answer is checked against this. */
interface Asked {
  snapshot: Snapshot;
  fragments: readonly StateInScene[];
  handles: readonly EntryHandle[];
  state: State;
  stamp: Stamp;
}

const NO_ENTRY = { code: "unknown_entry", text: "There is no such entry." };
const NOT_TEXT = { code: "malformed", text: "It is not text." };
const NOBODYS = { code: "malformed", text: "It does not say whose it is." };
const NO_PLAYER = { code: "unknown_player", text: "No such player is active." };
const NOT_ASKED = { code: "unknown_fragment", text: "No such fragment was up for update." };

/** Reports an operation on state that did not happen. */
export function stateSkip(label: string, what: string, { code, text }: StepProblem): ExchangeEvent {
  const subject = what ? `${label}, ${excerpt(what, 80)}` : label;
  return { type: "skipped", skip: { subject, code, text, about: "state" } };
}

function change(
  { id, label }: StateInScene,
  op: StateChange["op"],
  text: string,
  stamp: Stamp,
): StateChange {
  return { fragment: id, label, op, entry: digest([stamp, id, text]), text, ...stamp };
}

async function* readRetired(value: unknown, { handles, stamp }: Asked): Pass<StateChange[]> {
  const find = (name: string) => {
    // A small model may copy the entry's whole line.
    const handle = (/^\[e\d+\]/i.exec(name)?.[0] ?? name).replace(/[[\]\s]/g, "").toLowerCase();
    return handles.find((it) => it.name === handle || it.entry.text === name);
  };
  const names = asTexts(value).flatMap((name) =>
    /^[[\]e\d,\s]+$/i.test(name) ? asTexts(name.split(",")) : name,
  );
  const changes: StateChange[] = [];
  for (const name of names) {
    const handle = find(name);
    if (handle) {
      const { slot, entry } = handle;
      changes.push({ ...change(slot, "retire", entry.text, stamp), entry: entry.id });
    } else {
      yield stateSkip("Retire", name, NO_ENTRY);
    }
  }
  return changes;
}

async function* readTexts(
  fragment: StateInScene,
  value: unknown,
  { snapshot, state, stamp, fragments, handles }: Asked,
): Pass<StateChange[]> {
  const isCount = fragment.mode === "value" && typeof value === "number";
  if (!isCount && asTexts(value).length < asList(value).filter((item) => !isBlank(item)).length) {
    yield stateSkip(fragment.label, JSON.stringify(value), NOT_TEXT);
    // A value with a part missing would be wrong, so none of it is kept.
    if (fragment.mode === "value") return [];
  }
  const changes: StateChange[] = [];
  const texts = fragment.mode === "entries" ? asTexts(value) : [asText(value)];
  for (const text of texts.map(withoutLabel)) {
    if (echoesRequest(text, snapshot, fragments, handles))
      yield stateSkip(fragment.label, text, COPIED_PROMPT);
    else if (fragment.mode === "entries") changes.push(change(fragment, "add", text, stamp));
    else if (text && text !== stateValueOf(state, fragment.id))
      changes.push(change(fragment, "set", text, stamp));
  }
  return changes;
}

const playersItem = z.object({ player: z.string(), value: z.unknown() });

async function* readPlayersTexts(
  fragment: StateInScene,
  value: unknown,
  asked: Asked,
): Pass<StateChange[]> {
  const slots = slotsIn(asked.snapshot, fragment);
  const changes: StateChange[] = [];
  for (const item of asList(value).filter((it) => !isBlank(it))) {
    const given = playersItem.safeParse(item).data;
    const slot = given && slots.find(({ player = "" }) => sameName(player, given.player));
    if (slot) changes.push(...(yield* readTexts(slot, given.value, asked)));
    else if (given) yield stateSkip(fragment.label, given.player, NO_PLAYER);
    else yield stateSkip(fragment.label, JSON.stringify(item), NOBODYS);
  }
  return changes;
}

/** The valid changes in the Agent's answer. Entries are retired first, to make room for new ones. */
export async function* readChanges(answer: ToolArguments, asked: Asked): Pass<StateChange[]> {
  const wanted = yield* readRetired(answer.get("retire"), asked);
  for (const [key, value] of answer) {
    const fragment = asked.fragments.find(({ id }) => id === key);
    if (fragment) {
      const read = fragment.scope === "player" ? readPlayersTexts : readTexts;
      wanted.push(...(yield* read(fragment, value, asked)));
    } else if (key !== "retire" && !isBlank(value)) {
      yield stateSkip(clip(oneLine(key), 80), asText(value), NOT_ASKED);
    }
  }
  const { kept, refused } = partitionChanges(asked.state, wanted);
  for (const { change, problem } of refused) yield stateSkip(change.label, change.text, problem);
  return kept;
}
