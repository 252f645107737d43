import { block, literal } from "../../bot/markdown.ts";
import { problemIn } from "../../bot/stage/venue.ts";
import { expand } from "../../pipeline/prompt/sheets.ts";
import { castOf } from "../../scenes/cast.ts";
import { startScene } from "../../scenes/start.ts";
import { Refusal } from "../../story/refusal.ts";
import { PREMISE_LIMIT, TITLE_LIMIT } from "../../story/scene.ts";
import { clip, listOf } from "../../story/text.ts";
import { command } from "../kit/declare.ts";
import { optional, text } from "../kit/options.ts";
import { COLOUR } from "../kit/screen.ts";
import { libraryCharacter } from "../named-options.ts";

export const start = command({
  name: "scene start",
  description: "Start a scene in this channel, thread or forum post",
  access: "starter",
  options: {
    title: optional(text("What the scene is called", TITLE_LIMIT)),
    premise: optional(text("Where and how the story begins. Everyone sees it", PREMISE_LIMIT)),
    character: optional(libraryCharacter("Start with this character, not the starter cast")),
  },
  async run({ house, store, actor, serverId, channelId, channel, answer }, options) {
    if (!channel) throw new Refusal("Troupe cannot see this channel: give it View Channel here.");
    const problem = problemIn(channel);
    if (problem?.blocking) throw new Refusal(problem.sentence);

    const scene = await startScene(house, { ...options, serverId, channelId, owner: actor });
    try {
      const cast = await castOf(store, scene);
      const premise = expand(scene.premise, { scene, cast, user: "the players" });
      const names = block("Cast", literal(listOf(cast.map(({ name }) => name))));
      const embed = {
        color: COLOUR,
        title: literal(scene.title),
        description: `${clip(premise, 3500)}\n\n${names}`.trim(),
        footer: { text: "Just write to play. /persona set names you, and /help has the rest." },
      };
      await answer.announce({ embeds: [embed] });
      if (problem) await answer.tell(problem.sentence);
    } finally {
      await house.stage.show(scene.id);
    }
  },
});
