import { createHash } from "node:crypto";
import { customId } from "../../bot/custom-id.ts";
import { fragmentGone, fragmentsOn, type Shelf } from "../../scenes/authoring.ts";
import { type Fragment, keyOf } from "../../story/fragments/fragment.ts";
import type { Context } from "../kit/call.ts";

/** The editor's actions. Its views lead to each other in circles, so they link by name. */
export const ACTIONS = {
  shelf: "fragments",
  add: "fragment-add",
  pick: "fragment-pick",
  panel: "fragment",
  readyMade: "fragment-ready-made",
  openField: "fragment-field",
  saveField: "fragment-save",
  choose: "fragment-choose",
  toggle: "fragment-toggle",
  openMove: "fragment-move",
  saveMove: "fragment-moved",
  askDelete: "fragment-delete",
  delete: "fragment-deleted",
  outcomes: "outcomes",
  outcome: "outcome",
  pickOutcome: "outcome-pick",
  openNewOutcome: "outcome-add",
  saveNewOutcome: "outcome-added",
  openOutcomeField: "outcome-field",
  saveOutcomeField: "outcome-save",
  openOutcomeMove: "outcome-move",
  saveOutcomeMove: "outcome-moved",
  askRemoveOutcome: "outcome-remove",
  removeOutcome: "outcome-removed",
  unusable: "unusable",
  pickUnusable: "unusable-pick",
  discard: "unusable-discard",
} as const;

type Args = readonly string[];

export const idOf = (name: keyof typeof ACTIONS, args: Args, ...more: string[]): string =>
  customId(ACTIONS[name], ...args, ...more);

/** The first page of a screen or picker. */
export const pageOf = (name: keyof typeof ACTIONS, args: Args): string => idOf(name, args, "0");

/** A custom id holds 100 characters, and one id or option name may take 64 of them. */
export const digest = (text: string): string =>
  createHash("sha256").update(text).digest("base64url").slice(0, 12);

export const handleOf = (fragment: Fragment): string => digest(keyOf(fragment));

/** A shelf's name in a custom id is this, or a character's id. */
export const SERVER = "server";

export const shelfAt = ({ store, serverId }: Context, name = SERVER): Shelf => ({
  store,
  serverId,
  characterId: name === SERVER ? undefined : name,
});

/** The two arguments that every action on a fragment starts with. */
export const addressOf = ({ characterId }: Shelf, fragment: Fragment): [string, string] => [
  characterId ?? SERVER,
  handleOf(fragment),
];

export async function fragmentAt(context: Context, [name, handle]: Args) {
  const shelf = shelfAt(context, name);
  const all = await fragmentsOn(shelf);
  const fragment = all.find((one) => handleOf(one) === handle);
  if (!fragment) throw fragmentGone();
  return { shelf, all, fragment, key: keyOf(fragment), address: addressOf(shelf, fragment) };
}
