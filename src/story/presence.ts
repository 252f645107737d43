import { castIdsOf, type Scene } from "./scene.ts";

/** The witnesses of whatever happens while those in `out` are out of the room. */
export const inRoom = (scene: Scene, out: readonly string[] | undefined): string[] =>
  castIdsOf(scene)
    .filter((id) => !out?.includes(id))
    .sort();
