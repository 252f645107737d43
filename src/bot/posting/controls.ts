import { notesOn } from "../../scenes/lookups.ts";
import type { Store } from "../../storage/store.ts";
import { isPlainNarration } from "../../story/cast.ts";
import type { Reply } from "../../story/message.ts";
import { castIdsOf, isOpen, type Scene } from "../../story/scene.ts";
import { button, buttons, type ComponentRow, customId } from "../components.ts";

/** The actions behind buttons in the channel. Posted buttons outlive releases: never rename one. */
export const CONTROLS = {
  retry: "retry",
  inspect: "inspect",
  stop: "stop",
  take: "take",
  notes: "notes",
  regenerate: "regenerate",
} as const;

/** The actions whose buttons stand under a finished reply, and name it by its id. */
export const REPLY_CONTROLS: readonly string[] = [
  CONTROLS.regenerate,
  CONTROLS.take,
  CONTROLS.inspect,
  CONTROLS.notes,
];

/** The one reply that should have buttons, and those buttons. */
export type Controls = { id: number; rows: ComponentRow[] } | undefined;

export function stopControls(scene: Scene, exchange = scene.underway?.exchange): ComponentRow[] {
  if (exchange === undefined) return [];
  return buttons(button("Stop", customId(CONTROLS.stop, scene.id, exchange), "danger"));
}

/** False once the exchange has its last reply or its silence, even while its state update runs. */
export async function isReplyComing(store: Store, scene: Scene, after = scene.head) {
  const { id, underway } = scene;
  if (!underway || underway.failure) return false;
  const last = await store.tree(id).get(after);
  if (last.kind === "silence") return last.exchange !== underway.exchange;
  if (last.kind !== "reply" || last.exchange !== underway.exchange) return true;
  const { direction } = await store.exchanges.require([id, underway.exchange]);
  return last.turn + 1 < (direction?.plan.length ?? 0);
}

/** Whether a new take of the story's last message is being written. Its post then carries Stop. */
export async function isHeadBeingRetaken(store: Store, { id, underway, head }: Scene) {
  const occasion = underway && (await store.exchanges.get([id, underway.exchange]))?.occasion;
  return occasion?.kind === "retake" && occasion.of === head;
}

export async function controlsIn(store: Store, scene: Scene): Promise<Controls> {
  const latest = await store.tree(scene.id).lastReply(scene.head);
  return latest && { id: latest.id, rows: await replyControls(store, scene, latest) };
}

/** The buttons under the latest reply. While the next is awaited, Stop is on the waiting post. */
async function replyControls(store: Store, scene: Scene, reply: Reply) {
  if (await isReplyComing(store, scene, reply.id)) {
    return (await isHeadBeingRetaken(store, scene)) ? stopControls(scene) : [];
  }
  const inspect = button("Inspect", customId(CONTROLS.inspect, scene.id, reply.exchange ?? 0, 0));
  const hasNotes = (await notesOn(store, scene, reply.id)).length > 0;
  const notes = hasNotes && button("Notes", customId(CONTROLS.notes, scene.id, reply.id, 0));
  // Once players have written after a reply, another take would drop their messages from the story.
  if (!isOpen(scene) || reply.id !== scene.head) return buttons(inspect, notes);

  const takes = await store.tree(scene.id).takesOf(scene, reply);
  const number = takes.findIndex(({ id }) => id === reply.id) + 1;
  const step = (label: string, by: number) => ({
    ...button(label, customId(CONTROLS.take, scene.id, reply.id, by)),
    disabled: by === 0 || takes[number - 1 + by] === undefined,
  });
  const takeButtons =
    takes.length > 1 ? [step("◀", -1), step(`${number}/${takes.length}`, 0), step("▶", 1)] : [];
  const regenerate = button("Regenerate", customId(CONTROLS.regenerate, scene.id, reply.id));
  return buttons(
    ...takeButtons,
    !isPlainNarration(reply, castIdsOf(scene)) && regenerate,
    inspect,
    notes,
  );
}
