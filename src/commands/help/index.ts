import { buttons, select } from "../../bot/components.ts";
import { bullets } from "../../lib/text.ts";
import type { Context } from "../kit/call.ts";
import type { Feature } from "../kit/declare.ts";
import { commandsUnder } from "../kit/registration.ts";
import { type Screen, screen } from "../kit/screen.ts";
import { setupButtons } from "../scene/start.ts";
import { firstHelpPage, hasAccess } from "./here.ts";

/** The commands that someone can use here, under their parent command where they have one. */
function topicsFor(context: Context, features: readonly Feature[]) {
  const under = (parent?: string) =>
    commandsUnder(features, parent)
      .filter((it) => hasAccess(context, it.access))
      .map((it) => `\`/${it.name}\` ${it.description}`);
  const onMessages = features
    .flatMap(({ messageCommands = [] }) => messageCommands)
    .filter((it) => hasAccess(context, it.access))
    .map((it) => `**${it.name}** ${it.description}`);
  const topic = (value: string, label: string, description: string, entries: string[]) =>
    entries.length > 0 ? [{ value, label, description, entries }] : [];
  return [
    ...topic("table", "At the table", "Dice, whispers, turns and the rest", under()),
    ...features
      .flatMap(({ groups = {} }) => Object.entries(groups))
      .flatMap(([name, description]) => topic(name, `/${name}`, description, under(name))),
    ...topic("apps", "On a message", "Hold or right-click it, then Apps", onMessages),
  ];
}

/** Help for the given features: first what one can do here and now, then each topic's commands. */
export function helpFeature(features: readonly Feature[]): Feature {
  const helpScreen: Screen = screen({
    name: "help",
    access: "anyone",
    async layout(call, [wanted]) {
      const topics = topicsFor(call, features);
      const options = topics.map(({ entries: _, ...option }) => option);
      const more = select("All your commands", pickTopic.id(), options);
      const topic = topics.find(({ value }) => value === wanted);
      if (topic) {
        return {
          title: topic.label,
          blocks: [`-# ${topic.description}`, bullets(topic.entries)],
          rows: [...more, ...buttons(helpScreen.link("Back", []))],
        };
      }
      return {
        title: call.scene?.title ?? "Troupe",
        blocks: await firstHelpPage(call),
        rows: [...(!call.scene && hasAccess(call, "starter") ? setupButtons() : []), ...more],
      };
    },
  });
  const pickTopic = helpScreen.pickAction("help-topic");
  const help = helpScreen.command("help", "How to play, and what you can do here");
  return { commands: [help], actions: [helpScreen, pickTopic] };
}
