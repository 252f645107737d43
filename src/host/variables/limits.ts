import { z } from "zod";

const list = z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean));

const limit = (usual: number) =>
  z
    .string()
    .regex(/^(off|[1-9]\d*|[1-9]\d{0,2}([,_ ]\d{3})+)$/i, "must be a whole number above 0, or off.")
    .transform((text) => (/off/i.test(text) ? Infinity : Number(text.replace(/\D/g, ""))))
    .prefault(String(usual));

/** "1,000.50" groups thousands, while "2,50" has a decimal comma. */
const GROUPED = /^[1-9]\d{0,2}([,_ ]\d{3})+(\.\d+)?$/;
const PLAIN = /^(\d+|\d*\.\d+|\d+,\d\d?)$/;

/** NaN unless the text is a number, bare or with a sign or word for dollars, and perhaps "a day". */
function readDollars(text: string): number {
  const number = text
    .replace(/\s*(\/\s*|per |a )day$/i, "")
    .replace(/^((US)?\$|USD)\s*|\s*(\$|USD|dollars?)$/gi, "");
  if (GROUPED.test(number)) return Number(number.replace(/[,_ ]/g, ""));
  return PLAIN.test(number) ? Number(number.replace(",", ".")) : Number.NaN;
}

const dollars = z
  .string()
  .transform((text) => (/^off$/i.test(text) ? Infinity : readDollars(text)))
  .refine((amount) => amount > 0, "must be an amount of US dollars above 0, such as 2.50, or off.")
  .prefault("off");

/** The variables that say what servers may spend, and what they may bring. */
export const limitVariables = {
  SECRET_KEY: z
    .string()
    .min(32, "must be at least 32 random characters: remove it and run `troupe setup`.")
    .optional()
    .describe("Encrypts servers' own API keys. Setup generates it. Changing it locks them."),
  ALLOW_PRIVATE_ENDPOINTS: z
    .stringbool("must be true or false.")
    .prefault("false")
    .describe("Whether servers' own endpoints may be on this machine or a private network."),
  CHARACTER_MODELS: list
    .optional()
    .describe("Other models at MODEL_URL that a character may be given, separated by commas."),
  ALLOWED_SERVERS: list
    .transform((ids) => (ids.join().toLowerCase() === "all" ? ("all" as const) : ids))
    .refine(
      (ids) => ids === "all" || ids.every((id) => /^\d{15,20}$/.test(id)),
      "must be server ids, separated by commas, or all.",
    )
    .optional()
    .describe("The ids of the servers that may use your models, or all. Without it, your own may."),
  HOST_DAILY_TOKENS: limit(100_000_000).describe(
    "The tokens of your models that all servers together may use in a day, or off.",
  ),
  HOST_DAILY_COST: dollars.describe(
    "The dollars that all servers together may spend in a day, where your provider reports cost, or off.",
  ),
  SERVER_DAILY_TOKENS: limit(20_000_000).describe(
    "The tokens of your models that one server may use in a day, or off.",
  ),
  PLAYER_DAILY_TOKENS: limit(8_000_000).describe(
    "The tokens of your models that one player may use in a day on one server, or off.",
  ),
  PLAYER_STARTS_PER_MINUTE: limit(30).describe(
    "The rounds, new takes, asides, translations, recaps and tests that a player may start in a minute, or off.",
  ),
  CONCURRENT_CALLS: limit(8).describe("How many calls to your models may run at once, or off."),
};
