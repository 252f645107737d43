import { buttons, select } from "../../bot/components.ts";
import { bullets } from "../../lib/text.ts";
import type { Context } from "../kit/call.ts";
import { action, command, type Feature } from "../kit/declare.ts";
import { type Screen, screen } from "../kit/screen.ts";
import { setupButtons } from "../scene/start.ts";
import { hereAndNow, may } from "./here.ts";

const LONE = {
  value: "table",
  label: "At the table",
  description: "Dice, whispers, turns and the rest",
};
const APPS = {
  value: "apps",
  label: "On a message",
  description: "Hold or right-click it, then Apps",
};

/** The commands that someone can use here, under their parent command where they have one. */
function topicsFor(context: Context, features: readonly Feature[]) {
  const commands = features.flatMap((it) => it.commands).filter((it) => may(context, it.access));
  const slashed = (belongs: (name: string) => boolean) =>
    commands.filter((it) => belongs(it.name)).map((it) => `\`/${it.name}\` ${it.description}`);
  const groups = features
    .flatMap(({ groups = {} }) => Object.entries(groups))
    .map(([value, description]) => ({
      value,
      label: `/${value}`,
      description,
      entries: slashed((name) => name.startsWith(`${value} `)),
    }));
  const onMessages = features
    .flatMap(({ messageCommands = [] }) => messageCommands)
    .filter((it) => may(context, it.access))
    .map((it) => `**${it.name}** ${it.description}`);
  return [
    { ...LONE, entries: slashed((name) => !name.includes(" ")) },
    ...groups,
    { ...APPS, entries: onMessages },
  ].filter(({ entries }) => entries.length > 0);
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
        blocks: await hereAndNow(call),
        rows: [...(!call.scene && may(call, "starter") ? setupButtons() : []), ...more],
      };
    },
  });
  const pickTopic = action({
    name: "help-topic",
    access: "anyone",
    run: (call, { picked }) => helpScreen.open(call, [picked]),
  });
  const help = command({
    name: "help",
    description: "How to play, and what you can do here",
    access: "anyone",
    run: (call) => helpScreen.open(call),
  });
  return { commands: [help], actions: [helpScreen, pickTopic] };
}
