import { button, buttons, type ComponentRow } from "../../bot/components.ts";
import { customId } from "../../bot/custom-id.ts";
import { CONTROLS } from "../../bot/posting/controls.ts";
import type { Scene } from "../../story/scene.ts";

/** The screen behind each tab. Both take a scene and an exchange. */
export const INSPECTOR_TABS = { Main: CONTROLS.inspect, State: "state" } as const;

export function inspectorTabs(
  scene: Scene,
  exchange: number,
  current: keyof typeof INSPECTOR_TABS,
): ComponentRow[] {
  const tab = ([label, screen]: [string, string]) =>
    button(label, customId(screen, scene.id, exchange, 0), {
      style: label === current ? "primary" : "plain",
    });
  return buttons(...Object.entries(INSPECTOR_TABS).map(tab));
}
