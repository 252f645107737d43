import type { Interaction } from "discord.js";
import { Refusal } from "../../lib/refusal.ts";
import { assertNotErasing } from "../../privacy/erase.ts";
import { type Access, authorize, needsScene } from "../../scenes/access.ts";
import { assertReadable, sceneIn } from "../../scenes/lifecycle.ts";
import { sceneById } from "../../scenes/lookups.ts";
import { serverOf } from "../../servers/library/servers.ts";
import type { CommonServices, Context } from "./call.ts";

/** Finds out who is asking, and in which scene. */
export async function contextFor(
  services: CommonServices,
  interaction: Interaction<"cached">,
  sceneId?: string,
): Promise<Context> {
  const { store } = services;
  const { guildId: serverId, member, memberPermissions } = interaction;
  const channelId = interaction.channelId ?? "";
  await assertNotErasing(store, serverId);
  const [server, scene] = await Promise.all([
    serverOf(store, serverId),
    sceneId === undefined ? sceneIn(store, channelId) : sceneById(store, sceneId),
  ]);
  if (sceneId !== undefined && scene?.serverId !== serverId) {
    throw new Refusal("That belongs to no scene on this server. See `/scene list`.");
  }
  const actor = {
    id: member.id,
    name: member.displayName,
    manager: memberPermissions.has("ManageGuild"),
    managesChannel: memberPermissions.has("ManageChannels"),
    gm: server.gmRoleId !== null && member.roles.cache.has(server.gmRoleId),
  };
  return { ...services, actor, server, serverId, channelId, scene };
}

/** Refuses a member who lacks the access. A damaged scene is reported, not taken for none. */
export async function assertAccess(
  { store, actor, channelId, scene }: Context,
  access: Access,
): Promise<void> {
  if (!scene && needsScene(access)) await assertReadable(store, channelId);
  authorize(access, actor, scene);
}
