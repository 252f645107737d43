import { expect, test } from "vitest";
import { features } from "../src/commands/index.ts";
import { whoMay } from "../src/scenes/access.ts";

function optionLine([name, { declaration, required }]) {
  const { description, choices, min_value: min, max_value: max } = declaration;
  const notes = [
    choices?.map(({ value }) => `\`${value}\``).join(", "),
    max !== undefined && `${min} to ${max}`,
    !required && "optional",
  ].filter(Boolean);
  return `  - \`${name}\`: ${description}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`;
}

function commandLines({ name, description, access, options }) {
  return [
    `- \`/${name}\`: ${description}. For ${whoMay(access)}.`,
    ...Object.entries(options).map(optionLine),
  ];
}

test("the command reference matches the declarations", async () => {
  const commands = features.flatMap((feature) => feature.commands);
  const groupOf = ({ name }) => name.split(" ")[0];
  const sections = [...new Set(commands.map(groupOf))].map((group) => {
    const own = commands.filter((command) => groupOf(command) === group);
    return `## /${group}\n\n${own.flatMap(commandLines).join("\n")}\n`;
  });
  const onMessages = features
    .flatMap((feature) => feature.messageCommands ?? [])
    .map(
      ({ name, description, access }) => `- **${name}**: ${description}. For ${whoMay(access)}.`,
    );
  sections.push(`## In a message's Apps menu\n\n${onMessages.join("\n")}\n`);
  const intro = "An option that names something autocompletes, and also takes the name as typed.\n";

  await expect(["# Commands\n", intro, ...sections].join("\n")).toMatchFileSnapshot(
    "../docs/commands.md",
  );
});
