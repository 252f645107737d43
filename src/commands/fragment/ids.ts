import { sha256 } from "../../lib/digest.ts";
import {
  type FragmentLocation,
  fragmentGone,
  fragmentsAt,
} from "../../servers/library/authoring.ts";
import { FRAGMENT_TYPES, type Fragment, keyOf } from "../../story/fragments/fragment.ts";
import { inList } from "../../story/fragments/lists.ts";
import type { Context } from "../kit/call.ts";
import { editorLinks } from "../kit/editor.ts";

export const FRAGMENT_ACTIONS = {
  /** The screen of a character, in `../character`, which imports this folder. */
  card: "character",
  list: "fragments",
  add: "fragment-add",
  pick: "fragment-pick",
  panel: "fragment",
  summary: "fragment-summary",
  saveNew: "fragment-created",
  openForm: "fragment-form",
  saveForm: "fragment-form-save",
  test: "fragment-test",
  saveDraft: "fragment-draft-save",
  openDraft: "fragment-draft-edit",
  reviseDraft: "fragment-draft-edited",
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

export const { idOf: idFor, pageOf: pageId, editing: editAction } = editorLinks(FRAGMENT_ACTIONS);

/** Represents a text in a custom id, which holds 100 characters while one name may take 64. */
export const shortHash = (text: string): string => sha256(text, "base64url").slice(0, 12);

export const fragmentHash = (fragment: Fragment): string => shortHash(keyOf(fragment));

/** In a custom id, a list of fragments is named by this or by a character's id. */
export const SERVER_LIST = "server";

export function locationOf({ store, serverId }: Context, name = SERVER_LIST): FragmentLocation {
  return { store, serverId, characterId: name === SERVER_LIST ? undefined : name };
}

/** The two arguments that every action on a fragment starts with: its list and its hash. */
export const refTo = (fragment: Fragment, list = SERVER_LIST) =>
  [list, fragmentHash(fragment)] as const;

/** A fragment's position from 1 among the moods or among the rest, and how many those are. */
export function positionOf(all: readonly Fragment[], fragment: Fragment) {
  const list = inList(all, FRAGMENT_TYPES[fragment.type].list);
  return { position: list.indexOf(fragment) + 1, count: list.length };
}

export async function findFragment(context: Context, [list, hash]: readonly string[]) {
  const location = locationOf(context, list);
  const all = await fragmentsAt(location);
  const fragment = all.find((one) => fragmentHash(one) === hash);
  if (!fragment) throw fragmentGone();
  const ref = refTo(fragment, list);
  return { location, fragment, key: keyOf(fragment), ref, ...positionOf(all, fragment) };
}

export const fragmentListId = (name: string): string => pageId("list", name);
