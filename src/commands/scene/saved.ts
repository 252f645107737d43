import { bold, literal } from "../../bot/markdown.ts";
import { startThread } from "../../bot/threads.ts";
import { quoted, Refusal } from "../../lib/refusal.ts";
import { clip, oneLine } from "../../lib/text.ts";
import { authorize, refusalReason } from "../../scenes/access.ts";
import { checkpoint } from "../../scenes/actions/checkpoint.ts";
import { openScene, scenesOf } from "../../scenes/actions/saved.ts";
import { assertMayMove } from "../../scenes/campaign/membership.ts";
import { visibleScenes } from "../../scenes/visible.ts";
import { campaignOf } from "../../story/campaign.ts";
import { ownedBy } from "../../story/owners.ts";
import { isOwner } from "../../story/roster.ts";
import { isOpen, type Scene, TITLE_LIMIT } from "../../story/scene.ts";
import { findTyped, namesakes } from "../../story/typed-names.ts";
import { joinedNotice } from "../campaign/notices.ts";
import type { Context } from "../kit/call.ts";
import { command } from "../kit/declare.ts";
import { flag, namedOption, optional, text } from "../kit/options.ts";
import { screen } from "../kit/screen.ts";
import { asSuggestion, namedByTitle, whereabouts } from "../scene-options.ts";
import { announceScene, assertPlayable, sceneEmbed, takeoverNotice } from "./announce.ts";

/** A title that no other scene has, since scenes are listed and opened by title. */
function checkpointTitle(scene: Scene, others: readonly Scene[]): string {
  for (let number = 1; ; number++) {
    const suffix = number === 1 ? " (checkpoint)" : ` (checkpoint ${number})`;
    const title = clip(scene.title, TITLE_LIMIT - suffix.length) + suffix;
    if (!others.some((other) => other.title === title)) return title;
  }
}

export const checkpointCommand = command({
  name: "scene checkpoint",
  description: "Copy the story so far, with its state, to a scene of its own",
  access: "owner",
  uses: ["inbox", "channelSync", "closing"],
  options: {
    title: optional(text("What the copy is called", TITLE_LIMIT)),
    thread: optional(flag("Go on with the copy in a new thread, rather than save it for later")),
  },
  async run(call, options) {
    const { store, inbox, channelSync, scene, actor, channel, answer } = call;
    const title =
      oneLine(options.title ?? "") ||
      checkpointTitle(scene, await scenesOf(store, scene.serverId, actor));
    const copy = await checkpoint(call, scene, title);
    const saved = `${bold(title)} is saved. Bring it into a free channel or thread with \`/scene open\`.`;
    if (!options.thread) return answer.tell(saved);

    const embed = await sceneEmbed(store, copy);
    const thread = await startThread(channel, { name: title, embed, memberId: actor.id });
    if ("obstacle" in thread) return answer.tell(`${thread.obstacle} ${saved}`);
    await channelSync.holdWhile(thread.id, async () => {
      await inbox.sceneOpened(await openScene(store, copy, thread.id, actor.id), thread.id);
      await answer.tell(`${bold(title)} goes on in <#${thread.id}>.`);
    });
  },
});

/** The scenes that a member owns and, for a manager, the others that they may see. */
export const listedScenes = async (context: Context) =>
  visibleScenes(context, await scenesOf(context.store, context.serverId, context.actor));

export const sceneListScreen = screen({
  name: "scenes",
  access: "anyone",
  async layout(call) {
    const lines = (await listedScenes(call)).map(
      (scene) => `- ${literal(scene.title)}: ${whereabouts(scene)}, ${ownedBy(scene)}`,
    );
    return {
      title: call.actor.manager ? "This server's scenes" : "Your scenes",
      blocks: [
        lines.join("\n") ||
          "None yet. Scenes that you own are listed here: those from `/scene start`, and those handed to you or shared with you.",
      ],
    };
  },
});

const closedScenes = async (context: Context) =>
  (await listedScenes(context)).filter((scene) => !isOpen(scene));

export const sceneOpenCommand = command({
  name: "scene open",
  description: "Go on with a saved or ended scene of yours, here",
  access: "anyone",
  uses: ["inbox", "channelSync"],
  options: {
    scene: namedOption(
      "Which scene",
      async (context) => (await closedScenes(context)).map(asSuggestion),
      async (context, typed) => {
        // The very title of a scene in play must not be taken for a near one's.
        const own = namedByTitle(await listedScenes(context));
        const same = namesakes(own, typed);
        const scene = findTyped(
          (same.length > 0 ? same : own).filter((it) => !isOpen(it)),
          typed,
        );
        if (scene) return scene;
        throw new Refusal(
          `You have no saved or ended scene ${quoted(typed)}. See \`/scene list\`.`,
        );
      },
    ),
  },
  async run(call, { scene }) {
    const { store, actor, channelId } = call;
    // Owning a scene gives no right to bring the bot into any other channel.
    if (scene.channelId !== channelId) {
      authorize("starter", actor, undefined);
      // A co-owner could otherwise end the scene and take it to a channel that its owner cannot see.
      if (scene.status === "ended" && refusalReason("soleOwnerOrManager", actor, scene)) {
        throw new Refusal(
          `Only its owner or a manager can move that scene. You can open it in <#${scene.channelId}>.`,
        );
      }
    }
    assertPlayable(call.channel);
    await assertMayMove(call, scene);
    await call.channelSync.holdWhile(channelId, async () => {
      await announceScene(call, await openScene(store, scene, channelId, actor.id));
      if (!isOwner(scene, actor.id)) await call.answer.announce(takeoverNotice(actor.id, scene));
      const campaign = campaignOf(call.server, scene.id);
      if (campaign) await call.answer.announce(joinedNotice(scene, campaign.name));
    });
  },
});
