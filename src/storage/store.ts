import type Keyv from "keyv";
import { z } from "zod";
import { KeyedQueue } from "../lib/queue.ts";
import { cardSchema } from "../story/card.ts";
import { secretsSchema } from "../story/endpoints.ts";
import { erasureSchema } from "../story/erasure.ts";
import { exchangeSchema } from "../story/exchange.ts";
import { fragmentSchema } from "../story/fragments/fragment.ts";
import { dayUsageSchema } from "../story/limits.ts";
import { bookSchema } from "../story/lore/book.ts";
import { hiddenPageSchema, messageSchema } from "../story/message.ts";
import { personasSchema } from "../story/players.ts";
import { type Scene, sceneSchema } from "../story/scene.ts";
import { serverSchema } from "../story/server.ts";
import { traceSchema } from "../story/trace.ts";
import { whisperSchema } from "../story/whispers.ts";
import { panelSchema, postedStateSchema } from "./posted-state.ts";
import { type Batch, Records } from "./records.ts";
import { Tree } from "./tree.ts";
import { flush, rebuild } from "./upkeep.ts";

const postSchema = z.object({ sceneId: z.string(), message: z.number() });

export type Store = ReturnType<typeof createStore>;

export function createStore(keyv: Keyv) {
  const records = new Records(keyv);
  const sceneQueue = new KeyedQueue();
  const scenes = records.collection("scene", sceneSchema);
  const messages = records.collection("message", messageSchema);
  /** By scene: the change that is being made. */
  const batches = new Map<string, Batch>();
  const batchOf = (sceneId: string) => batches.get(sceneId);
  const tree = (sceneId: string) => new Tree(messages, sceneId, () => batchOf(sceneId));

  return {
    /** By server. */
    servers: records.collection("server", serverSchema),
    fragments: records.collection("fragments", z.array(fragmentSchema).readonly()),
    /** By server and role. Never exported. */
    secrets: records.collection("secrets", secretsSchema),
    /** By server and day of the week. The host's total is kept as if it were a server's. */
    usage: records.collection("usage", dayUsageSchema),
    /** By server and character. */
    cards: records.collection("card", cardSchema),
    /** By server and book. */
    lorebooks: records.collection("lorebook", bookSchema),
    /** By server, hash and size: a PNG in base64. The server's characters list those in use. */
    portraits: records.collection("portrait", z.string()),
    /** By server and member. */
    personas: records.collection("personas", personasSchema),
    /** By channel: the id of the last scene opened there. */
    channels: records.collection("channel", z.string()),
    /** By post: the message that it is part of. */
    posts: records.collection("post", postSchema),
    /** By scene. */
    scenes,
    whispers: records.collection("whispers", z.array(whisperSchema)),
    postedStates: records.collection("picture", postedStateSchema),
    /** The post up to which all that was written in this run's channel has been dealt with. */
    marks: records.collection("mark", z.object({ run: z.number(), postId: z.string() })),
    /** By scene and number. */
    exchanges: records.collection("exchange", exchangeSchema),
    traces: records.collection("trace", traceSchema),
    panels: records.collection("panel", panelSchema),
    /** By scene, message and page. */
    hidden: records.collection("hidden", hiddenPageSchema),
    /** Play goes through `tree`. */
    messages,
    tree,
    /** By server: when the bot was found to have been removed. */
    departures: records.collection("departure", z.number()),
    /** By server, and member or kind. */
    erasures: records.collection("erasure", erasureSchema),
    /** By name: upkeep that has been put off. */
    chores: records.collection("chore", z.literal(true)),

    /** Together, these clear what has been deleted out of the database's files. */
    rebuild: () => rebuild(keyv),
    flush: () => flush(keyv),

    /** Orders writes to a server's own records. */
    serverQueue: new KeyedQueue(),

    /** Inside `changeScene`, a record that is set with this is saved with the change. */
    batchOf,

    /**
     * Runs `change` with the scene to itself, then saves the scene that it returns and the messages
     * that it put, in one statement.
     * Should `change` throw or the process die, the story stays as it was. `committed` is called
     * before any other change can begin.
     */
    changeScene(
      id: string,
      change: (scene: Scene, tree: Tree) => Scene | Promise<Scene>,
      committed?: (scene: Scene) => void,
    ): Promise<Scene> {
      return sceneQueue.run(id, async () => {
        const before = await scenes.require(id);
        const after = await records.together(async (batch) => {
          batches.set(id, batch);
          const changing = async () => change(before, tree(id));
          const changed = await changing().finally(() => batches.delete(id));
          if (changed !== before) await scenes.commit(id, changed, batch);
          return changed;
        });
        committed?.(after);
        return after;
      });
    },
  };
}
