import { button, buttons } from "../components.ts";
import { customId } from "../custom-id.ts";
import { literal } from "../markdown.ts";
import type { Content } from "./voices.ts";

/** The actions behind buttons in the channel. Posted buttons outlive releases: never rename one. */
export const CONTROLS = { retry: "retry" } as const;

export function failureNotice(sceneId: string, exchange: number, reason: string): Content {
  const retry = button("Retry", customId(CONTROLS.retry, sceneId, exchange), { style: "primary" });
  return {
    content: `-# ${literal(reason)} Nothing you wrote is lost.`,
    components: buttons(retry),
  };
}
