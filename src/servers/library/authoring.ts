import { STARTER_FRAGMENTS } from "../../content/starter-fragments.ts";
import { quoted, Refusal } from "../../lib/refusal.ts";
import { oneLine } from "../../lib/text.ts";
import type { Store } from "../../storage/store.ts";
import { type Fragment, keyOf, type Unusable } from "../../story/fragments/fragment.ts";
import {
  byList,
  CARD_LIMIT,
  freeId,
  inList,
  LISTS,
  listFor,
  merged,
  movedTo,
  SERVER_LIMIT,
} from "../../story/fragments/lists.ts";
import { newFragment } from "../../story/fragments/reshape.ts";
import { assertValid } from "../../story/fragments/rules.ts";
import { characterById, editCharacter } from "./characters.ts";
import type { Library } from "./servers.ts";
import { changeServer } from "./servers.ts";

/** Where fragments are kept: with a server, or on one of its cards. */
export interface Shelf extends Library {
  characterId?: string | undefined;
}

type Fragments = readonly Fragment[];

const UNTITLED = "Untitled";

export const fragmentGone = () =>
  new Refusal("That fragment has been deleted or given another ID. Open the list again.");

export async function fragmentsOn({ store, serverId, characterId }: Shelf): Promise<Fragments> {
  if (characterId === undefined) return fragmentsOf(store, serverId);
  return (await characterById({ store, serverId }, characterId)).card.fragments;
}

async function save(shelf: Shelf, change: (all: Fragments) => Fragment[]): Promise<void> {
  const { store, serverId, characterId } = shelf;
  if (characterId === undefined) {
    await changeServer(store, serverId, async (server) => {
      const fragments = change(await fragmentsOf(store, serverId));
      if (fragments.length > SERVER_LIMIT) {
        throw new Refusal(
          `A server holds ${SERVER_LIMIT} fragments, and that would make ${fragments.length}. Make room with \`/fragment delete\`.`,
        );
      }
      await store.fragments.set(serverId, fragments);
      return server;
    });
    return;
  }
  await editCharacter(shelf, characterId, (card) => {
    const fragments = change(card.fragments);
    const full = LISTS.find((list) => inList(fragments, list).length > CARD_LIMIT);
    if (full) throw new Refusal(`A card holds ${CARD_LIMIT} ${full} fragments. Delete one first.`);
    return { ...card, fragments };
  });
}

/** Runs `change` with the shelf to itself. It returns the fragments to save, and a result. */
async function changeShelf<T>(shelf: Shelf, change: (all: Fragments) => [Fragments, T]) {
  let result!: T;
  await save(shelf, (all) => {
    const changed = change(all);
    result = changed[1];
    return byList(changed[0]);
  });
  return result;
}

function withKey(all: Fragments, key: string): Fragment {
  const fragment = all.find((one) => keyOf(one) === key);
  if (!fragment) throw fragmentGone();
  return fragment;
}

export function addFragment(shelf: Shelf, type: Fragment["type"], typed = ""): Promise<Fragment> {
  const label = oneLine(typed) || UNTITLED;
  return changeShelf(shelf, (all) => {
    const fragment = newFragment(type, freeId(type, label, all), label);
    return [[...all, fragment], fragment];
  });
}

/** Saves the edit if it leaves the fragment valid. An untitled one takes its id from its label. */
export function editFragment(shelf: Shelf, key: string, edit: (fragment: Fragment) => Fragment) {
  return changeShelf(shelf, (all) => {
    const before = withKey(all, key);
    const others = all.filter((one) => one !== before);
    const edited = edit(before);
    const titled =
      before.label === UNTITLED && edited.label !== UNTITLED && /^untitled(-\d+)?$/.test(edited.id);
    const after = titled ? { ...edited, id: freeId(edited.type, edited.label, others) } : edited;
    assertValid(after);
    const rival = others.find((one) => keyOf(one) === keyOf(after));
    if (rival) throw new Refusal(`ID: ${quoted(rival.label)} already has it. Choose another.`);
    return [all.map((one) => (one === before ? after : one)), after];
  });
}

/** `position` counts from 1 within the fragment's own list. Resolves to where it ended up. */
export function moveFragment(shelf: Shelf, key: string, position: number): Promise<number> {
  return changeShelf(shelf, (all) => {
    const fragment = withKey(all, key);
    const list = movedTo(inList(all, listFor(fragment)), fragment, position);
    return [[...all.filter((one) => !list.includes(one)), ...list], list.indexOf(fragment) + 1];
  });
}

export function deleteFragment(shelf: Shelf, key: string): Promise<void> {
  return save(shelf, (all) => all.toSpliced(all.indexOf(withKey(all, key)), 1));
}

/** Resolves to the fragments that were replaced, as they were. */
export function importFragments(shelf: Shelf, incoming: Fragments): Promise<Fragment[]> {
  const keys = new Set(incoming.map(keyOf));
  return changeShelf(shelf, (all) => [
    merged(all, incoming),
    all.filter((one) => keys.has(keyOf(one))),
  ]);
}

export async function discardUnusable(
  library: Library,
  characterId: string,
  which: (all: readonly Unusable[]) => Unusable,
): Promise<void> {
  await editCharacter(library, characterId, (card) => {
    const all = card.unusableFragments;
    return { ...card, unusableFragments: all.toSpliced(all.indexOf(which(all)), 1) };
  });
}

/** A server's own fragments, in run order. */
export async function fragmentsOf(store: Store, serverId: string): Promise<readonly Fragment[]> {
  return (await store.fragments.get(serverId)) ?? STARTER_FRAGMENTS;
}
