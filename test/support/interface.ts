import { ApplicationCommandOptionType as Option, ApplicationCommandType as Type } from "discord.js";
import { features } from "../../src/commands/index.ts";
import { commandTree } from "../../src/commands/kit/registration.ts";

function entriesOf(path, options = []) {
  return options.flatMap(({ name, type, required, choices, options: inner }) => {
    const entry = { type: Option[type], required: required || undefined };
    const values = choices?.map(({ value }) => value);
    return [
      [`${path} ${name}`, { ...entry, choices: values }],
      ...entriesOf(`${path} ${name}`, inner),
    ];
  });
}

/** What people have learnt to type, and what the buttons already in their channels call. */
export const currentInterface = () => ({
  commands: Object.fromEntries(
    commandTree(features).flatMap(({ name, type = Type.ChatInput, options }) => [
      [name, { type: Type[type] }],
      ...entriesOf(name, options),
    ]),
  ),
  actions: features.flatMap(({ actions = [] }) => actions.map(({ name }) => name)).sort(),
});

/** How `now` would break someone who relies on `before`. */
export function breaches(before, now) {
  const changed = Object.entries(before.commands).flatMap(([path, was]) => {
    const is = now.commands[path];
    if (!is) return `${path} is gone`;
    if (is.type !== was.type) return `${path} changed type`;
    if (is.choices && !was.choices) return `${path} now takes only choices`;
    // An option without choices takes any text.
    const dropped = was.choices?.filter((it) => is.choices && !is.choices.includes(it)) ?? [];
    return dropped.map((it) => `${path} lost ${it}`);
  });
  const demanded = Object.entries(now.commands)
    .filter(([path, { required }]) => required && !before.commands[path]?.required)
    .filter(([path]) => path.replace(/ \S+$/, "") in before.commands)
    .map(([path]) => `${path} became required`);
  const actions = before.actions.filter((it) => !now.actions.includes(it));
  return [...changed, ...demanded, ...actions.map((it) => `action ${it} is gone`)];
}
