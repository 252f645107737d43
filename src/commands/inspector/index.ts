import { Refusal } from "../../lib/refusal.ts";
import { setFollowing, setNote } from "../../scenes/actions/lifecycle.ts";
import { exchangeOf, latestExchange } from "../../scenes/inspector/inspection.ts";
import { isOwner } from "../../story/roster.ts";
import { NOTE_LIMIT } from "../../story/scene.ts";
import type { CallUsing } from "../kit/call.ts";
import { command, type Feature, type MessageCommand } from "../kit/declare.ts";
import { flag, optional, text } from "../kit/options.ts";
import { castMember, storyMessage } from "../named-options.ts";
import { knownStoryScreen } from "./known-story.ts";
import { followingNote, inspectorActions, inspectorScreen } from "./screens.ts";
import { tellOfSecretRoll } from "./secret-rolls.ts";

/** Just under the 15 minutes that an interaction's token lasts, so the last message can arrive. */
const FOLLOW_MS = 14.5 * 60_000;

const inspect = command({
  name: "inspect",
  description: "See why the cast answered as it did",
  access: "owner",
  options: {
    message: optional(storyMessage("An earlier reply, or a link to it. Leave out for the latest")),
    follow: optional(flag("Get this after each exchange")),
    character: optional(castMember("Instead, read the story as this character knows it now")),
  },
  uses: ["channelSync", "ports"],
  async run(call, { message, follow, character }) {
    if (character && message) {
      throw new Refusal(
        "`character` shows what they know now, so it cannot go with `message`. Give one of them.",
      );
    }
    const { store } = call;
    const scene =
      follow === undefined
        ? call.scene
        : await setFollowing(store, call.scene.id, call.actor, follow);
    const id = await (message
      ? exchangeOf(store, scene, message.id)
      : latestExchange(store, scene));
    const note = follow === undefined ? undefined : followingNote(follow);
    if (character)
      return knownStoryScreen.open({ ...call, scene }, [scene.id, id, character.id], note);
    await inspectorScreen.open({ ...call, scene }, [scene.id, id], note);
  },
});

const inspectMessage: MessageCommand = {
  name: "Inspect",
  description: "See why this was written, or how it was answered",
  access: "owner",
  run: async (call, message) =>
    inspectorScreen.open(call, [
      call.scene.id,
      await exchangeOf(call.store, call.scene, message.id),
    ]),
};

const direct = command({
  name: "direct",
  description: "Privately steer the next exchange",
  access: "owner",
  options: {
    note: optional(text("What should happen. Leave out to take your note back", NOTE_LIMIT)),
  },
  async run({ store, scene, actor, answer }, { note = "" }) {
    await setNote(store, scene.id, actor, note);
    const replaced = scene.note ? " It replaces the earlier note." : "";
    await answer.tell(
      note
        ? `The next exchange will follow your note.${replaced}`
        : "The next exchange has no note.",
    );
  },
});

/** Keeps the owner's latest interaction, since Discord allows private messages only in answer to one. */
function renewFollowing(call: CallUsing<"followers">): void {
  const { followers, scene, actor, answer, channelId } = call;
  if (!scene || !isOwner(scene, actor.id) || scene.channelId !== channelId) return;
  followers.renew(scene.id, {
    ownerId: actor.id,
    until: call.at + FOLLOW_MS,
    async send(now, news) {
      if (typeof news !== "number") return tellOfSecretRoll(call, news);
      await answer.tell(await inspectorScreen.view({ ...call, scene: now }, [now.id, news]));
    },
  });
}

export const inspectorFeature: Feature = {
  commands: [inspect, direct],
  messageCommands: [inspectMessage],
  actions: inspectorActions,
  afterAny: renewFollowing,
};
