import type { Store } from "../storage/store.ts";
import { Refusal } from "../story/refusal.ts";
import type { Correction } from "../story/state/corrections.ts";
import { newId } from "./servers.ts";

const HELD_LIMIT = 10;

/** Keeps a correction that cannot be made now. Returns the ticket to fetch it by. */
export async function holdCorrection(
  store: Store,
  sceneId: string,
  wanted: Correction,
  ticket = newId(),
) {
  await store.changeScene(sceneId, (scene) => ({
    ...scene,
    heldCorrections: [...scene.heldCorrections, { ...wanted, ticket }].slice(-HELD_LIMIT),
  }));
  return ticket;
}

export async function takeHeldCorrection(store: Store, sceneId: string, ticket: string) {
  const taken: Correction[] = [];
  await store.changeScene(sceneId, (scene) => {
    taken.push(...scene.heldCorrections.filter((held) => held.ticket === ticket));
    return {
      ...scene,
      heldCorrections: scene.heldCorrections.filter((held) => held.ticket !== ticket),
    };
  });
  if (!taken[0]) throw new Refusal("That change has been tried already. See `/state show`.");
  return taken[0];
}
