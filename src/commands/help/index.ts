import { buttons, select } from "../../bot/components.ts";
import { bold } from "../../bot/markdown.ts";
import { bullets } from "../../lib/text.ts";
import type { Context } from "../kit/call.ts";
import type { Feature } from "../kit/declare.ts";
import { commandsUnder } from "../kit/registration.ts";
import { type Screen, screen } from "../kit/screen.ts";
import { setupButtons } from "../scene/start.ts";
import { guidesFor, type Topic } from "./guides.ts";
import { firstHelpPage } from "./here.ts";
import { hasAccess } from "./tips.ts";

/** The commands that someone can use here, under their parent command where they have one. */
function commandTopics(context: Context, features: readonly Feature[]): Topic[] {
  const under = (parent?: string) =>
    commandsUnder(features, parent)
      .filter((it) => hasAccess(context, it.access))
      .map((it) => `\`/${it.name}\` ${it.description}`);
  const onMessages = features
    .flatMap(({ messageCommands = [] }) => messageCommands)
    .filter((it) => hasAccess(context, it.access))
    .map((it) => `**${it.name}** ${it.description}`);
  const topic = (value: string, label: string, description: string, entries: string[]) =>
    entries.length > 0 ? [{ value, label, description, blocks: [bullets(entries)] }] : [];
  return [
    ...topic("table", "At the table", "Dice, whispers, turns and the rest", under()),
    ...features
      .flatMap(({ groups = {} }) => Object.entries(groups))
      .flatMap(([name, description]) => topic(name, `/${name}`, description, under(name))),
    ...topic("apps", "On a message", "Hold or right-click it, then Apps", onMessages),
  ];
}

function pointerTo(guides: readonly Topic[]): string {
  const labels = guides.map(({ label }) => bold(label)).join(" or ");
  return labels && `-# When you want more, choose ${labels} below.`;
}

/** Help for the given features: first what one can do here and now, then guides and all commands. */
export function helpFeature(features: readonly Feature[]): Feature {
  const helpScreen: Screen = screen({
    name: "help",
    access: "anyone",
    async layout(call, [wanted]) {
      const guides = guidesFor(call);
      const topics = [...guides, ...commandTopics(call, features)];
      const options = topics.map(({ blocks: _, ...option }) => option);
      const more = select("Guides and all your commands", pickTopic.id(), options);
      const topic = topics.find(({ value }) => value === wanted);
      if (topic) {
        return {
          title: topic.label,
          blocks: [`-# ${topic.description}`, ...topic.blocks],
          rows: [...more, ...buttons(helpScreen.link("Back", []))],
        };
      }
      return {
        title: call.scene?.title ?? "Troupe",
        blocks: [...(await firstHelpPage(call)), pointerTo(guides)],
        rows: [...(!call.scene && hasAccess(call, "starter") ? setupButtons() : []), ...more],
      };
    },
  });
  const pickTopic = helpScreen.pickAction("help-topic");
  const help = helpScreen.command("help", "How to play, and what you can do here");
  return { commands: [help], actions: [helpScreen, pickTopic] };
}
