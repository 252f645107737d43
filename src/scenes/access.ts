import { Refusal } from "../lib/refusal.ts";
import { mayPlay } from "../story/roster.ts";
import { mentionOwner, NO_OWNER, type Scene } from "../story/scene.ts";

/** Whoever is asking, with what they are on this server and in this channel. */
export interface Actor {
  id: string;
  name: string;
  manager: boolean;
  managesChannel: boolean;
  gm: boolean;
}

interface Rule<Args extends unknown[]> {
  /** Who is allowed, as help and the manual put it. */
  who: string;
  allows(...args: Args): boolean;
  refusal(...args: Args): string;
}

const serverRules = {
  anyone: { who: "anyone", allows: () => true, refusal: () => "" },
  starter: {
    who: "members with Manage Channels or the GM role",
    allows: (actor) => actor.managesChannel || actor.gm,
    refusal: () =>
      "Starting a scene takes Manage Channels or this server's GM role. Ask someone who has one to start it and hand it to you with `/scene owner`.",
  },
  author: {
    who: "managers and the GM role",
    allows: (actor) => actor.manager || actor.gm,
    refusal: () => "That takes Manage Server or this server's GM role. Ask a manager.",
  },
  manager: {
    who: "managers (Manage Server)",
    allows: (actor) => actor.manager,
    refusal: () => "That takes Manage Server. Ask a manager.",
  },
} satisfies Record<string, Rule<[Actor]>>;

const owns = (actor: Actor, scene: Scene) => actor.id === scene.ownerId;
const ownerOnly = (_: Actor, scene: Scene) =>
  scene.ownerId === NO_OWNER
    ? "Only the scene's owner can do that, and it has none. A manager can take it over with `/scene owner`."
    : `Only the scene's owner, ${mentionOwner(scene)}, can do that. Ask them, or see \`/help\` for what you can do.`;

const sceneRules = {
  table: { who: "anyone in a scene", allows: () => true, refusal: () => "" },
  player: {
    who: "anyone whom the scene's owner has not kept out",
    allows: (actor, scene) => mayPlay(scene, actor.id),
    refusal: (actor, scene) =>
      `${scene.roster.removed.includes(actor.id) ? "You are watching this scene" : "This table is closed to newcomers, so you are watching"}. To play, ask its owner, ${mentionOwner(scene)}.`,
  },
  controls: {
    who: "the owner, and players under `controls: players`",
    allows: (actor, scene) =>
      owns(actor, scene) || (scene.settings.controls === "players" && mayPlay(scene, actor.id)),
    refusal: ownerOnly,
  },
  owner: { who: "the scene's owner", allows: owns, refusal: ownerOnly },
  ownerOrManager: {
    who: "the scene's owner and managers",
    allows: (actor, scene) => owns(actor, scene) || actor.manager,
    refusal: (_, scene) =>
      `Only the scene's owner, ${mentionOwner(scene)}, or a manager can do that. Ask one of them.`,
  },
} satisfies Record<string, Rule<[Actor, Scene]>>;

export type SceneAccess = keyof typeof sceneRules;
export type Access = keyof typeof serverRules | SceneAccess;

export const needsScene = (access: Access): access is SceneAccess => access in sceneRules;

export const whoMay = (access: Access): string => ({ ...serverRules, ...sceneRules })[access].who;

/** Why the actor may not, or undefined if they may. */
export function refusalReason(access: Access, actor: Actor, scene: Scene | undefined) {
  if (!needsScene(access)) {
    const rule: Rule<[Actor]> = serverRules[access];
    return rule.allows(actor) ? undefined : rule.refusal(actor);
  }
  if (!scene) return "There is no scene in this channel. Start one with `/scene start`.";
  const rule: Rule<[Actor, Scene]> = sceneRules[access];
  return rule.allows(actor, scene) ? undefined : rule.refusal(actor, scene);
}

export function authorize(access: Access, actor: Actor, scene: Scene | undefined): void {
  const reason = refusalReason(access, actor, scene);
  if (reason) throw new Refusal(reason);
}
