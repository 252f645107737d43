import { Refusal } from "../lib/refusal.ts";
import { theOwners } from "../story/owners.ts";
import { isOwner, mayPlay } from "../story/roster.ts";
import { mentionOwner, NO_OWNER, type Scene } from "../story/scene.ts";

/** Whoever is asking, with what they are on this server and in this channel. */
export interface Actor {
  id: string;
  name: string;
  administrator: boolean;
  manager: boolean;
  managesChannel: boolean;
  gm: boolean;
}

// Each rule gives the reason why the actor may not, or undefined if they may.

const serverRules = {
  anyone: () => undefined,
  starter: ({ managesChannel, gm }: Actor) =>
    managesChannel || gm
      ? undefined
      : "Starting a scene takes Manage Channels or this server's GM role. Ask someone who has one to start it and hand it to you with `/scene owner`.",
  author: ({ manager, gm }: Actor) =>
    manager || gm ? undefined : "That takes Manage Server or this server's GM role. Ask a manager.",
  manager: ({ manager }: Actor) =>
    manager ? undefined : "That takes Manage Server. Ask a manager.",
};

const sceneRules = {
  table: () => undefined,
  player({ id }: Actor, scene: Scene) {
    if (mayPlay(scene, id)) return undefined;
    const watching = scene.roster.removed.includes(id)
      ? "You are watching this scene"
      : "This table is closed to newcomers, so you are watching";
    return `${watching}. To play, ask its owner, ${mentionOwner(scene)}.`;
  },
  controls: (actor: Actor, scene: Scene) =>
    scene.settings.controls === "players" && mayPlay(scene, actor.id)
      ? undefined
      : ownerOnly(actor, scene),
  ownState: (actor: Actor, scene: Scene) =>
    scene.settings.ownState && mayPlay(scene, actor.id) ? undefined : ownerOnly(actor, scene),
  owner: ownerOnly,
  ownerOrManager: (actor: Actor, scene: Scene) =>
    isOwner(scene, actor.id) ? undefined : soleOwnerOrManager(actor, scene),
  soleOwnerOrManager,
};

/** The one rule that leaves co-owners out, for what would let them oust the owner. */
function soleOwnerOrManager({ id, manager }: Actor, scene: Scene) {
  return id === scene.ownerId || manager
    ? undefined
    : `Only the scene's owner, ${mentionOwner(scene)}, or a manager can do that. Ask one of them.`;
}

function ownerOnly({ id }: Actor, scene: Scene) {
  if (isOwner(scene, id)) return undefined;
  return scene.ownerId === NO_OWNER && scene.coOwnerIds.length === 0
    ? "Only the scene's owner can do that, and it has none. A manager can take it over with `/scene owner`."
    : `Only ${theOwners(scene)} can do that. Ask them, or see \`/help\` for what you can do.`;
}

export type SceneAccess = keyof typeof sceneRules;
export type Access = keyof typeof serverRules | SceneAccess;

export const needsScene = (access: Access): access is SceneAccess => access in sceneRules;

export function refusalReason(access: Access, actor: Actor, scene: Scene | undefined) {
  if (!needsScene(access)) return serverRules[access](actor);
  if (!scene) return "There is no scene in this channel. Start one with `/scene start`.";
  return sceneRules[access](actor, scene);
}

export function authorize(access: Access, actor: Actor, scene: Scene | undefined): void {
  const reason = refusalReason(access, actor, scene);
  if (reason) throw new Refusal(reason);
}
