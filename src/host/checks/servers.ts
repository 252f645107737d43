import { ChannelType, PermissionsBitField, type REST, Routes } from "discord.js";
import { z } from "zod";
import { inviteLink, permissionProblem } from "../../bot/permissions.ts";
import { counted } from "../../lib/text.ts";
import type { Config } from "../config.ts";
import { discordRest, explainOutage } from "./bot.ts";
import { type CheckResult, failure, ok, warning } from "./result.ts";

const bits = z.coerce.bigint();
const serversSchema = z.array(z.object({ id: z.string(), name: z.string() }));
const rolesSchema = z.array(z.object({ id: z.string(), permissions: bits }));
const memberSchema = z.object({ roles: z.array(z.string()) });
const channelsSchema = z.array(
  z.object({
    name: z.string(),
    type: z.number(),
    permission_overwrites: z
      .array(z.object({ id: z.string(), allow: bits, deny: bits }))
      .default([]),
  }),
);

type Server = z.infer<typeof serversSchema>[number];
type Channel = z.infer<typeof channelsSchema>[number];

const CHANNELS_SHOWN = 3;
const SERVERS_CHECKED = 200;

export function noServerSentence(applicationId: string): string {
  return `The bot is in no server yet: invite it with ${inviteLink(applicationId)}`;
}

/** Discord lists only the bot's first 200 servers. */
export async function listServers(rest: REST): Promise<Server[]> {
  return serversSchema.parse(await rest.get(Routes.userGuilds()));
}

export async function* checkServers(
  discord: Config["discord"],
  applicationId: string,
): AsyncGenerator<CheckResult> {
  const rest = discordRest(discord);
  try {
    const servers = await listServers(rest);
    if (servers.length === 0) yield warning(noServerSentence(applicationId));
    const bot = z.object({ id: z.string() }).parse(await rest.get(Routes.user()));
    for (const server of servers) yield* await checkServer(rest, server, bot.id);
    if (servers.length === SERVERS_CHECKED) {
      yield warning(`Only the first ${SERVERS_CHECKED} servers were checked.`);
    }
  } catch (error) {
    yield failure(explainOutage(error, discord));
  }
}

async function checkServer(rest: REST, server: Server, botId: string): Promise<CheckResult[]> {
  const [roles, member, channels] = await Promise.all([
    rest.get(Routes.guildRoles(server.id)).then(rolesSchema.parse),
    rest.get(Routes.guildMember(server.id, botId)).then(memberSchema.parse),
    rest.get(Routes.guildChannels(server.id)).then(channelsSchema.parse),
  ]);
  const granted = roles
    .filter(({ id }) => id === server.id || member.roles.includes(id))
    .map(({ permissions }) => permissions);
  // Overwrites apply in this order: @everyone's, which has the server's id, the roles', the bot's.
  const holders = [[server.id], member.roles, [botId]];

  const visible = channels
    .filter(({ type }) => type === ChannelType.GuildText || type === ChannelType.GuildForum)
    .map((channel) => ({ channel, has: permissionsIn(channel, granted, holders) }))
    .filter(({ has }) => has.has("ViewChannel"))
    .map(({ channel: { name, type }, has }) =>
      permissionProblem(has, { name, thread: type === ChannelType.GuildForum }),
    );
  const playable = visible.filter((problem) => !problem?.blocking).length;
  // If any channel is playable, a read-only one (such as #rules) is taken as intended.
  const problems = visible
    .filter((problem) => problem !== undefined)
    .filter(({ blocking }) => playable === 0 || !blocking);

  const results = [
    playable > 0
      ? ok(`Scenes can be played in ${counted(playable, "channel")}.`)
      : failure(
          "No channel can host a scene: allow View Channel and Send Messages for the bot in one, under Edit Channel > Permissions.",
        ),
    ...problems.slice(0, CHANNELS_SHOWN).map(({ sentence }) => warning(sentence)),
  ];
  if (problems.length > CHANNELS_SHOWN) {
    results.push(
      warning(
        `Permissions are also missing in ${counted(problems.length - CHANNELS_SHOWN, "channel")}: check the bot's role under Server Settings > Roles.`,
      ),
    );
  }
  // Control characters in a server's or channel's name would act on the host's terminal.
  return results.map(({ level, sentence }) => ({
    level,
    sentence: `${server.name}: ${sentence}`.replace(/\p{Cc}/gu, " "),
  }));
}

function permissionsIn(channel: Channel, granted: bigint[], holders: string[][]) {
  const permissions = new PermissionsBitField(granted);
  if (permissions.has("Administrator")) return permissions;
  for (const ids of holders) {
    const overwrites = channel.permission_overwrites.filter(({ id }) => ids.includes(id));
    permissions.remove(overwrites.map(({ deny }) => deny));
    permissions.add(overwrites.map(({ allow }) => allow));
  }
  return permissions;
}
