import type { ReplyChoice } from "../../scenes/actions/branches.ts";
import { findReply } from "../../scenes/actions/branches.ts";
import type { Reply } from "../../story/message.ts";
import type { CallWith } from "../kit/call.ts";
import { optional } from "../kit/options.ts";
import { storyMessage } from "../named-options.ts";

export type SceneCall = CallWith<"table">;

export const whichReply = optional(storyMessage("An earlier reply. Leave out for the latest"));

export const aimAt = ({ scene, actor }: SceneCall, message?: number): ReplyChoice => ({
  sceneId: scene.id,
  actorId: actor.id,
  message,
});

export const replyAt = (call: SceneCall, message: number | undefined): Promise<Reply> =>
  findReply(call.store, call.scene, aimAt(call, message));
