import { z } from "zod";
import { digest } from "../../lib/digest.ts";
import { clip, oneLine } from "../../lib/text.ts";
import { isObject } from "../../models/http/json.ts";
import type { StepProblem } from "../../story/exchange.ts";
import { sameName } from "../../story/lookup.ts";
import { parseNumber } from "../../story/numbers.ts";
import { partitionChanges, type StateChange, stateValueOf } from "../../story/state/state.ts";
import { numberToAddTo } from "../../story/state/values.ts";
import type { ToolArguments } from "../agent.ts";
import { COPIED_PROMPT } from "../echo.ts";
import { type ExchangeEvent, excerpt, type Pass } from "../events.ts";
import { asList, asText, asTexts, isBlank } from "../lenient.ts";
import { STATE_KEYS } from "../tools.ts";
import { echoesRequest, type StateInScene, type StateRequest, slotsIn } from "./request.ts";

/** The request that is being answered, and the `stamp` that each of its changes gets. */
type Asked = StateRequest & { stamp: Pick<StateChange, "when" | "exchange"> };

const NO_ENTRY = { code: "unknown_entry", text: "There is no such entry." };
const NOT_TEXT = { code: "malformed", text: "It is not text." };
const NO_NUMBER = { code: "malformed", text: "It is not one number to add or take away." };
const NOBODYS = { code: "malformed", text: "It does not say whose it is." };
const NO_PLAYER = { code: "unknown_player", text: "No such player is in the party." };
const NOT_ASKED = { code: "unknown_fragment", text: "No such fragment was up for update." };

/** Reports an operation on state that did not happen. */
export function stateSkip(label: string, what: string, { code, text }: StepProblem): ExchangeEvent {
  const subject = what ? `${label}, ${excerpt(what, 80)}` : label;
  return { type: "skipped", skip: { subject, code, text, about: "state" } };
}

function change({ id, label }: StateInScene, op: StateChange["op"], text: string, asked: Asked) {
  return { fragment: id, label, op, entry: digest([asked.stamp, id, text]), text, ...asked.stamp };
}

/**
 * An answer without the `Now:` or `[e1]` that a model copies from how the request shows state.
 * In `Now: the cellar. Next: the roof`, the label is the answer's own.
 */
const withoutLabel = (text: string) => text.replace(/^(?:Now:(?!.*: )|\[e\d+\]) +/, "");

/** What a model writes where it should have left a fragment out. Saving it would wipe the value. */
const NO_CHANGE = /^\W*(?:unchanged|no changes?|(?:the )?same(?: as before)?)\W*$/i;

async function* readRetired(value: unknown, asked: Asked): Pass<StateChange[]> {
  const names = asTexts(value).flatMap((name) =>
    /^[[\]e\d,\s]+$/i.test(name) ? asTexts(name.split(",")) : name,
  );
  const changes: StateChange[] = [];
  for (const name of names) {
    // A small model may copy the entry's whole line.
    const handle = (/^\[e\d+\]/i.exec(name)?.[0] ?? name).replace(/[[\]\s]/g, "").toLowerCase();
    const { slot, entry } =
      asked.handles.find((it) => it.name === handle || it.entry.text === name) ?? {};
    if (!slot || !entry) yield stateSkip("Retire", name, NO_ENTRY);
    else changes.push({ ...change(slot, "retire", entry.text, asked), entry: entry.id });
  }
  return changes;
}

async function* readTexts(fragment: StateInScene, value: unknown, asked: Asked) {
  const isCount = fragment.mode === "value" && typeof value === "number";
  if (!isCount && asTexts(value).length < asList(value).filter((item) => !isBlank(item)).length) {
    yield stateSkip(fragment.label, JSON.stringify(value), NOT_TEXT);
    // A value with a part missing would be wrong, so none of it is kept.
    if (fragment.mode === "value") return [];
  }
  const changes: StateChange[] = [];
  const texts = fragment.mode === "entries" ? asTexts(value) : [asText(value)];
  for (const text of texts.map(withoutLabel).filter((it) => !NO_CHANGE.test(it))) {
    if (echoesRequest(text, asked)) yield stateSkip(fragment.label, text, COPIED_PROMPT);
    else if (fragment.mode === "entries") changes.push(change(fragment, "add", text, asked));
    else if (text && text !== stateValueOf(asked.state, fragment.id))
      changes.push(change(fragment, "set", text, asked));
  }
  return changes;
}

/** Reads a change to a number. Its result is worked out when it is applied. */
async function* readAmount(slot: StateInScene, value: unknown, asked: Asked): Pass<StateChange[]> {
  const item = Array.isArray(value) && value.length === 1 ? value[0] : value;
  const given = isObject(item) && STATE_KEYS.number in item ? item[STATE_KEYS.number] : item;
  const written = typeof given === "string" ? given : JSON.stringify(given);
  if (isBlank(given) || NO_CHANGE.test(written)) return [];
  const amount = parseNumber(written);
  if (amount === undefined) yield stateSkip(slot.label, written, NO_NUMBER);
  if (!amount) return [];
  const from = numberToAddTo(slot, stateValueOf(asked.state, slot.id));
  const sum = { amount, min: slot.min, max: slot.max };
  return [{ ...change(slot, "set", String(amount), asked), from, sum }];
}

const readValue = (slot: StateInScene, value: unknown, asked: Asked) =>
  (slot.mode === "number" ? readAmount : readTexts)(slot, value, asked);

const playersItem = z.looseObject({ player: z.string() });

async function* readByPlayer(fragment: StateInScene, value: unknown, asked: Asked) {
  const slots = slotsIn(asked.snapshot, fragment);
  const changes: StateChange[] = [];
  for (const item of asList(value).filter((it) => !isBlank(it))) {
    const given = playersItem.safeParse(item).data;
    const slot = given && slots.find(({ player = "" }) => sameName(player, given.player));
    // A model that is not held to the schema may call any mode's answer "value".
    const answer = given?.[STATE_KEYS[fragment.mode]] ?? given?.value;
    if (slot) changes.push(...(yield* readValue(slot, answer, asked)));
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
      const read = fragment.scope === "player" ? readByPlayer : readValue;
      wanted.push(...(yield* read(fragment, value, asked)));
    } else if (key !== "retire" && !isBlank(value)) {
      yield stateSkip(clip(oneLine(key), 80), asText(value), NOT_ASKED);
    }
  }
  const { kept, refused } = partitionChanges(asked.state, wanted);
  for (const { change, problem } of refused) yield stateSkip(change.label, change.text, problem);
  return kept;
}
