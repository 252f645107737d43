import { parseArgs } from "node:util";
import { Refusal } from "../lib/refusal.ts";

export const usage = `Troupe hosts group roleplay in Discord.

Usage: troupe [command]

Commands:
  start          Run the bot (the default). The first time, it guides you through setup.
  setup          Choose the bot's token and model, and save them in .env.
  doctor         Check the token, the models, the database and each server's permissions.
  backup FILE    Copy the database to a new file. The bot may be running.
  restore FILE   Fill the database from a backup. With --replace, erase what it holds first.

Options:
  -h, --help     Show this help.
  -v, --version  Show the version.

Settings come from the environment, or from .env in the current folder.`;

const commands = ["start", "setup", "doctor"] as const;
export type CliCommand = (typeof commands)[number];

export interface TransferArguments {
  command: "backup" | "restore";
  file: string;
  replace: boolean;
}

const options = {
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
  replace: { type: "boolean" },
} as const;

export function readArguments(args: string[]): CliCommand | TransferArguments | "help" | "version" {
  // Strict mode's errors would quote the argument, which may be a secret.
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true });
  // A flag must be a whole argument, or "-verbose" would count as -v.
  const flags = tokens.flatMap((it) =>
    it.kind === "option" && it.rawName === args[it.index] ? it.name : [],
  );
  const [first = "start", extra] = args;
  if (flags.includes("help") || first === "help") return "help";
  if (flags.includes("version")) return "version";

  if (first === "backup" || first === "restore") {
    const [, file] = positionals;
    const replace = first === "restore" && flags.includes("replace");
    const fits = file && file !== "-" && args.length === (replace ? 3 : 2);
    if (fits) return { command: first, file, replace };
    const hint = first === "restore" ? " [--replace]" : "";
    throw new Refusal(`Name one file: troupe ${first} FILE${hint}.`);
  }
  const command = commands.find((name) => name === first);
  if (command && extra === undefined) return command;

  // An argument may be a misplaced token, so the message repeats only a short word.
  const word = /^[\w-]{1,20}(?==|$)/.exec(command ? (extra ?? "") : first)?.[0];
  throw new Refusal(
    `Troupe does not know ${word ? `"${word}"` : "that argument"}: give it one of ${commands.join(", ")}, backup, restore, --help or --version.`,
  );
}
