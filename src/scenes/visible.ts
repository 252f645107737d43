import { isOwner } from "../story/roster.ts";
import type { Scene } from "../story/scene.ts";
import type { Actor } from "./access.ts";
import type { ChannelAudiences } from "./ports.ts";

/** A member who is using a command, and the channel in which they do. */
export interface Viewer {
  audiences: ChannelAudiences;
  actor: Actor;
  channelId: string;
}

/**
 * The scenes that a member may be told of: their own, and those in channels that they can read.
 * A manager also has those whose channel is deleted, or nobody could open or delete some of them.
 */
export async function visibleScenes<S extends Scene>(viewer: Viewer, scenes: readonly S[]) {
  const { audiences, actor } = viewer;
  // An administrator reads every channel, even one that the bot cannot look up.
  if (actor.administrator) return [...scenes];
  const isOwn = (scene: Scene) => isOwner(scene, actor.id);
  const mayKnow = async (id: string) =>
    id === viewer.channelId ||
    (await audiences.maySee(actor.id, id)) ||
    (actor.manager && (await audiences.isDeleted(id)));
  const channelIds = [...new Set(scenes.filter((it) => !isOwn(it)).map((it) => it.channelId))];
  const answers = await Promise.all(channelIds.map(mayKnow));
  const known = new Set(channelIds.filter((_, at) => answers[at]));
  return scenes.filter((scene) => isOwn(scene) || known.has(scene.channelId));
}
