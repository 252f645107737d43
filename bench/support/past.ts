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

/** Stores a scene for each channel as if `player` and Mirel had played `length` messages there. */
export async function storePast(store, { player, channels, length, settings, texts = pastTexts }) {
  const serverId = player.guild.id;
  const { id: characterId } = await addCharacter({ store, serverId }, MIREL);
  const messages = messagesOf(texts(length), player, characterId);
  const scenes = channels.map((channel) => {
    const scene = newScene({
      ...{ id: newId(), serverId, channelId: channel.id, ownerId: player.id },
      ...{ title: channel.name, premise: "", startedAt: Date.now() },
      cast: [{ characterId, muted: false, sheet: "" }],
    });
    const played = { head: length, lastMessage: length };
    return { ...scene, ...played, settings: { ...scene.settings, wait: 0, ...settings } };
  });

  await Promise.all(
    scenes.map(async (scene, index) => {
      await store.addScene(scene, async (_, { tree }) => {
        for (const message of messages) await tree.put(message);
        return scene;
      });
      const { id: postId } = player.say(channels[index], "(( Until next time. ))");
      const sceneDigest = shownDigest(scene, await statusPostsOf(store, scene));
      await Promise.all([
        store.channels.set(scene.channelId, scene.id),
        store.marks.set(scene.id, { run: scene.run, postId }),
        store.postedStates.set(scene.id, {
          ...nothingPosted(scene.run),
          shown: length,
          sceneDigest,
        }),
      ]);
    }),
  );
  const sceneIds = scenes.map(({ id }) => id);
  await changeServer(store, serverId, (server) => ({ ...server, sceneIds }));
  return scenes;
}
