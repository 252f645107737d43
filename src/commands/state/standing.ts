import { bold, literal } from "../../bot/markdown.ts";
import { type Standing, standingsOf } from "../../scenes/state.ts";
import { digest } from "../../story/digest.ts";
import { findNamed } from "../../story/lookup.ts";
import { quoted, Refusal } from "../../story/refusal.ts";
import { ENTRY_LIMIT, type Entry } from "../../story/state/state.ts";
import { oneLine } from "../../story/text.ts";
import { type Context, sceneOf } from "../kit/call.ts";
import { named } from "../kit/options.ts";

const AUTHORS = { agent: "Agent", owner: "You", carried: "Carried" };

/** Stands for a fragment in a button's id, where its own would not fit. */
export const handleOf = ({ id }: { id: string }): string => digest(id);

export const whenSet = (exchange: number): string =>
  exchange > 0 ? `exchange ${exchange}` : "the opening";

async function standings(context: Context) {
  const all = await standingsOf(context.store, sceneOf(context));
  return all.map((standing) => ({ ...standing, name: standing.label }));
}

export async function standingAt(context: Context, handle = ""): Promise<Standing> {
  const found = (await standings(context)).find((standing) => handleOf(standing) === handle);
  if (!found) throw new Refusal("That fragment is no longer in this scene. See `/state show`.");
  return found;
}

async function findStanding(context: Context, typed: string): Promise<Standing> {
  const found = findNamed(await standings(context), typed);
  if (found) return found;
  throw new Refusal(
    `No state fragment ${quoted(typed)} is on in this scene. See \`/state show\` and \`/scene fragments\`.`,
  );
}

export const stateFragment = named("Which state fragment", standings, findStanding);

/** Found by `entryOf`, since it depends on the fragment. */
export const stateEntry = named(
  "Which entry: pick it, or give its number",
  async (context, given) => {
    const { entries } = await findStanding(context, given.getString("fragment") ?? "");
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
    lines[0] ?? "Nothing yet.",
  ];
  return [heading.join("\n"), ...lines.slice(1)];
}
