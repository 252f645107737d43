import { castOf, findMember } from "../scenes/cast.ts";
import { findCharacter } from "../scenes/characters.ts";
import type { Scene } from "../story/scene.ts";
import type { Context } from "./kit/call.ts";
import { named } from "./kit/options.ts";

/** For options of commands whose access has already found a scene. */
export function sceneOf({ scene }: Context): Scene {
  if (!scene) throw new Error("This option needs a command that is used in a scene");
  return scene;
}

export const libraryCharacter = (description: string) =>
  named(
    description,
    async ({ server }) => server.characters,
    ({ store, serverId }, typed) => findCharacter(store, serverId, typed),
  );

export const castMember = (description: string) =>
  named(
    description,
    (context) => castOf(context.store, sceneOf(context)),
    (context, typed) => findMember(context.store, sceneOf(context), typed),
  );
