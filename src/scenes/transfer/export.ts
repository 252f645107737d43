import {
  type FileMessage,
  FORMAT,
  type Hidden,
  portableCard,
  type SceneFile,
} from "../../formats/scene-file/schema.ts";
import { mapPaced, pacer } from "../../lib/slices.ts";
import type { Store } from "../../storage/store.ts";
import type { Member } from "../../story/cast.ts";
import type { Ledger } from "../../story/fragments/cooldowns.ts";
import { fragmentSchema, keyOf } from "../../story/fragments/fragment.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import {
  hiddenKeys,
  isReply,
  type Message,
  NARRATOR_ID,
  type Reply,
  ROOT,
} from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import { fragmentIdOf } from "../../story/state/slots.ts";
import { castOf } from "../cast.ts";
import { fragmentsIn } from "../fragments.ts";

const isBlank = ({ rested, acted, moods }: Ledger) =>
  Object.keys(rested).length + acted.length + moods.length === 0;

function replyFields(reply: Reply, cast: readonly Member[]) {
  const { speaker, narrated, text, shown, feedback, outcomes, exchange, turn, ledger } = reply;
  const member = cast.find(({ id }) => id === speaker.id);
  return {
    name: speaker.name,
    character: member?.name === speaker.name ? undefined : member?.name,
    narration: speaker.id === NARRATOR_ID || undefined,
    narrated,
    text,
    shown,
    feedback,
    outcomes,
    exchange: exchange ?? undefined,
    turn: turn || undefined,
    ledger: isBlank(ledger) ? undefined : ledger,
  };
}

/** Without what can be worked out again, and without any account's, post's or character's id. */
function portable(
  message: Message,
  places: ReadonlyMap<number, number>,
  next: Message | undefined,
  cast: readonly Member[],
): FileMessage {
  const id = places.get(message.id) ?? ROOT;
  const rest = {
    // A crash can leave `next` at an id that another message has taken since.
    next: next?.parent === message.id ? places.get(next.id) : undefined,
    at: message.at,
    changes: message.changes.length > 0 ? message.changes : undefined,
  };
  if (message.kind === "root") return { kind: "root", id, ...rest };
  const parent = places.get(message.parent ?? ROOT) ?? ROOT;
  const node = { id, parent, ...rest, summary: message.summary };
  if (message.kind === "silence") return { kind: "silence", ...node, exchange: message.exchange };
  if (message.kind === "reply") return { kind: "reply", ...node, ...replyFields(message, cast) };
  const lines = message.lines.map(({ name, text, at, editedAt, replyTo, quote, roll, ...line }) => {
    const addressed = cast.find((member) => member.id === replyTo);
    const attachments = line.attachments?.map((file) => file.name);
    return { name, text, at, editedAt, replyTo: addressed?.name, quote, roll, attachments };
  });
  return { kind: "round", ...node, lines };
}

/** The state fragments that are on or have state, and the scene's switches for all the rest. */
async function fragmentsUsed(
  store: Store,
  scene: Scene,
  cast: readonly Member[],
  all: readonly Message[],
) {
  const saved = new Set(
    all.flatMap(({ changes }) => changes.map((it) => fragmentIdOf(it.fragment))),
  );
  const fragments = ofType((await fragmentsIn(store, scene, cast)).defined, "state")
    .filter(({ id, enabled }) => enabled || saved.has(id))
    .map((fragment) => fragmentSchema.parse(fragment));
  const switches = Object.entries(scene.fragments)
    .filter(([key]) => !fragments.some((fragment) => keyOf(fragment) === key))
    .map(([fragment, on]) => ({ fragment, on }));
  return { fragments, switches };
}

async function hiddenIn(store: Store, scene: Scene, all: readonly Message[]): Promise<Hidden[]> {
  const pace = pacer();
  const hidden: Hidden[] = [];
  for (const [after, message] of all.entries()) {
    for (const key of hiddenKeys(scene.id, message)) {
      for (const line of await store.hidden.require(key)) {
        hidden.push({ kind: "hidden", after, ...line });
      }
      await pace();
    }
  }
  return hidden;
}

/** Oldest first, without what the X-card struck and all that can be reached only through it. */
async function standingMessages(store: Store, scene: Scene): Promise<Message[]> {
  const pace = pacer();
  const all: Message[] = [];
  for await (const message of store.tree(scene.id).everything(scene)) {
    all.push(message);
    await pace();
  }
  const gone = new Set<number | null>();
  for (const message of all.reverse()) {
    if (gone.has(message.parent) || (isReply(message) && message.struck)) gone.add(message.id);
  }
  return all.filter(({ id }) => !gone.has(id));
}

/** A scene with all its branches, apart from its server. No exchange may run meanwhile. */
export async function sceneAsFile(store: Store, scene: Scene): Promise<SceneFile> {
  const all = await standingMessages(store, scene);
  const places = new Map(all.map(({ id }, place) => [id, place]));
  const placeOf = (id: number) => places.get(id) ?? ROOT;
  const cast = await castOf(store, scene);
  const { fragments, switches } = await fragmentsUsed(store, scene, cast, all);
  const { title, premise, setup, startedAt, seed, note, settings } = scene;

  return {
    header: {
      kind: "troupe-scene",
      format: FORMAT,
      ...{ title, premise, setup, startedAt, seed, note, settings, switches },
      head: placeOf(scene.head),
      leftBehind: scene.leftBehind.flatMap((id) => places.get(id) ?? []),
    },
    cast: cast.map(({ id, card, muted }) => ({
      kind: "character",
      card: portableCard.parse(card),
      muted,
      sheet: scene.cast.find(({ characterId }) => characterId === id)?.sheet ?? "",
    })),
    fragments,
    messages: await mapPaced(all, (message) =>
      portable(message, places, all[placeOf(message.next ?? ROOT)], cast),
    ),
    hidden: await hiddenIn(store, scene, all),
  };
}
