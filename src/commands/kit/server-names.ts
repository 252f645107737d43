import { RESTJSONErrorCodes as Code } from "discord.js";
import { ignoring } from "../../bot/errors.ts";
import type { ServerNameOf } from "../../scenes/player-names.ts";
import type { Call } from "./call.ts";

/** Looks up members of the call's server. Discord is asked only for those not seen lately. */
export const serverNamesFor =
  ({ channel }: Call): ServerNameOf =>
  async (memberId) => {
    const hasLeft = ignoring(Code.UnknownMember, Code.UnknownUser);
    return (await channel?.guild.members.fetch(memberId).catch(hasLeft))?.displayName;
  };
