import { batchesOf } from "../lib/batches.ts";
import { Refusal } from "../lib/refusal.ts";
import { STORAGE_FORMAT } from "../storage/migrations.ts";
import type { Store } from "../storage/store.ts";
import { exportedFields, LINE_RULES } from "../story/field-rules.ts";
import { sameName } from "../story/lookup.ts";
import type { PlayerLine } from "../story/message.ts";
import { sharedRoleOf } from "../story/owners.ts";
import type { Server } from "../story/server.ts";
import { playerOf } from "../story/state/slots.ts";
import type { StateChange } from "../story/state/state.ts";
import {
  type CollectionName,
  collectionsKeyedBy,
  INVENTORY,
  keysOf,
  MEMBER_RECORDS,
} from "./inventory.ts";
import type { Piece } from "./parts.ts";
import { type LenientReader, messagesIn, sceneIdsOf } from "./reader.ts";

/** How many messages are read in one query. Other records can be large, and are read one by one. */
const MESSAGE_BATCH = 100;

export interface ExportRequest {
  store: Store;
  serverId: string;
  reader: LenientReader;
  /** The place of the last piece that has been sent already, if any has. */
  after?: string;
}

async function wordsIn({ store, reader }: ExportRequest, id: string, memberId: string) {
  const isTheirs = ({ authorId }: { authorId: string }) => authorId === memberId;
  const scene = await reader.attempt(store.scenes.require(id));
  const written: PlayerLine[] = [];
  const byPlayers: StateChange[] = [];
  for await (const message of messagesIn(store, id, reader, store.messages.uncached())) {
    byPlayers.push(...message.changes.filter((it) => it.byPlayer && it.when === "correction"));
    if (message.kind === "round") written.push(...message.lines.filter(isTheirs));
  }
  const lines = [...written, ...(scene?.arrivals.filter(isTheirs) ?? [])]
    .map((line) => exportedFields("memberExport", LINE_RULES, line))
    .map(({ at, ...fields }) => ({ ...fields, at: new Date(at).toISOString() }));
  // An answer is the character's words, and may hold text that is hidden from players.
  const whispers = ((await reader.attempt(store.whispers.get(id))) ?? [])
    .filter(isTheirs)
    .map(({ aside: _, ...own }) => own);
  const secretRolls = ((await reader.attempt(store.secretRolls.get(id))) ?? []).filter(isTheirs);
  const player = scene?.players.find((it) => it.memberId === memberId);
  const notify = scene?.notified.includes(memberId) || undefined;
  const listed = scene?.party?.filter((it) => it.memberId === memberId) ?? [];
  const party = [...new Set(listed.map(({ name }) => name))];
  const names = [...party, ...written.map(({ name }) => name)];
  const corrections = byPlayers
    .filter(({ fragment }) => names.some((name) => sameName(name, playerOf(fragment) ?? "")))
    .map(({ label, op, text }) => ({ label, op, text }));
  return {
    id,
    channelId: scene?.channelId,
    role: scene && sharedRoleOf(scene, memberId),
    player,
    party,
    notify,
    lines,
    whispers,
    secretRolls,
    corrections,
  };
}

const indented = (value: unknown, indent: string) =>
  JSON.stringify(value, null, 2).replaceAll("\n", `\n${indent}`);

/** A member's own words and nothing else: not even what their replies quote. A place is a scene's id. */
export async function* memberJson(request: ExportRequest, memberId: string): AsyncGenerator<Piece> {
  const { store, serverId, reader, after } = request;
  const opening = `{\n  "serverId": "${serverId}",\n  "memberId": "${memberId}",\n  "scenes": [`;
  if (!after) yield { json: opening };
  let comma = after ? "," : "";
  const ids = await sceneIdsOf(store, serverId, reader);
  // If that scene has been deleted since, all are sent again, so that none is left out.
  for (const id of ids.slice(ids.indexOf(after ?? "") + 1)) {
    const scene = await wordsIn(request, id, memberId);
    const { role, player, party, notify, lines, whispers, secretRolls } = scene;
    if (![role, player, notify, ...party, ...lines, ...whispers, ...secretRolls].some(Boolean))
      continue;
    yield { json: `${comma}\n    ${indented(scene, "    ")}`, place: id };
    comma = ",";
  }
  yield { json: comma ? "\n  ]" : "]" };
  for (const { kind, read } of MEMBER_RECORDS) {
    const data = await reader.attempt(read(store, serverId, memberId));
    if (data !== undefined) yield { json: `,\n  "${kind}": ${indented(data, "  ")}` };
  }
  yield { json: "\n}" };
}

/** Some providers put a token in the path, so an endpoint's URL is cut down to its origin. */
function withoutPaths(server: Server | undefined) {
  const endpoints = Object.entries(server?.endpoints ?? {}).map(([role, endpoint]) => [
    role,
    { ...endpoint, url: new URL(endpoint.url).origin },
  ]);
  return server && { ...server, endpoints: Object.fromEntries(endpoints) };
}

/** The records of these owners, or only those that follow `lastKey`. */
async function* collectionJson(
  { store, reader }: ExportRequest,
  kind: CollectionName,
  owners: readonly string[],
  lastKey = "",
): AsyncGenerator<Piece> {
  if (!lastKey) yield { json: `,\n"${kind}":{` };
  let comma = lastKey ? "," : "";
  const records = store[kind].uncached();
  const [lastOwner = ""] = lastKey.split("/");
  // If that owner has been deleted since, all are sent again, so that none is left out.
  for (const id of owners.slice(Math.max(0, owners.indexOf(lastOwner)))) {
    const keys = (await keysOf(store, kind, id)).filter((it) => id !== lastOwner || it > lastKey);
    for (const batch of batchesOf(keys, kind === "messages" ? MESSAGE_BATCH : 1)) {
      await records.preload(batch);
      let json = "";
      for (const key of batch) {
        const record = await reader.attempt<unknown>(
          kind === "servers" ? store.servers.get(key).then(withoutPaths) : records.get(key),
        );
        if (record === undefined) continue;
        json += `${comma}\n${JSON.stringify(key)}:${JSON.stringify(record)}`;
        comma = ",";
      }
      if (json) yield { json, place: `${kind} ${batch.at(-1)}` };
    }
  }
  yield { json: "}" };
}

/** Every exported collection, by key. A place is a collection's name and a key. */
export async function* serverJson(request: ExportRequest): AsyncGenerator<Piece> {
  const { store, serverId, reader, after } = request;
  const sceneIds = await sceneIdsOf(store, serverId, reader);
  const all = [...collectionsKeyedBy("server"), ...collectionsKeyedBy("scene")];
  const kinds = all.filter((kind) => INVENTORY[kind].exported);
  const [lastKind = "", lastKey] = after?.split(" ") ?? [];
  const first = after ? kinds.map(String).indexOf(lastKind) : 0;
  if (first < 0) throw new Refusal("That export cannot go on. Start anew with `/server export`.");
  if (!after) yield { json: `{"format":${STORAGE_FORMAT}` };
  for (const kind of kinds.slice(first)) {
    const owners = INVENTORY[kind].by === "server" ? [serverId] : sceneIds;
    yield* collectionJson(request, kind, owners, kind === lastKind ? lastKey : undefined);
  }
  yield { json: "}\n" };
}
