import type { Store } from "../../storage/store.ts";
import type { Portrait } from "../../story/card.ts";
import { type Server, storedCharacters } from "../../story/server.ts";

const SIZES = ["full", "face"] as const;

/** Undefined for a character without a picture, and for a picture that no card uses any more. */
export async function portraitOf(
  store: Store,
  serverId: string,
  hash: string | undefined,
  size: (typeof SIZES)[number],
): Promise<Buffer | undefined> {
  const stored = hash && (await store.portraits.get([serverId, hash, size]));
  return stored ? Buffer.from(stored, "base64") : undefined;
}

export async function savePortrait(store: Store, serverId: string, portrait: Portrait) {
  for (const size of SIZES) {
    const stored = Buffer.from(portrait[size]).toString("base64");
    await store.portraits.set([serverId, portrait.hash, size], stored);
  }
}

/** Deletes the pictures that a change to a server leaves to no character. Returns `after`. */
export async function deleteUnusedPortraits(store: Store, before: Server, after: Server) {
  const inUse = new Set(storedCharacters(after).map(({ portrait }) => portrait));
  for (const { portrait } of storedCharacters(before)) {
    if (!portrait || inUse.has(portrait)) continue;
    for (const size of SIZES) await store.portraits.delete([before.id, portrait, size]);
  }
  return after;
}
