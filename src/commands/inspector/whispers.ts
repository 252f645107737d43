import { block, literal } from "../../bot/markdown.ts";
import { castOf } from "../../scenes/cast.ts";
import { whispersIn } from "../../scenes/lookups.ts";
import { screen } from "../kit/screen.ts";

export const whispersScreen = screen({
  name: "inspect-whispers",
  access: "owner",
  async layout({ store, scene }) {
    const whispers = await whispersIn(store, scene);
    const blocks = (await castOf(store, scene)).flatMap((member) =>
      whispers
        .filter(({ characterId }) => characterId === member.id)
        .map(({ name, text }) => block(`${name} to ${member.name}`, literal(text))),
    );
    return {
      title: "Whispers",
      blocks:
        blocks.length > 0
          ? blocks
          : ["Nobody in the cast has been told any. Players do that with `/whisper`."],
    };
  },
});
