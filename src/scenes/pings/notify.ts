import type { Store } from "../../storage/store.ts";
import { withId, withoutId } from "../../story/roster.ts";
import { expecting } from "../../story/rounds.ts";
import { partyOf } from "../party.ts";
import { changeOpenScene } from "../status.ts";

/**
 * Sets whether a member is pinged when this scene waits for them. One of the party who has been silent
 * shows by asking that they are back, so rounds wait for them again.
 */
export const setNotified = (store: Store, sceneId: string, memberId: string, on: boolean) =>
  changeOpenScene(store, sceneId, async (scene, { tree }) => {
    if (!on) return { ...scene, notified: withoutId(scene.notified, memberId) };
    const own = (await partyOf(store, scene, tree)).filter(({ id }) => id === memberId);
    const isSilent = own.length > 0 && !own.some(({ active }) => active);
    const roster = isSilent ? expecting(scene.roster, [memberId]) : scene.roster;
    return { ...scene, roster, notified: withId(scene.notified, memberId) };
  });
