import { inSlices } from "../lib/slices.ts";
import type { Capacity } from "../models/model.ts";
import { estimateTokens } from "../models/tokens.ts";
import type { BookInScene } from "../story/lore/book-index.ts";
import { ownBudget } from "../story/lore/budget.ts";
import { type FiredLore, scanLore } from "../story/lore/scan.ts";
import { isReply, isRound, type Message } from "../story/message.ts";
import type { ExchangeStart } from "./context.ts";
import type { ExchangeEvent, Pass } from "./events.ts";
import { prefixOf } from "./prefix.ts";
import { withExamplesLabelled } from "./prompt/examples.ts";
import { beforeReplies } from "./prompt/excerpts.ts";
import { currentMacros, expandAuthored, macroNames } from "./prompt/expand.ts";
import { capOf } from "./prompt/layout.ts";
import { roomAfterSheets } from "./prompt/room.ts";
import { sheetsAreShared } from "./prompt/sheets.ts";
import type { Snapshot } from "./snapshot.ts";

/** An entry's tokens, with one for the break between entries. */
const tokensOfEntry = (text: string) => estimateTokens(text) + 1;

const loreCap = (snapshot: Snapshot, capacity: Capacity): number =>
  capOf("lore", capacity, roomAfterSheets(snapshot, prefixOf(snapshot), capacity));

function mostFrom(book: BookInScene, budget: number): number {
  const limit = Math.min(budget, ownBudget(book));
  let tokens = 0;
  for (const { text } of book.bookIndex.entries) {
    tokens += tokensOfEntry(text);
    if (tokens >= limit) return limit;
  }
  return tokens;
}

/** The most tokens that lore can take. History leaves them free, so that lore never forces a trim. */
export function roomForLore(snapshot: Snapshot, capacity: Capacity): number {
  if (snapshot.books.length === 0) return 0;
  const budget = loreCap(snapshot, capacity);
  return Math.min(
    budget,
    snapshot.books.reduce((sum, book) => sum + mostFrom(book, budget), 0),
  );
}

/** A message with its speakers' names, which is how SillyTavern scans it. */
function textOf(message: Message): string {
  if (isReply(message)) return `${message.speaker.name}: ${message.text}`;
  return isRound(message) ? message.lines.map((it) => `${it.name}: ${it.text}`).join("\n") : "";
}

/** Scans the story as it stood before the first reply, so that every take finds the same lore. */
export async function findLore(
  snapshot: Snapshot,
  { origin, turn }: Pick<ExchangeStart, "origin" | "turn">,
  capacity: Capacity,
): Promise<{ lore: FiredLore[]; events: ExchangeEvent[] }> {
  const { books, recent, players, scene } = snapshot;
  if (books.length === 0) return { lore: [], events: [] };
  const macros = currentMacros(snapshot);
  const { hits, record, skips } = await inSlices(
    scanLore({
      sceneId: scene.id,
      books,
      messages: beforeReplies(recent, turn).map(textOf).filter(Boolean).reverse(),
      secretive: !sheetsAreShared(snapshot),
      users: players.map(({ name }) => name),
      charOf: (owner) => macroNames(macros, owner).char,
      render(template, owner) {
        const text = /\{\{|</.test(template)
          ? expandAuthored(withExamplesLabelled(template), macros, owner)
          : template;
        return { text, tokens: tokensOfEntry(text) };
      },
      budget: loreCap(snapshot, capacity),
      seed: `${scene.seed}/lore/${origin}`,
    }),
  );
  const skipped = skips.map((skip) => ({ type: "skipped", skip }) as const);
  return { lore: hits, events: [...skipped, { type: "loreFound", lore: record }] };
}

export async function* lorePass(...scan: Parameters<typeof findLore>): Pass<FiredLore[]> {
  const { lore, events } = await findLore(...scan);
  yield* events;
  return lore;
}
