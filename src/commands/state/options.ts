import { literal } from "../../bot/markdown.ts";
import { quoted, Refusal } from "../../lib/refusal.ts";
import { oneLine } from "../../lib/text.ts";
import { type FragmentState, isShownToTable } from "../../scenes/state.ts";
import { findNamed, sameName } from "../../story/lookup.ts";
import { fragmentIdOf, playerOf } from "../../story/state/slots.ts";
import type { StateEntry } from "../../story/state/state.ts";
import type { Context } from "../kit/call.ts";
import { named, optional } from "../kit/options.ts";
import { standings } from "./address.ts";

/** A fragment with its one slot, or with one for each player. */
export interface Slots {
  id: string;
  name: string;
  slots: FragmentState[];
}

async function byFragment(context: Context): Promise<Slots[]> {
  const groups = new Map<string, Slots>();
  for (const slot of await standings(context)) {
    const id = fragmentIdOf(slot.id);
    const player = playerOf(slot.id);
    const name = player ? slot.label.slice(0, -` (${player})`.length) : slot.label;
    groups.set(id, { id, name, slots: [...(groups.get(id)?.slots ?? []), slot] });
  }
  return [...groups.values()];
}

async function findSlots(context: Context, typed: string): Promise<Slots> {
  const found = findNamed(await byFragment(context), typed);
  if (found) return found;
  throw new Refusal(
    `No state fragment ${quoted(typed)} is on in this scene, or it is kept for each player and nobody has written yet. See \`/state show\` and \`/scene fragments\`.`,
  );
}

export function slotFor({ name, slots }: Slots, player: string | undefined): FragmentState {
  const players = slots.flatMap(({ id }) => playerOf(id) ?? []);
  if (player !== undefined && players.length === 0) {
    throw new Refusal(`${quoted(name)} is kept for the whole scene. Leave \`player\` out.`);
  }
  const live = slots.filter(({ fragment }) => fragment);
  const [only, other] = live.length > 0 ? live : slots;
  const slot =
    player === undefined
      ? !other && only
      : slots.find(({ id }) => sameName(playerOf(id) ?? "", player));
  if (slot) return slot;
  throw new Refusal(
    `${quoted(name)} is kept for each player. As \`player\`, give one of: ${literal(players.join(", "))}.`,
  );
}

export const stateFragment = named("Which state fragment", byFragment, findSlots);

export const statePlayer = optional(
  named(
    "Whose, for state that is kept for each player",
    async (context) => {
      const shown = (await standings(context)).filter(
        (it) => isShownToTable(it) || context.actor.id === context.scene?.ownerId,
      );
      return [...new Set(shown.flatMap(({ id }) => playerOf(id) ?? []))].map((name) => ({
        id: name,
        name,
      }));
    },
    (_, typed) => typed.trim(),
  ),
);

/** Found by `entryOf`, since it depends on the fragment. */
export const stateEntry = named(
  "Which entry: pick it, or give its number",
  async (context, given) => {
    const { entries } = slotFor(
      await findSlots(context, given.getString("fragment") ?? ""),
      given.getString("player") ?? undefined,
    );
    return entries.map(({ id, text }, index) => ({ id, name: `${index + 1}. ${oneLine(text)}` }));
  },
  (_, typed) => typed.trim(),
);

export function entryOf({ entries, label }: FragmentState, typed: string): StateEntry {
  const byText = findNamed(
    entries.map((entry) => ({ ...entry, name: entry.text })),
    typed,
  );
  const entry = byText ?? (/^\d+$/.test(typed) ? entries[Number(typed) - 1] : undefined);
  if (!entry) {
    throw new Refusal(`${quoted(label)} has no entry ${quoted(typed)}. See \`/state show\`.`);
  }
  return entry;
}
