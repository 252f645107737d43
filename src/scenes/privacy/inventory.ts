import { type Collection, UnreadableRecord } from "../../storage/records.ts";
import type { Store } from "../../storage/store.ts";
import { forgetUsageOf, usageOf } from "../limits/usage.ts";

type Kind = { [K in keyof Store]: Store[K] extends Collection<infer _> ? K : never }[keyof Store];

/** What a collection holds of one member, outside any scene. */
interface Share {
  read(store: Store, serverId: string, memberId: string): Promise<unknown>;
  erase(store: Store, serverId: string, memberId: string): Promise<void>;
}

interface Entry {
  /** What its keys start with. A pointer's value names a scene; a ledger drives the erasing. */
  by: "server" | "scene" | "pointer" | "ledger";
  /** Whether a server's export has it. */
  exported: boolean;
  /** "in scenes" is the work of `erase-in-scene.ts`. */
  member: "nothing" | "in scenes" | Share;
}

const personas: Share = {
  read: (store, serverId, memberId) => store.personas.get([serverId, memberId]),
  erase: (store, serverId, memberId) => store.personas.delete([serverId, memberId]),
};

/** Erasing and exporting go by this list. A collection that is missing from it does not compile. */
export const INVENTORY: Record<Kind, Entry> = {
  servers: { by: "server", exported: true, member: { read: async () => undefined, erase: unlist } },
  fragments: { by: "server", exported: true, member: "nothing" },
  cards: { by: "server", exported: true, member: "nothing" },
  lorebooks: { by: "server", exported: true, member: "nothing" },
  portraits: { by: "server", exported: true, member: "nothing" },
  personas: { by: "server", exported: true, member: personas },
  usage: { by: "server", exported: true, member: { read: usageOf, erase: forgetUsageOf } },
  secrets: { by: "server", exported: false, member: "nothing" },
  channels: { by: "pointer", exported: false, member: "nothing" },
  posts: { by: "pointer", exported: false, member: "in scenes" },
  scenes: { by: "scene", exported: true, member: "in scenes" },
  messages: { by: "scene", exported: true, member: "in scenes" },
  whispers: { by: "scene", exported: false, member: "in scenes" },
  // These two can repeat a whisper.
  exchanges: { by: "scene", exported: false, member: "in scenes" },
  traces: { by: "scene", exported: false, member: "in scenes" },
  pictures: { by: "scene", exported: false, member: "in scenes" },
  panels: { by: "scene", exported: false, member: "nothing" },
  marks: { by: "scene", exported: false, member: "nothing" },
  // Imported lines belong to no account.
  hidden: { by: "scene", exported: true, member: "nothing" },
  departures: { by: "ledger", exported: false, member: "nothing" },
  chores: { by: "ledger", exported: false, member: "nothing" },
  erasures: { by: "ledger", exported: false, member: "nothing" },
};

function unlist(store: Store, serverId: string, memberId: string): Promise<void> {
  return store.serverQueue.run(serverId, async () => {
    const server = await store.servers.get(serverId);
    if (!server?.playerIds.includes(memberId)) return;
    const playerIds = server.playerIds.filter((id) => id !== memberId);
    await store.servers.set(serverId, { ...server, playerIds });
  });
}

const KINDS = Object.keys(INVENTORY) as Kind[];

export const kindsBy = (by: Entry["by"]): Kind[] => KINDS.filter((it) => INVENTORY[it].by === by);

export const SHARES = KINDS.flatMap((kind) => {
  const { member } = INVENTORY[kind];
  return typeof member === "string" ? [] : [{ kind, ...member }];
});

/** The keys that one server or scene may have in a collection: its bare id, and those under it. */
export async function keysOf(store: Store, kind: Kind, id: string): Promise<string[]> {
  return [id, ...(await store[kind].keys({ under: id }))];
}

/** Reads on past damage, and remembers that there was some. */
export class Reader {
  readonly damage = new Set<string>();

  async attempt<T>(reading: Promise<T>): Promise<T | undefined> {
    try {
      return await reading;
    } catch (error) {
      if (!(error instanceof UnreadableRecord)) throw error;
      this.damage.add(error.message);
      return undefined;
    }
  }
}

/** With any that a crash kept off the server's list. */
export async function sceneIdsOf(store: Store, serverId: string, reader: Reader) {
  const listed = (await reader.attempt(store.servers.get(serverId)))?.sceneIds ?? [];
  const found = await store.scenes.keys({ holding: [`"serverId":"${serverId}"`] });
  return [...new Set([...listed, ...found])];
}

const BATCH = 100;

/** A scene's messages on every branch, parents first, with any that a crash left uncommitted. */
export async function* messagesIn(store: Store, sceneId: string, reader: Reader) {
  const numberOf = (key: string) => Number(key.slice(sceneId.length + 1));
  const keys = await store.messages.keys({ under: sceneId });
  keys.sort((a, b) => numberOf(a) - numberOf(b));
  for (const [index, key] of keys.entries()) {
    if (index % BATCH === 0) await store.messages.preload(keys.slice(index, index + BATCH));
    const message = await reader.attempt(store.messages.get(key));
    if (message) yield message;
  }
}
