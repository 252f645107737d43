import { DiscordAPIError, type RESTJSONErrorCodes } from "discord.js";

export function refusedWith(error: unknown, ...codes: RESTJSONErrorCodes[]): boolean {
  return error instanceof DiscordAPIError && codes.some((code) => code === error.code);
}

/** For `catch`: these refusals become undefined, and any other error is thrown on. */
export function ignoring(...codes: RESTJSONErrorCodes[]) {
  return (error: unknown): undefined => {
    if (!refusedWith(error, ...codes)) throw error;
  };
}
