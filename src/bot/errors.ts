import { DiscordAPIError, type RESTJSONErrorCodes } from "discord.js";

export function refusedWith(error: unknown, ...codes: RESTJSONErrorCodes[]): boolean {
  return error instanceof DiscordAPIError && codes.some((code) => code === error.code);
}
