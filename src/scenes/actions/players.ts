import type { Store, Transaction } from "../../storage/store.ts";
import { isKnownMember } from "../../story/players.ts";
import { type Roster, withId, withoutId } from "../../story/roster.ts";
import { expecting } from "../../story/rounds.ts";
import type { Scene } from "../../story/scene.ts";
import { hasStateSaved } from "../../story/state/holders.ts";
import { partyListOf, partyOf } from "../party.ts";
import { type Member, nameIn } from "../personas.ts";
import { changeOpenScene } from "../status.ts";

interface PlayersChange {
  add?: Member;
  /** The id of a member to keep out. */
  remove?: string;
  /** The name of a silent character who is no longer played. */
  dismiss?: string;
  closed?: boolean;
}

const withRoster = (scene: Scene, change: Partial<Roster>): Scene => ({
  ...scene,
  roster: { ...scene.roster, ...change },
});

async function withPartyInvited({ store, tree }: Transaction, scene: Scene): Promise<Scene> {
  const ids = (await partyOf(store, scene, tree)).map(({ id }) => id).filter(isKnownMember);
  return withRoster(scene, { invited: ids.reduce(withId, scene.roster.invited) });
}

/** Lists a member under the name that they would write in now. Who they are is not yet fixed by that. */
async function withAdded(tx: Transaction, before: Scene, member: Member): Promise<Scene> {
  const { invited, removed, left } = before.roster;
  const scene = withRoster(before, {
    ...expecting(before.roster, [member.id]),
    invited: withId(invited, member.id),
    removed: withoutId(removed, member.id),
    left: withoutId(left, member.id),
  });
  const party = await partyListOf(tx.tree, scene);
  if (party.some(({ memberId, rounds }) => memberId === member.id && !rounds)) return scene;
  const entry = { memberId: member.id, name: await nameIn(tx, scene, member), proxied: false };
  return { ...scene, party: [...party, entry] };
}

const withRemoved = (scene: Scene, id: string): Scene =>
  withRoster(scene, {
    invited: withoutId(scene.roster.invited, id),
    removed: withId(scene.roster.removed, id),
  });

/** Unlists a character. A member who has no other is then away, as if they had used `/leave`. */
async function withDismissed(tx: Transaction, scene: Scene, name: string): Promise<Scene> {
  const before = await partyOf(tx.store, scene, tx.tree);
  const gone = before
    .map(({ id }) => id)
    .filter((id) => isKnownMember(id) && !before.some((it) => it.id === id && it.name !== name));
  // Of someone who never wrote, only their entry says whose the starting values are. Erasing needs that.
  const party = (await partyListOf(tx.tree, scene)).filter(
    (it) => it.name !== name || (!it.rounds && hasStateSaved(scene, name)),
  );
  return withRoster({ ...scene, party }, { left: gone.reduce(withId, scene.roster.left) });
}

export function changePlayers(store: Store, sceneId: string, change: PlayersChange) {
  const { add, remove, dismiss, closed } = change;
  return changeOpenScene(store, sceneId, async (before, tx) => {
    let scene = before;
    if (dismiss) scene = await withDismissed(tx, scene, dismiss);
    if (closed && !scene.roster.closed) scene = await withPartyInvited(tx, scene);
    if (add) scene = await withAdded(tx, scene, add);
    if (remove) scene = withRemoved(scene, remove);
    return withRoster(scene, { closed: closed ?? scene.roster.closed });
  });
}
