import { block, bold, literal } from "../../bot/markdown.ts";
import { isShared, type Standing, standingsOf } from "../../scenes/state.ts";
import { digest } from "../../story/digest.ts";
import { findNamed, sameName } from "../../story/lookup.ts";
import { quoted, Refusal } from "../../story/refusal.ts";
import { fragmentIdOf, playerOf } from "../../story/state/slots.ts";
import { ENTRY_LIMIT, type Entry } from "../../story/state/state.ts";
import { oneLine } from "../../story/text.ts";
import { AUTHORS } from "../inspector/blocks.ts";
import { type Context, sceneOf } from "../kit/call.ts";
import { named, optional } from "../kit/options.ts";
import { bullets } from "../kit/report.ts";

/** Stands for a fragment in a button's id, where its own would not fit. */
export const handleOf = ({ id }: { id: string }): string => digest(id);

export const whenSet = (exchange: number): string =>
  exchange > 0 ? `exchange ${exchange}` : "the opening";

const standings = (context: Context) => standingsOf(context.store, sceneOf(context));

export async function standingAt(context: Context, handle = ""): Promise<Standing> {
  const found = (await standings(context)).find((standing) => handleOf(standing) === handle);
  if (!found) throw new Refusal("That fragment is no longer in this scene. See `/state show`.");
  return found;
}

/** A fragment with its one slot, or with one for each player. */
export interface Slots {
  id: string;
  name: string;
  slots: Standing[];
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

export function slotFor({ name, slots }: Slots, player: string | undefined): Standing {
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
        (it) => isShared(it) || context.actor.id === context.scene?.ownerId,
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

export function entryOf({ entries, label }: Standing, typed: string): Entry {
  const byText = findNamed(
    entries.map((entry) => ({ ...entry, name: entry.text })),
    typed,
  );
  const entry = byText ?? (/^\d+$/.test(typed) ? entries[Number(typed) - 1] : undefined);
  if (!entry)
    throw new Refusal(`${quoted(label)} has no entry ${quoted(typed)}. See \`/state show\`.`);
  return entry;
}

export const isEditable = ({ fragment }: Standing): boolean => fragment?.enabled === true;

function remarks({ fragment, entries }: Standing): string[] {
  if (!fragment) return ["Deleted, read-only"];
  if (!fragment.enabled) return ["Off, read-only"];
  if (fragment.mode === "value") return [];
  return [
    `${entries.length} of ${ENTRY_LIMIT}`,
    ...(entries.length >= ENTRY_LIMIT ? ["Full"] : []),
  ];
}

function howItFills({ fragment }: Standing): string {
  if (!fragment?.enabled) return "";
  const byHand = `\`/state ${fragment.mode === "value" ? "set" : "add"}\``;
  return fragment.update === "manual"
    ? `Use ${byHand}.`
    : `The story fills it in, or use ${byHand}.`;
}

/** A fragment's heading and each of its entries, as blocks that can be paged apart. */
export function standingBlocks(standing: Standing): string[] {
  const { label, fragment, entries } = standing;
  const lone = fragment?.mode === "value" && entries.length === 1;
  const lines = entries.map(
    ({ text, by, exchange }, index) =>
      `${lone ? "" : `${index + 1}. `}${literal(text)}\n-# ${AUTHORS[by]}, ${whenSet(exchange)}`,
  );
  const merging = fragment?.mode === "value" && entries.length > 1;
  const heading = [
    [bold(label), ...remarks(standing)].join(" · "),
    ...(merging
      ? ["-# These are its value together. The next update replaces them with one value."]
      : []),
    lines[0] ?? `Nothing yet. ${howItFills(standing)}`.trim(),
  ];
  return [heading.join("\n"), ...lines.slice(1)];
}

/** The same for players, who have no use for who set what and when. */
export function plainBlock({ label, fragment, entries }: Standing): string {
  const texts = entries.map(({ text }) => literal(text));
  return block(
    label,
    (fragment?.mode === "value" ? texts.join("\n") : bullets(texts)) || "Nothing yet.",
  );
}
