import { MessageType } from "discord.js";
import { unforeseeable, violation } from "../rules/referee.ts";
import { route } from "../server/router.ts";
import { demand, demandUnlocked, findMessage, visibleChannel } from "./access.ts";

const PINS_PER_CHANNEL = 250;

/** Pinning takes Pin Messages. Manage Messages no longer stands in for it. */
function pinnable(request) {
  const channel = visibleChannel(request);
  demand(channel, "PinMessages");
  demand(channel, "ReadMessageHistory");
  demandUnlocked(channel);
  const message = findMessage(request, channel);
  if (message.type === MessageType.ChannelPinnedMessage) {
    throw violation(50021, "a system message cannot be pinned");
  }
  if (channel.archived) throw unforeseeable(50083);
  return message;
}

/** Discord announces a pin in a message of the pinner's, whose id only the gateway gives. */
function pin(request) {
  const message = pinnable(request);
  const { channel } = message;
  if (message.pinned) return;
  if (channel.pins.length >= PINS_PER_CHANNEL) throw unforeseeable(30003);
  message.setPinned(true);
  channel.post({ member: channel.guild.bot, type: MessageType.ChannelPinnedMessage }, {});
}

export const pinRoutes = [
  route("PUT /channels/:channel/messages/pins/:message", pin),
  route("DELETE /channels/:channel/messages/pins/:message", (request) =>
    pinnable(request).setPinned(false),
  ),
];
