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
export type Command = (typeof commands)[number];

export interface Transfer {
  command: "backup" | "restore";
  file: string;
  replace: boolean;
}

function readTransfer(command: Transfer["command"], args: readonly string[]): Transfer {
  const replace = command === "restore" && args.includes("--replace");
  const [file, ...extra] = args.filter((it) => !(replace && it === "--replace"));
  if (file && !file.startsWith("-") && extra.length === 0) return { command, file, replace };
  const options = command === "restore" ? " [--replace]" : "";
  throw new Refusal(`Name one file: troupe ${command} FILE${options}.`);
}

export function readArguments(args: readonly string[]): Command | Transfer | "help" | "version" {
  if (args.includes("--help") || args.includes("-h") || args[0] === "help") return "help";
  if (args.includes("--version") || args.includes("-v")) return "version";

  const [first = "start", extra] = args;
  if (first === "backup" || first === "restore") return readTransfer(first, args.slice(1));
  const command = commands.find((name) => name === first);
  if (command && extra === undefined) return command;

  // Someone may pass their token here, so only what looks like a word is repeated.
  const word = /^[\w-]{1,20}(?==|$)/.exec(command ? (extra ?? "") : first)?.[0];
  throw new Refusal(
    `Troupe does not know ${word ? `"${word}"` : "that argument"}: give it one of ${commands.join(", ")}, backup, restore, --help or --version.`,
  );
}
