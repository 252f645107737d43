import { likeliestPersonas, personaCalled, personaOf } from "../servers/library/personas.ts";
import type { Store, Transaction } from "../storage/store.ts";
import { castMemberNames } from "../story/cast.ts";
import { isRound, type Message, type PlayerLine } from "../story/message.ts";
import { lastToWrite, type PartyMember, SEARCH_LIMIT } from "../story/party.ts";
import { personaOfProxy } from "../story/personas.ts";
import { distinctName, type Persona, type ScenePlayer } from "../story/players.ts";
import type { Scene } from "../story/scene.ts";
import { hasStateSaved, namesHeldFrom } from "../story/state/holders.ts";
import { castOf } from "./cast.ts";
import { partyOf } from "./party.ts";
import { activeLines } from "./players.ts";

// Who a member is in a scene. That is fixed when they first write there, and changes only by
// `/persona` in that scene: never by another channel's persona, or by a new server name.

export interface Member {
  id: string;
  /** Their name on the server. */
  name: string;
}

const fixedFor = ({ players }: Scene, id: string) => players.find((it) => it.memberId === id);

/** The persona that a member plays in a scene, or would if they wrote there now. */
export async function personaIn(store: Store, scene: Scene, memberId: string) {
  const fixed = fixedFor(scene, memberId);
  return fixed ? fixed.persona : personaOf(store, scene, memberId);
}

/** The description of whoever wrote under `name`. None if they have changed persona since. */
export async function descriptionIn(
  store: Store,
  scene: Scene,
  { id, name, proxied }: PartyMember,
) {
  const fixed = fixedFor(scene, id);
  if (proxied) {
    const saved = await likeliestPersonas(store, scene, id);
    return personaOfProxy([fixed?.persona ?? [], saved].flat(), name)?.description ?? "";
  }
  const persona = fixed ? fixed.persona : await personaCalled(store, scene, id, name);
  return persona && name.startsWith(persona.name) ? persona.description : "";
}

/** The names that a member's line may not go under. One proxy's name may be shared by several. */
async function takenNames({ store, tree }: Transaction, scene: Scene, id: string, proxied = false) {
  const [cast, party] = await Promise.all([castOf(store, scene), partyOf(store, scene, tree)]);
  const others = party.filter((it) => it.id !== id && !(proxied && it.proxied));
  return [
    ...cast.flatMap(castMemberNames),
    ...others.map(({ name }) => name),
    ...namesHeldFrom(scene, id, proxied),
  ];
}

async function playerAs(tx: Transaction, scene: Scene, member: Member, persona?: Persona) {
  const others = scene.players.filter(({ memberId }) => memberId !== member.id);
  const taken = [...(await takenNames(tx, scene, member.id)), ...others.map(({ name }) => name)];
  return { memberId: member.id, name: distinctName(persona?.name ?? member.name, taken), persona };
}

/** The name of a member's latest line. Scenes from an earlier release have lines, but no `players`. */
async function lastNameOf({ tree }: Transaction, scene: Scene, memberId: string) {
  const isTheirs = ({ authorId, proxied }: PlayerLine) => authorId === memberId && !proxied;
  const linesOf = (message: Message) => (isRound(message) ? message.lines : []);
  const branch = await tree.branchBackTo(
    scene.head,
    (message, count) => linesOf(message).some(isTheirs) || count === SEARCH_LIMIT,
  );
  return [...branch.flatMap(linesOf), ...scene.arrivals].findLast(isTheirs)?.name;
}

async function playerFor(tx: Transaction, scene: Scene, member: Member): Promise<ScenePlayer> {
  const { store } = tx;
  const fixed = fixedFor(scene, member.id);
  if (fixed) return fixed;
  const chosenHere = (await store.personas.get([scene.serverId, member.id]))?.byChannel[
    scene.channelId
  ];
  const name = chosenHere ? undefined : await lastNameOf(tx, scene, member.id);
  if (name === undefined)
    return playerAs(tx, scene, member, await personaOf(store, scene, member.id));
  return { memberId: member.id, name, persona: await personaCalled(store, scene, member.id, name) };
}

function withPlayer(scene: Scene, player: ScenePlayer): Scene {
  const others = scene.players.filter(({ memberId }) => memberId !== player.memberId);
  return { ...scene, players: [...others, player] };
}

/** The scene with who this member is fixed, if it was not yet. */
export async function withPlayerFixed(
  tx: Transaction,
  scene: Scene,
  member: Member,
): Promise<Scene> {
  return fixedFor(scene, member.id) ? scene : withPlayer(scene, await playerFor(tx, scene, member));
}

/** The name that someone's next line goes under. `proxyName` outranks their persona. */
export async function nameIn(tx: Transaction, scene: Scene, member: Member, proxyName?: string) {
  if (proxyName !== undefined) {
    return distinctName(proxyName, await takenNames(tx, scene, member.id, true));
  }
  // A namesake may have joined the cast since.
  const cast = await castOf(tx.store, scene);
  return distinctName((await playerFor(tx, scene, member)).name, cast.flatMap(castMemberNames));
}

/** Someone whom the owner added gets starting values before they write. Erasing needs that name. */
const addedNameWithState = (scene: Scene, id: string) =>
  scene.party?.find((it) => it.memberId === id && !it.rounds && hasStateSaved(scene, it.name))
    ?.name;

/** Changes who a member is in a scene. With no persona, it is their server name. */
export function changePersonaIn(store: Store, sceneId: string, member: Member, persona?: Persona) {
  return store.changeScene(sceneId, async (scene, tx) => {
    const old = fixedFor(scene, member.id);
    const oldName =
      old?.name ?? (await lastNameOf(tx, scene, member.id)) ?? addedNameWithState(scene, member.id);
    const player = await playerAs(tx, scene, member, persona);
    const party = scene.party?.map((it) =>
      it.memberId === member.id && !it.proxied ? { ...it, name: player.name } : it,
    );
    if (oldName === undefined) return { ...scene, party };
    const names = new Set([...(old?.formerNames ?? []), oldName]);
    const formerNames = [...names].filter((name) => name !== player.name);
    return { ...withPlayer(scene, { ...player, formerNames }), party };
  });
}

/** The name that the story knows someone by. If their last post was a proxy's, it is that name. */
export async function playingAs(tx: Transaction, scene: Scene, member: Member) {
  const line = (await activeLines(tx.store, scene)).findLast((it) => it.authorId === member.id);
  const own = (await partyOf(tx.store, scene)).filter(({ id }) => id === member.id);
  const last = line ?? (own.length > 0 ? lastToWrite(own) : undefined);
  return last?.proxied
    ? { name: last.name, proxied: true }
    : { name: await nameIn(tx, scene, member) };
}
