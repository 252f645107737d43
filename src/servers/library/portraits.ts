import type { Store } from "../../storage/store.ts";
import type { Portrait } from "../../story/card.ts";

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

export async function deletePortrait(store: Store, serverId: string, hash: string): Promise<void> {
  for (const size of SIZES) await store.portraits.delete([serverId, hash, size]);
}
