import type { Reply } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import { button, buttons, type Row } from "../components.ts";
import { customId } from "../custom-id.ts";
import { literal } from "../markdown.ts";
import type { Content } from "./voices.ts";

/** The actions behind buttons in the channel. Posted buttons outlive releases: never rename one. */
export const CONTROLS = { retry: "retry", inspect: "inspect" } as const;

const inspect = (scene: Scene, exchange: number) =>
  button("Inspect", customId(CONTROLS.inspect, scene.id, exchange, 0));

/** The buttons under the latest reply. */
export function replyControls(scene: Scene, reply: Reply): Row[] {
  return buttons(inspect(scene, reply.exchange ?? 0));
}

export function failureNotice(sceneId: string, exchange: number, reason: string): Content {
  const retry = button("Retry", customId(CONTROLS.retry, sceneId, exchange), { style: "primary" });
  return {
    content: `-# ${literal(reason)} Nothing you wrote is lost.`,
    components: buttons(retry),
  };
}
