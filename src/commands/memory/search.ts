import { quoted } from "../../lib/refusal.ts";
import { lines } from "../../lib/text.ts";
import { searchStory } from "../../scenes/actions/search-story.ts";
import { messageById } from "../../scenes/lookups.ts";
import type { SearchHit } from "../../story/memory/search.ts";
import { isRound } from "../../story/message.ts";
import type { SceneCall } from "../kit/call.ts";
import { command } from "../kit/declare.ts";
import { embed } from "../kit/embed.ts";
import { optional, text } from "../kit/options.ts";
import { castMember } from "../named-options.ts";
import { entryBlock, postLink, typedPinHeading, typedPinRemarks } from "./entries.ts";
import { asStoryText } from "./typed-text.ts";

const QUERY_LIMIT = 200;

/** An embed's description holds 4,096 characters. */
const FINDINGS_LENGTH = 4000;

async function passageBlock(call: SceneCall, hit: SearchHit): Promise<string> {
  const { kind, speaker, at, text, pin } = hit;
  if (kind === "chapter") return entryBlock({ heading: "A chapter", at, remarks: [], text });
  const message = await messageById(call.store, call.scene, hit.message);
  const line = message && isRound(message) ? message.lines[hit.line ?? -1] : undefined;
  const remarks = [pin !== undefined && "pinned", await postLink(call, hit.message, line)];
  return entryBlock({ heading: speaker, at, remarks, text });
}

export const memorySearchCommand = command({
  name: "memory search",
  description: "Find what was said in this scene, however long ago",
  access: "player",
  options: {
    text: text("The words to look for", QUERY_LIMIT),
    character: optional(castMember("For owners: find only what this character could recall")),
  },
  uses: ["ports", "forgetter"],
  async run(call, { text: typed, character }) {
    const words = asStoryText(call, typed);
    const question = { memberId: call.actor.id, text: words, character };
    const { pins, passages, partial } = await searchStory(call, call.scene, question);
    const blocks = [
      ...pins.map((pin) =>
        entryBlock({ ...pin, heading: typedPinHeading(pin), remarks: typedPinRemarks(pin) }),
      ),
      ...(await Promise.all(passages.map((hit) => passageBlock(call, hit)))),
    ];
    const unsearched =
      partial &&
      "The oldest part of the story is still being read. Try again in a moment for all of it.";
    if (blocks.length === 0) {
      const nothing = `Nothing on this branch matches ${quoted(words)}. Try the words that were used.`;
      return call.answer.tell(lines(nothing, unsearched));
    }
    while (blocks.join("\n\n").length > FINDINGS_LENGTH) blocks.pop();
    const title = character ? `What ${character.name} could recall` : "Found in this scene";
    const footer = lines("Pins first, then the best matches.", unsearched);
    await call.answer.tell({ embeds: [embed(title, blocks.join("\n\n"), footer)] });
  },
});
