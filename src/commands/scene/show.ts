import { block, literal } from "../../bot/markdown.ts";
import { obstacleIn } from "../../bot/posting/post-target.ts";
import { listOf } from "../../lib/text.ts";
import { castOf } from "../../scenes/cast.ts";
import { activeLines } from "../../scenes/players.ts";
import { playersOf } from "../../story/players.ts";
import { mentionOwner, type SceneSettings } from "../../story/scene.ts";
import { castLines } from "../cast.ts";
import { command } from "../kit/declare.ts";
import { screen } from "../kit/screen.ts";

const statuses = { playing: "Playing", paused: "Paused", ended: "Ended", saved: "Saved for later" };

function settingLines(settings: SceneSettings, agent: boolean) {
  const { replies, maxReplies, wait, stream, context, controls, fairDice, workflow } = settings;
  const translated = `replies are shown in ${literal(settings.language)}${agent ? "" : ", once a manager switches the Agent on"}`;
  const closing = {
    quick: `\`wait: ${wait}\` seconds of quiet close a round`,
    everyone: `\`time-limit: ${settings.timeLimit}\` minutes at most for everyone to write or \`/pass\``,
    go: "`/go` closes a round",
  };
  const who = {
    director: "the Director chooses who speaks",
    rotate: "the cast takes turns",
    manual: "nobody speaks until `/cast speak`",
  };
  return [
    `\`replies: ${replies}\` ${who[replies]}`,
    `\`max-replies: ${maxReplies}\` at most, for each round`,
    `\`rounds: ${settings.rounds}\` ${closing[settings.rounds]}`,
    `\`stream: ${stream}\` replies appear ${stream === "live" ? "as they are written" : "when done"}`,
    `\`context: ${context}\` characters know ${context === "private" ? "only their own sheet" : "every sheet"}`,
    `\`controls: ${controls}\` ${controls === "owner" ? "only the owner" : "anyone"} may use the story's buttons`,
    `\`fair-dice: ${fairDice}\` a regeneration ${fairDice ? "keeps its outcomes" : "draws again"}`,
    `\`workflow: ${workflow}\` ${workflow === "none" ? "replies are shown as written" : translated}`,
  ].join("\n");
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

export const show = command({
  name: "scene show",
  description: "See this scene's premise, cast, players and settings",
  access: "table",
  run: (call) => sceneScreen.open(call, [call.scene.id]),
});
