import { Refusal } from "../../lib/refusal.ts";
import type { Store } from "../../storage/store.ts";
import type { Roster } from "../../story/roster.ts";
import { assertPlaying, changeOpenScene } from "../status.ts";

export function changeRoster(store: Store, id: string, change: (old: Roster) => Partial<Roster>) {
  return changeOpenScene(store, id, (scene) => ({
    ...scene,
    roster: { ...scene.roster, ...change(scene.roster) },
  }));
}

export async function closeRoundNow(store: Store, sceneId: string): Promise<void> {
  await store.changeScene(sceneId, (scene) => {
    assertPlaying(scene);
    if (scene.settings.replies === "manual") {
      throw new Refusal("In this scene the owner chooses who speaks, with `/cast speak`.");
    }
    if (scene.arrivals.length === 0) {
      throw new Refusal(
        "Nobody has written since the last reply. Write first, or use `/reply continue`.",
      );
    }
    return { ...scene, called: true };
  });
}
