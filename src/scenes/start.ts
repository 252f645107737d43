import type { Store } from "../storage/store.ts";
import { findNamed } from "../story/lookup.ts";
import { newScene, type Scene } from "../story/scene.ts";
import { STARTER_CAST, STARTER_PREMISE, STARTER_TITLE } from "../story/starter-cast.ts";
import { oneLine } from "../story/text.ts";
import { roleFor } from "./cast.ts";
import { addCharacter, type Character, characterById } from "./characters.ts";
import { withGreetings } from "./greetings.ts";
import { assertVacant } from "./lifecycle.ts";
import type { Place } from "./personas.ts";
import type { Backstage } from "./ports.ts";
import { changeServer, newId, serverOf } from "./servers.ts";

export interface Opening extends Place {
  owner: { id: string; name: string };
  title: string | undefined;
  premise: string | undefined;
  character: Character | undefined;
}

/** The starters as this server has them, brought back if it has deleted them. */
async function starterCast(store: Store, serverId: string): Promise<Character[]> {
  const cast: Character[] = [];
  for (const card of STARTER_CAST) {
    const own = findNamed((await serverOf(store, serverId)).characters, card.name);
    cast.push(
      await (own ? characterById(store, serverId, own.id) : addCharacter(store, serverId, card)),
    );
  }
  return cast;
}

/** Saves a new scene with its greetings. The caller shows it once the table has been told. */
export async function startScene(house: Backstage, opening: Opening): Promise<Scene> {
  const { store, clock } = house;
  const { serverId, channelId, character, premise } = opening;
  const cast = character ? [character] : await starterCast(store, serverId);
  const readyMade = !character && !premise;
  let scene = newScene({
    id: newId(),
    serverId,
    channelId,
    ownerId: opening.owner.id,
    title:
      oneLine(opening.title ?? "") ||
      (readyMade ? STARTER_TITLE : (character?.card.name ?? "Untitled scene")),
    premise: readyMade ? STARTER_PREMISE : (premise ?? ""),
    startedAt: clock.now(),
    cast: cast.map(roleFor),
  });

  await changeServer(store, serverId, async (server) => {
    await assertVacant(store, channelId);
    await store.tree(scene.id).plant(scene.startedAt);
    scene = await withGreetings(house, scene, opening.owner);
    await store.scenes.set(scene.id, scene);
    // Listed before it goes live, so that no scene in play is missing from its server's index.
    const listed = { ...server, sceneIds: [...server.sceneIds, scene.id] };
    await store.servers.set(serverId, listed);
    await store.channels.set(channelId, scene.id);
    return listed;
  });
  return scene;
}
