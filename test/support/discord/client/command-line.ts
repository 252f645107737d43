import { ApplicationCommandType, ApplicationCommandOptionType as Option } from "discord.js";
import { isBranch, suitsOption } from "../rules/commands.ts";
import { Resolved } from "./resolved.ts";

const ENTITY_KINDS = {
  [Option.User]: ["user"],
  [Option.Role]: ["role"],
  [Option.Channel]: ["channel"],
  [Option.Mentionable]: ["user", "role"],
};

export function findCommand({ discord }, type, name) {
  const command = discord.commands.find(
    (it) => it.type === type && it.name === name && (it.contexts?.includes(0) ?? true),
  );
  if (!command) throw new Error(`No command "${name}" is registered.`);
  return command;
}

/**
 * Turns a typed line into a command's interaction data, refusing what Discord's client refuses.
 * While `completing`, the last option is focused and required ones may be missing.
 */
export function readCommandLine(channel, line, extra = {}, { completing = false } = {}) {
  if (!line.startsWith("/")) throw new Error(`A command starts with a slash: ${line}`);
  let [name, rest] = firstWord(line.slice(1));
  const command = findCommand(channel, ApplicationCommandType.ChatInput, name);
  const data = { id: command.id, type: command.type, name, guild_id: command.guild_id };

  let [declared, sent] = [command.options ?? [], data];
  while (declared.some(isBranch)) {
    [name, rest] = firstWord(rest);
    const branch = declared.find((it) => it.name === name);
    if (!branch) throw new Error(`Unknown subcommand "${name}" in ${line}`);
    sent.options = [{ type: branch.type, name, options: [] }];
    [declared, sent] = [branch.options ?? [], sent.options[0]];
  }

  const typed = splitOptions(rest, declared);
  const focused = completing ? typed.at(-1)?.[0] : undefined;
  const values = new Map([...typed, ...Object.entries(extra).filter(([, it]) => it !== undefined)]);
  const resolved = new Resolved(channel);
  const options = [...values].map(([key, value]) => {
    const option = declared.find((it) => it.name === key);
    if (!option) throw new Error(`Unknown option "${key}" in ${line}`);
    const head = { name: key, type: option.type };
    if (key !== focused) return { ...head, value: readValue(option, value, resolved) };
    return { ...head, value: String(value), focused: true };
  });

  const missing = declared.find((it) => it.required && !values.has(it.name));
  if (missing && !completing) throw new Error(`Option "${missing.name}" is required in ${line}`);
  const focus = declared.find((it) => it.name === focused);
  if (completing && !focus?.autocomplete) throw new Error(`Nothing autocompletes in ${line}`);
  if (options.length > 0) sent.options = options;
  return { ...data, resolved: resolved.json };
}

const firstWord = (text) => text.match(/^\s*(\S*)\s*(.*)$/s).slice(1);

/** A value runs until the next declared option that has not been given yet. */
function splitOptions(text, declared) {
  const unused = new Set(declared.map(({ name }) => name));
  const starts = [...text.matchAll(/(?<=^|\s)([^\s:]+):/g)].filter(([, key]) => unused.delete(key));
  if (text !== "" && starts[0]?.index !== 0) throw new Error(`Unknown option at "${text}"`);
  return starts.map((start, at) => [
    start[1],
    text.slice(start.index + start[0].length, starts[at + 1]?.index).trim(),
  ]);
}

function readValue(option, value, resolved) {
  const refuse = (why) => {
    throw new Error(`Option "${option.name}" ${why}.`);
  };
  const within = (size, min, max) => {
    if (size < min || size > max) refuse(`is out of range: ${size} is not ${min} to ${max}`);
  };
  if (value === "") refuse("is empty");
  if (option.type === Option.Attachment) return resolved.file(value);
  if (option.type in ENTITY_KINDS) return resolved.entity(ENTITY_KINDS[option.type], value);
  if (typeof value === "object") refuse("takes no person, role or file");

  const text = String(value);
  if (option.choices?.length) {
    const choice = option.choices.find((it) => String(it.value) === text || it.name === text);
    return choice ? choice.value : refuse(`has no choice "${text}"`);
  }
  if (option.type === Option.Boolean) {
    return /^(true|false)$/i.test(text) ? /^t/i.test(text) : refuse("is true or false");
  }
  if (option.type === Option.String) {
    within(text.length, option.min_length ?? 0, option.max_length ?? 6000);
    return text;
  }
  const number = Number(text);
  if (!Number.isFinite(number) || !suitsOption(option.type, number)) refuse("is no valid number");
  within(number, option.min_value ?? -Infinity, option.max_value ?? Infinity);
  return number;
}
