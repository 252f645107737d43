import { cleanContent } from "discord.js";
import { readableText } from "../../bot/events/content.ts";
import { bold } from "../../bot/markdown.ts";
import { Refusal } from "../../lib/refusal.ts";
import { whisper } from "../../scenes/actions/whisper.ts";
import { mentionOwner } from "../../story/scene.ts";
import { WHISPER_LIMIT, WHISPERS_KEPT } from "../../story/whispers.ts";
import { command } from "../kit/declare.ts";
import { text } from "../kit/options.ts";
import { castMember } from "../named-options.ts";

export const whisperCommand = command({
  name: "whisper",
  description: "Tell one character a secret. The scene's owner can inspect it",
  access: "player",
  options: {
    character: castMember("Who hears it"),
    text: text("What you tell them", WHISPER_LIMIT),
  },
  async run({ store, scene, actor, channel, answer }, { character, text: words }) {
    if (!words) throw new Refusal("Text: there is nothing to whisper. Give some words.");
    const plain = readableText({ cleanContent: channel ? cleanContent(words, channel) : words });
    await whisper(store, scene.id, actor, character, plain);
    await answer.tell(
      `${bold(character.name)} will know it when they next speak, and keeps your last ${WHISPERS_KEPT} whispers in mind. No other character or player is told, but the scene's owner, ${mentionOwner(scene)}, can read it in the Inspector.`,
    );
  },
});
