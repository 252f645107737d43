import { bold } from "../../bot/markdown.ts";
import { narrate, speakerCalled } from "../../scenes/actions/narrate.ts";
import { castOf } from "../../scenes/cast.ts";
import { isPasserBy, NARRATOR } from "../../story/cast.ts";
import { sceneOf } from "../kit/call.ts";
import { command } from "../kit/declare.ts";
import { namedOption, optional, text } from "../kit/options.ts";
import { serverNamesFor } from "../kit/server-names.ts";

const anyName = namedOption(
  "A cast member, or any name that is not a player's. Leave out for the narrator",
  (context) => castOf(context.store, sceneOf(context)),
  (_, typed) => typed,
);

export const narrateCommand = command({
  name: "narrate",
  description: "Post your own words as the narrator, a cast member or a passer-by",
  access: "owner",
  options: { text: text("What to post", 6000), as: optional(anyName) },
  async run(call, options) {
    const { store, exchanges, scene, answer } = call;
    const speaker =
      options.as === undefined
        ? NARRATOR
        : await speakerCalled(store, scene, options.as, serverNamesFor(call));
    await narrate(exchanges, scene.id, speaker, options.text);
    const who = `${bold(speaker.name)}${isPasserBy(speaker) ? ", who is not in the cast" : ""}`;
    await answer.tell(`Posted as ${who}. \`/reply continue\` has the cast react to it.`);
  },
});
