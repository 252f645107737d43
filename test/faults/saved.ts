import { shownDigest } from "../../src/bot/posting/reconcile.ts";
import { statusPostsOf } from "../../src/bot/posting/status-posts.ts";
import { createStore } from "../../src/storage/store.ts";
import { ROOT } from "../../src/story/message.ts";

const upTo = (last) => Array.from({ length: last }, (_, index) => index + 1);

async function sceneRecord(database, channel) {
  const data = async (key) => (await database.get(key))?.data;
  return data(`scene/${await data(`channel/${channel.id}`)}`);
}

/** A quick look, which saves reading all of a scene that is plainly not at rest. */
export async function isBusy(database, channel) {
  const { underway } = await sceneRecord(database, channel);
  return Boolean(underway && !underway.failure);
}

/** All that the database holds of a channel's scene, read afresh. `imported` exchanges have no records. */
export async function savedIn(database, channel, imported = 0) {
  const store = createStore(database);
  const scene = await store.scenes.require(await store.channels.get(channel.id));
  const tree = store.tree(scene.id);
  const statusPosts = await statusPostsOf(store, scene);
  const synced =
    (await store.postedStates.get(scene.id))?.sceneDigest === shownDigest(scene, statusPosts);
  const writing = scene.underway && !scene.underway.failure;
  return {
    scene,
    statusPosts,
    quiet: synced && !writing && scene.arrivals.length === 0 && !scene.gone,
    opening: await tree.get(ROOT),
    messages: await Promise.all(upTo(scene.lastMessage).map((id) => tree.get(id))),
    branch: await tree.branchBackTo(scene.head, () => false),
    exchanges: await Promise.all(
      upTo(scene.lastExchange)
        .slice(imported)
        .map((id) => store.exchanges.require([scene.id, id])),
    ),
  };
}

/** The scene's exchange that is running, or was at the bot's death. */
export async function exchangeUnderway(database, channel) {
  return (await sceneRecord(database, channel)).underway?.exchange;
}

export const isCopying = async (database) =>
  (await createStore(database).unfinishedScenes.keys()).length > 0;

/** A scene's checkpoints that its server lists, each with its branch and that branch's exchanges. */
export async function checkpointsOf(database, { id, serverId, seed }) {
  const store = createStore(database);
  const { sceneIds } = await store.servers.require(serverId);
  const scenes = await Promise.all(sceneIds.map((it) => store.scenes.require(it)));
  return Promise.all(
    scenes
      .filter((copy) => copy.seed === seed && copy.id !== id)
      .map(async (copy) => {
        const branch = await store.tree(copy.id).branchBackTo(copy.head, () => false);
        const ids = [...new Set(branch.flatMap(({ exchange }) => exchange ?? []))];
        const exchanges = await Promise.all(
          ids.map((it) => store.exchanges.require([copy.id, it])),
        );
        return { title: copy.title, branch, exchanges };
      }),
  );
}

/** The scenes that have rows, but that are neither on a server's list nor noted as unfinished. */
export async function straysIn(database) {
  const rows = await database.store.query(
    "SELECT key, iif(key LIKE 'keyv:server/%', value, '') AS value FROM keyv",
  );
  const idsIn = (pattern) => rows.flatMap(({ key }) => pattern.exec(key)?.[1] ?? []);
  const listed = rows.flatMap(({ value }) => (value ? JSON.parse(value).value.data.sceneIds : []));
  const known = [...listed, ...idsIn(/^keyv:unfinished\/\d+\/(.+)/)];
  const stored = idsIn(/^keyv:(?:scene|message|exchange|whispers|hidden)\/([^/]+)/);
  return [...new Set(stored)].filter((id) => !known.includes(id));
}

/** The keys of a scene's rows that hold a text. */
export async function rowsHolding(database, scene, text) {
  const query = "SELECT key FROM keyv WHERE instr(key, ?) AND instr(value, ?)";
  return (await database.store.query(query, scene.id, text)).map(({ key }) => key);
}

export const linesOf = (messages) => messages.flatMap(({ lines = [] }) => lines);
export const repliesOf = (messages) => messages.filter(({ kind }) => kind === "reply");
