import { z } from "zod";
import { digest } from "../../story/digest.ts";
import type { Problem } from "../../story/exchange.ts";
import { sameName } from "../../story/lookup.ts";
import { type Change, type State, sift, valueIn } from "../../story/state/state.ts";
import { clip, oneLine } from "../../story/text.ts";
import type { ExchangeEvent, Pass } from "../events.ts";
import { asList, asText, asTexts, isBlank } from "../lenient.ts";
import type { Snapshot } from "../snapshot.ts";
import type { Arguments } from "../work.ts";
import { type Handle, type Kept, slotsIn } from "./request.ts";

export type Stamp = Pick<Change, "when" | "exchange">;

/** Reports an operation on state that did not happen. */
export function refusal(label: string, what: string, { code, text }: Problem): ExchangeEvent {
  const subject = what ? `${label}, “${clip(oneLine(what), 80)}”` : label;
  return { type: "skipped", skip: { subject, code, text, about: "state" } };
}

function change({ id, label }: Kept, op: Change["op"], text: string, stamp: Stamp): Change {
  return { fragment: id, label, op, entry: digest([stamp, id, text]), text, ...stamp };
}

async function* retirements(
  value: unknown,
  handles: readonly Handle[],
  stamp: Stamp,
): Pass<Change[]> {
  const find = (name: string) => {
    // A small model may copy the entry's whole line.
    const handle = (/^\[e\d+\]/i.exec(name)?.[0] ?? name).replace(/[[\]\s]/g, "").toLowerCase();
    return handles.find((it) => it.name === handle || it.entry.text === name);
  };
  const names = asTexts(value).flatMap((name) =>
    /^[[\]e\d,\s]+$/i.test(name) ? asTexts(name.split(",")) : name,
  );
  const changes: Change[] = [];
  for (const name of names) {
    const handle = find(name);
    if (handle) {
      const { slot, entry } = handle;
      changes.push({ ...change(slot, "retire", entry.text, stamp), entry: entry.id });
    } else {
      yield refusal("Retire", name, { code: "unknown_entry", text: "There is no such entry." });
    }
  }
  return changes;
}

async function* writings(
  fragment: Kept,
  value: unknown,
  state: State,
  stamp: Stamp,
): Pass<Change[]> {
  if (asTexts(value).length < asList(value).filter((item) => !isBlank(item)).length) {
    yield refusal(fragment.label, JSON.stringify(value), {
      code: "malformed",
      text: "It is not text.",
    });
  }
  if (fragment.mode === "entries") {
    return asTexts(value).map((text) => change(fragment, "add", text, stamp));
  }
  const text = asText(value);
  return text && text !== valueIn(state, fragment.id) ? [change(fragment, "set", text, stamp)] : [];
}

const playersItem = z.object({ player: z.string(), value: z.unknown() });

async function* writingsForPlayers(
  snapshot: Snapshot,
  fragment: Kept,
  value: unknown,
  state: State,
  stamp: Stamp,
): Pass<Change[]> {
  const slots = slotsIn(snapshot, fragment);
  const changes: Change[] = [];
  for (const item of asList(value).filter((it) => !isBlank(it))) {
    const given = playersItem.safeParse(item).data;
    const slot = given && slots.find(({ player = "" }) => sameName(player, given.player));
    if (slot) changes.push(...(yield* writings(slot, given.value, state, stamp)));
    else if (given)
      yield refusal(fragment.label, given.player, {
        code: "unknown_player",
        text: "No such player is active.",
      });
    else
      yield refusal(fragment.label, JSON.stringify(item), {
        code: "malformed",
        text: "It does not say whose it is.",
      });
  }
  return changes;
}

/** The changes in the Agent's answer that hold. Retiring comes first, so that it makes room. */
export async function* readChanges(
  answer: Arguments,
  {
    snapshot,
    fragments,
    handles,
  }: { snapshot: Snapshot; fragments: readonly Kept[]; handles: readonly Handle[] },
  state: State,
  stamp: Stamp,
): Pass<Change[]> {
  const wanted = yield* retirements(answer.get("retire"), handles, stamp);
  for (const [key, value] of answer) {
    const fragment = fragments.find(({ id }) => id === key);
    if (fragment?.scope === "player") {
      wanted.push(...(yield* writingsForPlayers(snapshot, fragment, value, state, stamp)));
    } else if (fragment) {
      wanted.push(...(yield* writings(fragment, value, state, stamp)));
    } else if (key !== "retire" && !isBlank(value)) {
      const problem = { code: "unknown_fragment", text: "No such fragment was up for update." };
      yield refusal(clip(oneLine(key), 80), asText(value), problem);
    }
  }
  const { kept, refused } = sift(state, wanted);
  for (const { change, problem } of refused) yield refusal(change.label, change.text, problem);
  return kept;
}
