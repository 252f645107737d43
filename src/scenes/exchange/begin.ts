import { clip, oneLine } from "../../lib/text.ts";
import type { Store } from "../../storage/store.ts";
import type { Exchange, Occasion } from "../../story/exchange.ts";
import { withoutHidden } from "../../story/hidden-text.ts";
import { type Line, ROOT } from "../../story/message.ts";
import { inPostedOrder, newestOf, postIdsOf } from "../../story/rounds.ts";
import type { Scene } from "../../story/scene.ts";
import type { Backstage } from "../ports.ts";
import { unfinishedAt } from "./earlier-takes.ts";

type Start = Pick<Exchange, "from" | "occasion"> &
  Partial<Pick<Exchange, "turn" | "note" | "hearing" | "direction" | "origin" | "precedent">>;

export function newExchange(id: number, at: number, start: Start): Exchange {
  const blank = {
    origin: id,
    precedent: null,
    turn: 0,
    note: "",
    hearing: null,
    direction: null,
    replies: [],
    steps: [],
    skips: [],
  };
  return { id, at, ...blank, ...start };
}

const QUOTE_LENGTH = 80;

const quoting = (name: string, text: string) => ({ name, text: clip(oneLine(text), QUOTE_LENGTH) });

/** Left until the round closes, since the post replied to may have been a draft until then. */
export async function withAddressee(store: Store, scene: Scene, line: Line): Promise<Line> {
  const beside = scene.arrivals.find(({ postId }) => postId === line.replyToPostId);
  if (beside) return { ...line, quote: quoting(beside.name, beside.text) };
  const place = line.replyToPostId ? await store.posts.get(line.replyToPostId) : undefined;
  if (place?.sceneId !== scene.id) return line;
  const message = await store.tree(scene.id).get(place.message);

  if (message.kind === "reply") {
    if (message.struck) return line;
    return {
      ...line,
      replyTo: message.speaker.id,
      quote: quoting(message.speaker.name, withoutHidden(message.text)),
    };
  }
  const target =
    message.kind === "round" && message.lines.find(({ postId }) => postId === line.replyToPostId);
  return target ? { ...line, quote: quoting(target.name, target.text) } : line;
}

// These are steps of a `changeScene`: nothing counts until the scene they return is saved.

/** Notes which message these lines' posts are part of. */
export async function withPosts(
  store: Store,
  scene: Scene,
  lines: readonly Line[],
  message: number,
) {
  const postIds = lines.flatMap(postIdsOf);
  for (const postId of postIds) {
    await store.posts.set(postId, { sceneId: scene.id, message }, store.batchOf(scene.id));
  }
  return { ...scene, newestPostId: newestOf([scene.newestPostId ?? "0", ...postIds]) };
}

/** Moves the arrivals into the tree. The story has then moved past any failed exchange. */
export async function closeRound({ store, clock }: Backstage, scene: Scene): Promise<Scene> {
  if (scene.arrivals.length === 0) return scene;
  const lines = await Promise.all(
    inPostedOrder(scene.arrivals).map((it) => withAddressee(store, scene, it)),
  );
  const tree = store.tree(scene.id);
  const closed = await tree.add(scene, scene.head, { kind: "round", lines }, clock.now());
  return {
    ...(await withPosts(store, closed, lines, closed.head)),
    arrivals: [],
    called: false,
    roster: { ...scene.roster, passed: [] },
    underway: null,
  };
}

export async function putUnderway(
  { store, clock }: Backstage,
  scene: Scene,
  start: Start,
): Promise<Scene> {
  const id = scene.lastExchange + 1;
  await store.exchanges.set(
    [scene.id, id],
    newExchange(id, clock.now(), { note: scene.note, ...start }),
    store.batchOf(scene.id),
  );
  return { ...scene, lastExchange: id, underway: { exchange: id } };
}

/** Closes the open round, if there is one, and puts an exchange underway at the head. */
export async function beginExchange(
  backstage: Backstage,
  open: Scene,
  occasion: Occasion,
): Promise<Scene> {
  const scene = await closeRound(backstage, open);
  const head = await backstage.store.tree(scene.id).get(scene.head);
  // A round that met with silence is still there to be answered by whoever is given the floor.
  const from =
    occasion.kind === "floor" && head.kind === "silence" ? (head.parent ?? ROOT) : head.id;
  return putUnderway(backstage, scene, {
    from,
    occasion,
    ...(await unfinishedAt(backstage.store, scene, from)),
  });
}
