import { startScene } from "../../scenes/start.ts";
import { PREMISE_LIMIT, TITLE_LIMIT } from "../../story/scene.ts";
import { command } from "../kit/declare.ts";
import { optional, text } from "../kit/options.ts";
import { libraryCharacter } from "../named-options.ts";
import { assertPlayable, raiseCurtain } from "./curtain.ts";

export const start = command({
  name: "scene start",
  description: "Start a scene in this channel, thread or forum post",
  access: "starter",
  options: {
    title: optional(text("What the scene is called", TITLE_LIMIT)),
    premise: optional(text("Where and how the story begins. Everyone sees it", PREMISE_LIMIT)),
    character: optional(libraryCharacter("Start with this character, not the starter cast")),
  },
  async run(call, options) {
    assertPlayable(call.channel);
    const scene = await startScene(call.house, { ...call, ...options, owner: call.actor });
    await raiseCurtain(call, scene);
  },
});
