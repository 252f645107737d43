import { bold } from "../../bot/markdown.ts";
import { endScene, pauseScene, resumeScene } from "../../scenes/actions/lifecycle.ts";
import { confirm } from "../kit/confirm.ts";
import { action, command, type Feature } from "../kit/declare.ts";
import { reallyDelete, sceneDeleteCommand } from "./delete.ts";
import { sceneExportCommand } from "./export.ts";
import { sceneImportCommand } from "./import.ts";
import { sceneOwnerCommand } from "./owner.ts";
import { checkpointCommand, sceneListScreen, sceneOpenCommand } from "./saved.ts";
import { savePremise, sceneScreen, sceneSetCommand } from "./settings.ts";
import { sceneStartCommand, startSetup } from "./start.ts";
import { compressCommand, summaryActions, summaryScreen } from "./summary.ts";

const pause = command({
  name: "scene pause",
  description: "Take a break: what is written here is not story until you resume",
  access: "owner",
  async run({ store, scene, answer }) {
    await pauseScene(store, scene.id);
    await answer.announce("-# The scene is paused. What you write now is not part of the story.");
  },
});

const resume = command({
  name: "scene resume",
  description: "Go on with a paused scene",
  access: "owner",
  async run({ store, scene, answer }) {
    await resumeScene(store, scene.id);
    await answer.announce("-# The scene goes on.");
  },
});

const reallyEnd = action({
  name: "scene-end",
  access: "owner",
  async run({ store, exchanges, scene, answer }) {
    await endScene(store, exchanges, scene.id);
    await answer.show("The scene has ended.");
    await answer.announce(`-# ${bold(scene.title)} has ended.`);
  },
});

const end = command({
  name: "scene end",
  description: "Finish this scene and free the channel for another",
  access: "owner",
  run(call) {
    const question = `End ${bold(call.scene.title)}? The cast stops answering. \`/scene open\` can bring it back.`;
    return confirm(call, question, "End the scene", reallyEnd.id(call.scene.id));
  },
});

export const sceneFeature: Feature = {
  groups: { scene: "Start and run a scene" },
  commands: [
    sceneStartCommand,
    sceneScreen.command("scene show", "See this scene's premise, cast, players and settings"),
    sceneSetCommand,
    pause,
    resume,
    end,
    sceneOwnerCommand,
    checkpointCommand,
    sceneListScreen.command(
      "scene list",
      "See the scenes that you own: in play, saved and ended. A manager sees others' too",
    ),
    sceneOpenCommand,
    sceneDeleteCommand,
    compressCommand,
    summaryScreen.command(
      "scene summary",
      "Read, edit and redo the chapters that stand in for old messages",
    ),
    sceneImportCommand,
    sceneExportCommand,
  ],
  actions: [
    startSetup,
    sceneScreen,
    savePremise,
    reallyEnd,
    reallyDelete,
    sceneListScreen,
    ...summaryActions,
  ],
};
