import { time } from "discord.js";
import { button, buttons, type ComponentRow, customId, select } from "../../bot/components.ts";
import { block, literal } from "../../bot/markdown.ts";
import { CONTROLS } from "../../bot/posting/controls.ts";
import { runsOf } from "../../lib/groups.ts";
import { Refusal } from "../../lib/refusal.ts";
import { counted } from "../../lib/text.ts";
import {
  castWithOwnView,
  type KnownPiece,
  storyKnownBy,
} from "../../scenes/actions/known-story.ts";
import { castOf } from "../../scenes/cast.ts";
import { isNarrator } from "../../story/card.ts";
import type { CastMember } from "../../story/cast.ts";
import { isReply, isRound, type Message } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import type { SceneCall } from "../kit/call.ts";
import { screen } from "../kit/screen.ts";

const WHAT_IT_IS =
  "-# This is the story that their Writer would be given now. Recall can add older passages that they witnessed.";

function standing({ settings }: Scene, { name, card, out }: CastMember): string {
  const place = `${literal(name)} is ${out ? "out of" : "in"} the room.`;
  if (isNarrator(card)) return `${place} A narrator witnesses everything.`;
  if (settings.knowledge === "witnessed") return place;
  return `${place} Here everyone knows the whole scene. \`/scene set knowledge:witnessed\` changes that.`;
}

/** A reply is shown as prompts have it, hidden text and all. */
function postBlocks(message: Message): string[] {
  if (isReply(message)) return [block(message.speaker.name, literal(message.text))];
  return (isRound(message) ? message.lines : []).map(({ name, text, quote, attachments = [] }) => {
    const answers = quote && `(replying to ${quote.name}, "${quote.text}")`;
    const files = attachments.map((file) => `(attaches ${file.name})`);
    return block(name, literal([answers, text, ...files].filter(Boolean).join(" ")));
  });
}

/** The blocks for a run of pieces of one kind. */
function runBlocks(run: readonly KnownPiece[]): string[] {
  const [first] = run;
  if (first?.kind === "missed summary") {
    return [
      `🚪 *Missed: ${counted(run.length, "summary", "summaries")} of story that they were not there for, or not for all of.*`,
    ];
  }
  if (first?.kind === "missed message") {
    return [
      `🚪 *Missed: ${counted(run.length, "message")}, from ${time(new Date(first.at), "f")}.*`,
    ];
  }
  return run.flatMap((piece) => {
    if (piece.kind === "summary") return block("Summary", literal(piece.summary.text));
    return piece.kind === "message" ? postBlocks(piece.message) : [];
  });
}

/** Its arguments are the scene, the exchange that Back leads to, and the character. */
export const knownStoryScreen = screen({
  name: "inspect-known",
  access: "owner",
  uses: ["channelSync", "ports"],
  async layout(call, [, exchange = "0", characterId]) {
    const { store, scene } = call;
    const member = (await castOf(store, scene)).find(({ id }) => id === characterId);
    if (!member) throw new Refusal("They are no longer in this scene. See `/cast list`.");
    const pieces = await storyKnownBy(call, scene, member);
    const story = runsOf(pieces, (a, b) => a.kind === b.kind).flatMap(runBlocks);
    return {
      title: `The story as ${member.name} knows it`,
      blocks: [
        `${standing(scene, member)}\n${WHAT_IT_IS}`,
        ...(story.length > 0 ? story : ["Nothing has happened yet."]),
      ],
      rows: [
        ...(await knownStorySelect(call, exchange)),
        ...buttons(button("Back", customId(CONTROLS.inspect, scene.id, exchange, 0))),
      ],
    };
  },
});

export const pickKnownStory = knownStoryScreen.pickAction("inspect-knower");

/** No row in a scene where everyone knows the same. */
export async function knownStorySelect(
  { store, scene }: SceneCall,
  exchange: number | string,
): Promise<ComponentRow[]> {
  const options = (await castWithOwnView(store, scene)).map(({ id, name, out }) => ({
    value: id,
    label: name,
    description: out ? "Out of the room" : "In the room",
  }));
  return select("What a character knows", pickKnownStory.id(scene.id, exchange), options);
}
