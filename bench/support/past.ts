import { shownDigest } from "../../src/bot/posting/reconcile.ts";
import { statusPostsOf } from "../../src/bot/posting/status-posts.ts";
import { addCharacter } from "../../src/servers/library/characters.ts";
import { changeServer, newId } from "../../src/servers/library/servers.ts";
import { nothingPosted } from "../../src/storage/posted-state.ts";
import { SNAPSHOT_EVERY } from "../../src/storage/tree-writer.ts";
import { cardSchema } from "../../src/story/card.ts";
import { NO_COOLDOWNS } from "../../src/story/fragments/cooldowns.ts";
import { childMessage, rootMessage } from "../../src/story/message.ts";
import { newScene } from "../../src/story/scene.ts";
import { MESSAGE, Prose, REPLY } from "./prose.ts";

const prose = new Prose("past");
const stock = Array.from({ length: 200 }, (_, i) => prose.of(i % 2 === 0 ? MESSAGE : REPLY));

/** What was said, a player first. */
export const pastTexts = (length) => Array.from({ length }, (_, i) => stock[i % stock.length]);

const MIREL = cardSchema.parse({ name: "Mirel", description: prose.of(500) });

function messagesOf(texts, player, characterId) {
  const at = Date.now();
  const speaker = { id: characterId, name: MIREL.name, avatarUrl: "" };
  const messages = [rootMessage(at)];
  for (const [index, text] of texts.entries()) {
    const line = { postId: String(index + 1), authorId: player.id, name: player.name, text, at };
    const content =
      index % 2 === 0
        ? { kind: "round", lines: [line] }
        : { kind: "reply", speaker, text, exchange: null, turn: 0, cooldowns: NO_COOLDOWNS };
    const parent = messages.at(-1);
    const message = childMessage(parent, content, index + 1, at);
    Object.assign(parent, { children: [message.id], next: message.id });
    messages.push(message.depth % SNAPSHOT_EVERY === 0 ? { ...message, snapshot: [] } : message);
  }
  return messages;
}

/** One of `count` parts of a story. Each has whole exchanges. */
function partOf(texts, part, count) {
  const start = (index) => 2 * Math.round((texts.length * index) / count / 2);
  return texts.slice(start(part), start(part + 1));
}

/**
 * Stores a scene for each channel as if `player` and Mirel had played `length` messages there. With
 * `asCampaign`, they played that many in all, one scene after another.
 */
export async function storePast(
  store,
  { player, channels, length, settings, texts = pastTexts, asCampaign },
) {
  const serverId = player.guild.id;
  const { id: characterId } = await addCharacter({ store, serverId }, MIREL);
  const story = texts(length);
  const whole = !asCampaign && messagesOf(story, player, characterId);
  const messages = channels.map(
    (_, index) => whole || messagesOf(partOf(story, index, channels.length), player, characterId),
  );
  const scenes = channels.map((channel, index) => {
    const scene = newScene({
      ...{ id: newId(), serverId, channelId: channel.id, ownerId: player.id },
      ...{ title: channel.name, premise: "", startedAt: Date.now() },
      cast: [{ characterId, muted: false, sheet: "" }],
    });
    const head = messages[index].at(-1).id;
    const played = { head, lastMessage: head };
    return { ...scene, ...played, settings: { ...scene.settings, wait: 0, ...settings } };
  });

  await Promise.all(
    scenes.map(async (scene, index) => {
      await store.addScene(scene, async (_, { tree }) => {
        for (const message of messages[index]) await tree.put(message);
        return scene;
      });
      const { id: postId } = player.say(channels[index], "(( Until next time. ))");
      const sceneDigest = shownDigest(scene, await statusPostsOf(store, scene));
      await Promise.all([
        store.channels.set(scene.channelId, scene.id),
        store.marks.set(scene.id, { run: scene.run, postId }),
        store.postedStates.set(scene.id, {
          ...nothingPosted(scene.run),
          shown: scene.head,
          sceneDigest,
        }),
      ]);
    }),
  );
  const sceneIds = scenes.map(({ id }) => id);
  const saga = { id: newId(), name: "Saga", ownerId: player.id, startedAt: 0, sceneIds };
  const campaigns = asCampaign ? [saga] : [];
  await changeServer(store, serverId, (server) => ({ ...server, sceneIds, campaigns }));
  return scenes;
}
