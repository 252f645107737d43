import { bold } from "../../bot/markdown.ts";
import { remarkIn } from "../../bot/remark.ts";
import { quoted, Refusal } from "../../lib/refusal.ts";
import { lines } from "../../lib/text.ts";
import { authorize, refusalReason } from "../../scenes/access.ts";
import { ownedBy } from "../../story/owners.ts";
import { isOpen, type Scene } from "../../story/scene.ts";
import { bestMatches } from "../../story/typed-names.ts";
import type { Context } from "../kit/call.ts";
import { confirm } from "../kit/confirm.ts";
import { action, command } from "../kit/declare.ts";
import { namedOption, optional } from "../kit/options.ts";
import { asSuggestion, ownScenes, whereabouts } from "./saved.ts";

export const reallyDelete = action({
  name: "scene-delete",
  access: "soleOwnerOrManager",
  uses: ["eraser"],
  async run({ eraser, scene, actor, channel, channelId, answer }) {
    await eraser.eraseScene(scene);
    await answer.show(`${bold(scene.title)} is deleted.`);
    if (!isOpen(scene)) return;
    const notice = `-# <@${actor.id}> deleted ${bold(scene.title)}. The scene is over.`;
    if (scene.channelId === channelId) await answer.announce(notice);
    else if (channel) await remarkIn(channel.client, scene.channelId, notice);
  },
});

async function sceneNamed(context: Context, typed: string): Promise<Scene> {
  const [scene, rival] = bestMatches(await ownScenes(context), typed);
  if (!scene) throw new Refusal(`You have no scene ${quoted(typed)}. See \`/scene list\`.`);
  if (rival) throw new Refusal(`${quoted(typed)} fits several scenes. Pick a suggestion.`);
  return scene;
}

function sceneHere(context: Context): Scene {
  if (!context.scene) {
    throw new Refusal("There is no scene in this channel. Name the one to delete as `scene`.");
  }
  return context.scene;
}

export const sceneDeleteCommand = command({
  name: "scene delete",
  description: "Delete a scene or checkpoint of yours for good. A manager can delete any",
  access: "anyone",
  options: {
    scene: optional(
      namedOption(
        "Which scene. Leave out for the one in this channel",
        async (context) =>
          (await ownScenes(context))
            .filter((scene) => !refusalReason("soleOwnerOrManager", context.actor, scene))
            .map(asSuggestion),
        sceneNamed,
      ),
    ),
  },
  run(call, { scene = sceneHere(call) }) {
    authorize("soleOwnerOrManager", call.actor, scene);
    const question = lines(
      `Delete ${bold(scene.title)} (${whereabouts(scene)}, ${ownedBy(scene)})?`,
      `Its story goes on every branch, with its state, summaries, pins, whispers and Inspector records. It cannot be undone.`,
      isOpen(scene) &&
        "The scene ends at once, and a reply that is being written stops. To keep a copy, use `/scene export` there first.",
      "These stay: its posts in Discord, other checkpoints of the story, files that were exported, and the server's characters, lorebooks and fragments.",
    );
    return confirm(call, question, "Delete for good", reallyDelete.id(scene.id));
  },
});
