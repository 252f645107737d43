import { bold } from "../../bot/markdown.ts";
import { remarkIn } from "../../bot/remark.ts";
import type { Scene } from "../../story/scene.ts";
import type { Call } from "../kit/call.ts";

// The table is told when a scene joins or leaves, since that decides where its players' words go.

export const joinedNotice = (scene: Scene, name: string): string =>
  `-# ${bold(scene.title)} is part of the campaign ${bold(name)}. Its story can come up in the campaign's other scenes, wherever every reader can also read this channel. See \`/campaign show\`.`;

export const leftNotice = (scene: Scene, name: string): string =>
  `-# ${bold(scene.title)} has left the campaign ${bold(name)}. It and the other scenes no longer remember each other.`;

/** Posts a notice in a scene's channel. If the command came from another, `answer` is said there. */
export async function tellTable(call: Call, scene: Scene, notice: string, answer: string) {
  if (scene.channelId === call.channelId) return call.answer.announce(notice);
  await call.answer.tell(answer);
  if (call.channel) await remarkIn(call.channel.client, scene.channelId, notice);
}
