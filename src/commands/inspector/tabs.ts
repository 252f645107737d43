import { button, buttons, type ComponentRow, customId } from "../../bot/components.ts";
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
    button(label, customId(screen, scene.id, exchange, 0), label === current ? "primary" : "plain");
  return buttons(...Object.entries(INSPECTOR_TABS).map(tab));
}
