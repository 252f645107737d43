import { PermissionFlagsBits, PermissionsBitField } from "discord.js";

export const INVITE_PERMISSIONS = 275414895616n;

export const MEMBER_PERMISSIONS = [
  "ViewChannel",
  "SendMessages",
  "SendMessagesInThreads",
  "CreatePublicThreads",
  "EmbedLinks",
  "AttachFiles",
  "ReadMessageHistory",
  "UseApplicationCommands",
];

/** Takes a list of names, or the bits as a number, bigint or string. */
export const bits = (permissions) =>
  Array.isArray(permissions) ? PermissionsBitField.resolve(permissions) : BigInt(permissions);

/** A member's permissions after these overwrites: @everyone's, their roles', then their own. */
export function permissionsOf(member, overwrites = new Map()) {
  const { guild, roles } = member;
  let granted = [guild.everyone, ...roles].reduce((all, role) => all | role.permissions, 0n);
  if (member.id === guild.ownerId || granted & PermissionFlagsBits.Administrator) {
    return PermissionsBitField.All;
  }
  for (const tier of [[guild.everyone], roles, [member]]) {
    const applying = tier.flatMap(({ id }) => overwrites.get(id) ?? []);
    for (const { deny } of applying) granted &= ~deny;
    for (const { allow } of applying) granted |= allow;
  }
  return granted;
}
