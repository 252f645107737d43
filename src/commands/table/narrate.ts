import { narrate } from "../../scenes/actions/narrate.ts";
import { NARRATOR, speakerOf } from "../../story/cast.ts";
import { command } from "../kit/declare.ts";
import { optional, text } from "../kit/options.ts";
import { castMember } from "../named-options.ts";

export const narrateCommand = command({
  name: "narrate",
  description: "Post your own words as the narrator, or as a cast member",
  access: "owner",
  options: {
    text: text("What to post", 6000),
    as: optional(castMember("Who says it. Leave out for the narrator")),
  },
  async run({ exchanges, scene, answer }, options) {
    await narrate(exchanges, scene.id, options.as ? speakerOf(options.as) : NARRATOR, options.text);
    await answer.tell("Posted. `/reply continue` has the cast react to it.");
  },
});
