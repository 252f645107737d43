import { ChannelType } from "discord.js";
import { z } from "zod";
import { filledText, parseBody, snowflake } from "../rules/fields.ts";
import { unforeseeable, violation } from "../rules/referee.ts";
import { route } from "../server/router.ts";
import { demand, demandUnlocked, visibleChannel } from "./access.ts";
import { readBotMessage, writableChannel } from "./messages.ts";

const newThread = z.looseObject({
  name: filledText(100),
  type: z.literal([ChannelType.PublicThread, ChannelType.PrivateThread]).nullish(),
  applied_tags: z.array(snowflake).max(5).default([]),
  auto_archive_duration: z.literal([60, 1440, 4320, 10080]).nullish(),
});

const threadChanges = z
  .object({ name: filledText(100), archived: z.boolean(), locked: z.boolean() })
  .partial();

function visibleThread(request) {
  const thread = visibleChannel(request);
  if (!thread.isThread) throw violation(50024, `#${thread.name} is not a thread`);
  return thread;
}

function startThread(request) {
  const parent = visibleChannel(request);
  if (parent.isThread) throw violation(50024, "a thread cannot hold a thread");
  const { name, type, message, applied_tags: appliedTags } = parseBody(newThread, request.body);
  const owner = parent.guild.bot;
  if (parent.isForum) {
    demand(parent, "SendMessages");
    const tags = parent.tags.filter(({ id }) => appliedTags.includes(id));
    if (parent.tags.length > 0 && tags.length === 0) throw unforeseeable(40067);
    if (tags.some(({ moderated }) => moderated)) demand(parent, "ManageThreads");
    const body = readBotMessage(request, parent, { body: message });
    const post = Object.assign(parent.addThread(name, { owner }), { appliedTags });
    const first = post.post({ id: post.id, member: owner }, body);
    return { ...post.toJson(), message: first.toJson() };
  }
  const isPrivate = type !== ChannelType.PublicThread;
  demand(parent, isPrivate ? "CreatePrivateThreads" : "CreatePublicThreads");
  return parent.addThread(name, { owner, private: isPrivate }).toJson();
}

function changeThread(request) {
  const thread = visibleThread(request);
  const changes = parseBody(threadChanges, request.body);
  if (thread.archived && changes.archived !== false) throw unforeseeable(50083);
  demandUnlocked(thread);
  const ownersChange = changes.archived || changes.name !== undefined;
  const relocks = changes.locked !== undefined && changes.locked !== thread.locked;
  const managing = relocks || (ownersChange && thread.ownerId !== request.discord.botId);
  demand(thread, managing ? "ManageThreads" : "SendMessagesInThreads");
  thread.update(changes);
  return thread.toJson();
}

function threadMember(request) {
  const { id, memberIds, createdAt } = visibleThread(request);
  const { user } = request.params;
  if (!memberIds.has(user)) throw unforeseeable(10007);
  return { id, user_id: user, join_timestamp: createdAt, flags: 0 };
}

export const channelRoutes = [
  route("GET /channels/:channel", (request) => visibleChannel(request).toJson()),
  route("PATCH /channels/:channel", changeThread),
  route("POST /channels/:channel/typing", (request) => writableChannel(request).showBotTyping()),
  route("POST /channels/:channel/threads", startThread),
  route("GET /channels/:channel/thread-members/:user", threadMember),
];
