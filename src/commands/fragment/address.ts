import { sha256 } from "../../lib/digest.ts";
import { fragmentGone, fragmentsOn, type Shelf } from "../../servers/library/authoring.ts";
import { type Fragment, keyOf } from "../../story/fragments/fragment.ts";
import type { Context } from "../kit/call.ts";
import { editorOf } from "../kit/editor.ts";

export const ACTIONS = {
  /** The screen of a character, in `../character`, which imports this folder. */
  card: "character",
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

export const { idOf, pageOf, editing } = editorOf(ACTIONS);

/** Stands for a text in a custom id, which holds 100 characters where one name may take 64. */
export const handleFor = (text: string): string => sha256(text, "base64url").slice(0, 12);

export const handleOf = (fragment: Fragment): string => handleFor(keyOf(fragment));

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

export async function fragmentAt(context: Context, [name, handle]: readonly string[]) {
  const shelf = shelfAt(context, name);
  const all = await fragmentsOn(shelf);
  const fragment = all.find((one) => handleOf(one) === handle);
  if (!fragment) throw fragmentGone();
  return { shelf, all, fragment, key: keyOf(fragment), address: addressOf(shelf, fragment) };
}

export const shelfId = (name: string): string => pageOf("shelf", name);
