import { block, literal } from "../../bot/markdown.ts";
import { obstacleIn } from "../../bot/posting/post-target.ts";
import { listOf } from "../../lib/text.ts";
import { castOf } from "../../scenes/cast.ts";
import { activeLines } from "../../scenes/players.ts";
import { playersOf } from "../../story/players.ts";
import { mentionOwner, type SceneSettings } from "../../story/scene.ts";
import { SCENE_SETTINGS } from "../../story/settings/scene.ts";
import type { Setting } from "../../story/settings/setting.ts";
import { castLines } from "../cast.ts";
import { screen } from "../kit/screen.ts";
import { settingLine } from "../kit/settings.ts";

const statuses = { playing: "Playing", paused: "Paused", ended: "Ended", saved: "Saved for later" };

function settingLines(settings: SceneSettings, agent: boolean): string {
  const values: Record<string, unknown> = settings;
  const related = { ...settings, language: literal(settings.language), agent };
  return Object.entries<Setting>(SCENE_SETTINGS)
    .filter(([, { listed = true }]) => listed)
    .map(([key, it]) => settingLine(key, it, values[key], it.explain?.(values[key], related)))
    .join("\n");
}

export const sceneScreen = screen({
  name: "scene",
  access: "table",
  async layout({ channel, store, server, scene }) {
    const players = playersOf(await activeLines(store, scene));
    return {
      title: scene.title,
      blocks: [
        `${statuses[scene.status]}, and owned by ${mentionOwner(scene)}.`,
        literal(obstacleIn(channel) ?? ""),
        block("Premise", literal(scene.premise)),
        block("Lines that the story does not cross", literal(scene.settings.lines)),
        block("Cast", castLines(scene, await castOf(store, scene))),
        block("Playing now", literal(listOf(players.map(({ name }) => name)))),
        block("Settings", settingLines(scene.settings, server.settings.agent)),
      ],
    };
  },
});
