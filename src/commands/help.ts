import { block } from "../bot/markdown.ts";
import { type Access, objection } from "../scenes/access.ts";
import { command, type Feature } from "./kit/declare.ts";
import { screen } from "./kit/screen.ts";

const PLAYING = [
  "Just write in the channel. The cast answers once the table has been quiet for a moment.",
  "To speak to someone, use their name or reply to their post.",
  "Start a message with `//` or wrap it in `(( ))` to keep it out of the story.",
].join("\n");

const NO_SCENE =
  "Troupe hosts roleplay between people and AI characters. This channel has no scene yet.";

/** Help for the given features, showing each person what they can use where they are. */
export function helpFeature(features: readonly Feature[]): Feature {
  const helpScreen = screen({
    name: "help",
    access: "anyone",
    async layout({ actor, scene }) {
      const mayUse = ({ access }: { access: Access }) => !objection(access, actor, scene);
      const usable = features.map(({ commands, messageCommands = [] }) =>
        [
          ...commands.filter(mayUse).map((it) => `\`/${it.name}\` ${it.description}`),
          ...messageCommands.filter(mayUse).map((it) => `Apps ▸ **${it.name}** ${it.description}`),
        ].join("\n"),
      );
      const how = objection("starter", actor, scene) ?? "`/scene start` opens one at once.";
      return {
        title: "Troupe",
        blocks: [scene ? block("How to play", PLAYING) : `${NO_SCENE} ${how}`, ...usable],
      };
    },
  });
  const help = command({
    name: "help",
    description: "How to play, and what you can do here",
    access: "anyone",
    run: (call) => helpScreen.open(call),
  });
  return { commands: [help], actions: [helpScreen] };
}
