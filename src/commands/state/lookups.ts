import { literal } from "../../bot/markdown.ts";
import { digest } from "../../lib/digest.ts";
import { quoted, Refusal } from "../../lib/refusal.ts";
import { oneLine } from "../../lib/text.ts";
import {
  type FragmentState,
  fragmentStatesOf,
  isShownToTable,
  ownStatesOf,
} from "../../scenes/state.ts";
import { foldName, sameName } from "../../story/lookup.ts";
import { isOwner } from "../../story/roster.ts";
import { fragmentIdOf, playerOf } from "../../story/state/slots.ts";
import type { StateEntry } from "../../story/state/state.ts";
import { findTyped } from "../../story/typed-names.ts";
import { type Context, sceneOf } from "../kit/call.ts";
import { namedOption, optional } from "../kit/options.ts";

export const asksAsOwner = (context: Context): boolean =>
  isOwner(sceneOf(context), context.actor.id);

/** The slots that someone may correct. Every lookup starts here, so a player finds nothing else. */
export const correctableStates = (context: Context): Promise<FragmentState[]> =>
  asksAsOwner(context)
    ? fragmentStatesOf(context.store, sceneOf(context))
    : ownStatesOf(context.store, sceneOf(context), context.actor.id);

/** Finds a slot by the digest of its id, since the id itself may not fit in a custom id. */
export async function findSlot(context: Context, hash = ""): Promise<FragmentState> {
  const found = (await correctableStates(context)).find((slot) => digest(slot.id) === hash);
  if (!found) throw new Refusal("That fragment is no longer in this scene. See `/state show`.");
  return found;
}

export const playerHash = (name: string): string => digest(foldName(name));

/** A state fragment and its slots: one for the scene, or one for each player. */
interface Slots {
  id: string;
  name: string;
  slots: [FragmentState, ...FragmentState[]];
}

async function byFragment(context: Context): Promise<Slots[]> {
  const groups = new Map<string, Slots>();
  for (const slot of await correctableStates(context)) {
    const id = fragmentIdOf(slot.id);
    const player = playerOf(slot.id);
    const name = player ? slot.label.slice(0, -` (${player})`.length) : slot.label;
    const earlier = groups.get(id)?.slots;
    groups.set(id, { id, name, slots: earlier ? [...earlier, slot] : [slot] });
  }
  return [...groups.values()];
}

async function findSlots(context: Context, typed: string): Promise<Slots> {
  const found = findTyped(await byFragment(context), typed, ({ name, id }) => [name, id]);
  if (found) return found;
  if (!asksAsOwner(context)) {
    throw new Refusal(
      `You have no state called ${quoted(typed)}. You can correct only what \`/state show\` lists under your own characters' names.`,
    );
  }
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
    `${quoted(name)} is kept for each player. As \`player\`, you can give one of: ${literal(players.join(", "))}.`,
  );
}

export const stateFragment = namedOption("Which state fragment", byFragment, findSlots);

function playersWith(slots: readonly FragmentState[]) {
  const players = new Set(slots.flatMap(({ id }) => playerOf(id) ?? []));
  return [...players].map((name) => ({ id: name, name }));
}

async function playersShown(context: Context) {
  const all = await fragmentStatesOf(context.store, sceneOf(context));
  return playersWith(asksAsOwner(context) ? all : all.filter(isShownToTable));
}

/** Looks among all who are shown, so that another player's name is not taken for a typo of one's own. */
const findPlayer = async (context: Context, typed: string) =>
  findTyped(await playersShown(context), typed)?.name ?? typed.trim();

const WHOSE = "Whose, for state that is kept for each player";

export const statePlayer = optional(namedOption(WHOSE, playersShown, findPlayer));

export const correctedPlayer = optional(
  namedOption(WHOSE, async (context) => playersWith(await correctableStates(context)), findPlayer),
);

/** The option gives the text as typed. `findStateEntry` finds the entry, once the fragment is known. */
export const stateEntry = namedOption(
  "Which entry: pick it, or give its number",
  async (context, given) => {
    const slots = await findSlots(context, given.getString("fragment") ?? "");
    const player = given.getString("player");
    const { entries } = slotFor(slots, player ? await findPlayer(context, player) : undefined);
    return entries.map(({ id, text }, index) => ({ id, name: `${index + 1}. ${oneLine(text)}` }));
  },
  (_, typed) => typed.trim(),
);

export function findStateEntry({ entries, label }: FragmentState, typed: string): StateEntry {
  const byText = entries.map((entry) => ({ ...entry, name: entry.text }));
  const entry = findTyped(byText, typed) ?? (/^\d+$/.test(typed) && entries[Number(typed) - 1]);
  if (entry) return entry;
  throw new Refusal(`${quoted(label)} has no entry ${quoted(typed)}. See \`/state show\`.`);
}
