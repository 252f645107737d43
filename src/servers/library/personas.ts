import { Refusal } from "../../lib/refusal.ts";
import type { Store } from "../../storage/store.ts";
import { allPersonas, isSamePersona, PERSONA_LIMIT } from "../../story/personas.ts";
import { type Persona, type Personas, plainName } from "../../story/players.ts";
import { changeServer } from "./servers.ts";

export interface PersonaPlace {
  serverId: string;
  channelId: string;
}

const recordOf = async (store: Store, serverId: string, memberId: string): Promise<Personas> =>
  (await store.personas.get([serverId, memberId])) ?? { saved: [], byChannel: {}, latest: null };

export const savedPersonas = async (store: Store, serverId: string, memberId: string) =>
  allPersonas(await recordOf(store, serverId, memberId));

/** The member's persona in this channel, or else the one that they set last on this server. */
export async function personaOf(store: Store, place: PersonaPlace, memberId: string) {
  const { byChannel, latest } = await recordOf(store, place.serverId, memberId);
  return byChannel[place.channelId] ?? latest ?? undefined;
}

/** All of the member's personas, those that they are likeliest to mean in this channel first. */
export async function likeliestPersonas(store: Store, place: PersonaPlace, memberId: string) {
  const record = await recordOf(store, place.serverId, memberId);
  const inUse = [record.byChannel[place.channelId], record.latest].flatMap((it) => it ?? []);
  return [...inUse, ...allPersonas(record)];
}

/** The member's persona that a line's name comes from, in whichever channel they set it. */
export async function personaCalled(
  store: Store,
  place: PersonaPlace,
  memberId: string,
  lineName: string,
) {
  const all = await likeliestPersonas(store, place, memberId);
  // A name that was taken at the table has "(player)" added.
  return all.find(({ name }) => lineName === name || lineName.startsWith(`${name} (player`));
}

/** `change` is given a record whose `saved` holds every persona, so that dropping a choice loses none. */
async function changePersonas(
  store: Store,
  serverId: string,
  memberId: string,
  change: (personas: Personas) => Personas,
): Promise<void> {
  await changeServer(store, serverId, async (server) => {
    const record = await recordOf(store, serverId, memberId);
    const changed = change({ ...record, saved: allPersonas(record) });
    await store.personas.set([serverId, memberId], changed);
    if (server.playerIds.includes(memberId)) return server;
    return { ...server, playerIds: [...server.playerIds, memberId] };
  });
}

/**
 * Saves a persona and chooses it for this channel. It takes the place of `replaced` in the list,
 * though a channel where that one was chosen keeps it.
 */
export async function setPersona(
  store: Store,
  place: PersonaPlace,
  memberId: string,
  wanted: Persona,
  replaced?: Persona,
) {
  const persona = { name: plainName(wanted.name), description: wanted.description.trim() };
  if (!persona.name) throw new Refusal("Name: a persona needs one with a letter or two in it.");
  await changePersonas(store, place.serverId, memberId, ({ saved, byChannel }) => {
    const changed = {
      saved: saved.map((it) => (isSamePersona(it, replaced) ? persona : it)),
      byChannel: { ...byChannel, [place.channelId]: persona },
      latest: persona,
    };
    const all = allPersonas(changed);
    if (all.length > Math.max(PERSONA_LIMIT, saved.length)) {
      throw new Refusal(
        `You can save ${PERSONA_LIMIT} personas on a server. Make room with \`/persona delete\`.`,
      );
    }
    return { ...changed, saved: all };
  });
  return persona;
}

export function clearPersona(store: Store, place: PersonaPlace, memberId: string): Promise<void> {
  return changePersonas(store, place.serverId, memberId, ({ saved, byChannel }) => {
    const { [place.channelId]: _cleared, ...elsewhere } = byChannel;
    return { saved, byChannel: elsewhere, latest: null };
  });
}

export function deletePersona(store: Store, serverId: string, memberId: string, persona: Persona) {
  const isOther = (it: Persona | null) => !isSamePersona(persona, it);
  return changePersonas(store, serverId, memberId, ({ saved, byChannel, latest }) => ({
    saved: saved.filter(isOther),
    byChannel: Object.fromEntries(Object.entries(byChannel).filter(([, it]) => isOther(it))),
    latest: isOther(latest) ? latest : null,
  }));
}
