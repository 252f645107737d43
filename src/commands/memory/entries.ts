import { messageLink, time } from "discord.js";
import { bold, literal } from "../../bot/markdown.ts";
import { lines } from "../../lib/text.ts";
import { postOfMessage } from "../../scenes/lookups.ts";
import type { TypedPin } from "../../story/memory/pins.ts";
import type { PlayerLine } from "../../story/message.ts";
import type { SceneCall } from "../kit/call.ts";

// How a pin or a passage is shown, in a list and among a search's findings.

interface Entry {
  heading: string;
  at: number;
  /** Markdown. */
  remarks: readonly (string | false | undefined)[];
  text: string;
}

export const entryBlock = ({ heading, at, remarks, text }: Entry): string =>
  lines(
    [bold(heading), time(new Date(at), "f"), ...remarks.filter(Boolean)].join(" · "),
    literal(text),
  );

export const typedPinHeading = ({ name, byOwner }: TypedPin): string =>
  byOwner ? "The game master's note" : `${name}'s note`;

export const typedPinRemarks = ({ always, character }: TypedPin) => [
  always && "always",
  character && `for ${literal(character.name)} alone`,
];

/** A link to the post of a message on the active branch, if that is known. */
export async function postLink({ store, scene }: SceneCall, id: number, line?: PlayerLine) {
  const post = await postOfMessage(store, scene, id, line);
  return post && `[post](${messageLink(post.channelId, post.postId, scene.serverId)})`;
}
