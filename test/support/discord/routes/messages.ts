import { z } from "zod";
import { parseBody } from "../rules/fields.ts";
import { readMessage } from "../rules/messages.ts";
import { invalidField, violation } from "../rules/referee.ts";
import { BUCKETS } from "../server/rate-limits.ts";
import { route } from "../server/router.ts";
import { demand, demandEditable, demandUnlocked, findMessage, visibleChannel } from "./access.ts";

const NONCE_MS = 3 * 60_000;

const id = z.string().regex(/^\d+$/).transform(BigInt).optional();
const page = z
  .object({
    limit: z.coerce.number().int().min(1).max(100).default(50),
    before: id,
    after: id,
    around: id,
  })
  .refine(
    (it) => [it.before, it.after, it.around].filter((at) => at !== undefined).length <= 1,
    "before, after and around exclude each other.",
  );

export function writableChannel(request) {
  const channel = visibleChannel(request);
  if (channel.isForum) throw violation(50008, "a forum holds posts, not messages");
  demand(channel, channel.sendPermission);
  demandUnlocked(channel);
  return channel;
}

/** Unlike webhooks and interactions, the bot's own messages need leave to embed and attach. */
export function readBotMessage(request, channel, { body = request.body, previous } = {}) {
  if (body?.embeds?.length) demand(channel, "EmbedLinks");
  if (request.files.length > 0) demand(channel, "AttachFiles");
  return readMessage(request, { body, previous });
}

function history(request) {
  const channel = visibleChannel(request);
  const { limit, before, after, around } = parseBody(page, request.query);
  if (!channel.can(channel.guild.bot, "ReadMessageHistory")) {
    request.flag(50013, `the bot lacks ReadMessageHistory in #${channel.name}`);
    return [];
  }
  const all = channel.messages;
  const countBelow = (bound) => all.filter((message) => BigInt(message.id) < bound).length;
  let end = before === undefined ? all.length : countBelow(before);
  if (after !== undefined) end = countBelow(after + 1n) + limit;
  if (around !== undefined) end = countBelow(around) + Math.ceil(limit / 2);
  return all
    .slice(Math.max(0, end - limit), end)
    .reverse()
    .map((message) => message.toJson());
}

function fetchOne(request) {
  const channel = visibleChannel(request);
  demand(channel, "ReadMessageHistory");
  return findMessage(request, channel).toJson();
}

function repliedTo(channel, reference) {
  if (!reference) return undefined;
  demand(channel, "ReadMessageHistory");
  const message = channel.log.get(reference.message_id);
  if (message && !message.deleted && !message.ephemeral) return message;
  if (reference.fail_if_not_exists === false) return undefined;
  throw invalidField("message_reference", "Unknown message", { foreseeable: !message?.deleted });
}

function create(request) {
  const channel = writableChannel(request);
  const body = readBotMessage(request, channel);
  const { nonce, enforce_nonce, message_reference } = request.body;
  const since = request.discord.now() - NONCE_MS;
  const first =
    enforce_nonce && nonce
      ? channel.messages.find((it) => it.origin.nonce === nonce && it.createdAt > since)
      : undefined;
  const replyTo = repliedTo(channel, message_reference);
  const message = first ?? channel.post({ member: channel.guild.bot, nonce, replyTo }, body);
  return { ...message.toJson(), nonce };
}

function edit(request) {
  const channel = visibleChannel(request);
  const message = findMessage(request, channel);
  if (!message.fromBot) throw violation(50005, `that message is ${message.name}'s`);
  demandEditable(message);
  demandUnlocked(channel);
  return message.revise(readBotMessage(request, channel, { previous: message })).toJson();
}

function remove(request) {
  const channel = visibleChannel(request);
  const message = findMessage(request, channel);
  if (!message.fromBot) demand(channel, "ManageMessages");
  message.remove({ byBot: true });
}

export const messageRoutes = [
  route("GET /channels/:channel/messages", history),
  route("POST /channels/:channel/messages", create, { bucket: BUCKETS.send }),
  route("GET /channels/:channel/messages/:message", fetchOne),
  route("PATCH /channels/:channel/messages/:message", edit, { bucket: BUCKETS.edit }),
  route("DELETE /channels/:channel/messages/:message", remove),
];
