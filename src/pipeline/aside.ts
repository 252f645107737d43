import type { CastMember } from "../story/cast.ts";
import { NOTHING_JUDGED } from "../story/rulings.ts";
import type { PassContext } from "./context.ts";
import { defaultDirection } from "./director/direct.ts";
import { findLore } from "./lore.ts";
import { prefixOf } from "./prefix.ts";
import type { Ports, Snapshot } from "./snapshot.ts";
import { writerCall } from "./writer/call.ts";
import { closingTask, writerSections } from "./writer/task.ts";
import { asideSection, NARRATE_ASIDE } from "./writer/whispers.ts";
import { writeReply } from "./writer/write.ts";

/**
 * Has a character answer the whisper that the snapshot's history ends with. It is the Writer's call
 * for a reply, with no other pass, and without other players' whispers or the owner's note.
 */
export async function writeAside(
  scene: Snapshot,
  member: CastMember,
  player: { id: string; name: string },
  ports: Ports,
): Promise<{ text: string; cutShort: boolean } | { failure: string }> {
  const whispers = scene.whispers.filter(({ authorId }) => authorId === player.id);
  const snapshot = { ...scene, whispers };
  const occasion = { kind: "floor", speakerId: member.id } as const;
  const unjudged = { judged: null, earlierRulings: [], direction: null, awaitsUpdate: false };
  const start = { id: 0, origin: 0, occasion, turn: 0, note: "", ...unjudged };
  const { lore } = await findLore(snapshot, start, ports.models);
  const prefix = prefixOf(snapshot);
  const context: PassContext = {
    ...ports,
    snapshot,
    start,
    prefix,
    lore,
    newReplies: [],
    acted: [],
  };

  const direction = defaultDirection(context);
  const inputs = { judged: NOTHING_JUDGED, direction, state: snapshot.state };
  const sections = {
    ...writerSections(context, inputs, member, { cue: "", turn: 0 }),
    cue: asideSection(player.name),
    task: closingTask(snapshot, member, NARRATE_ASIDE),
  };
  const writing = writeReply(context, member, writerCall(context, member, sections, 0));
  let cutShort = false;
  for (;;) {
    const { done, value } = await writing.next();
    if (done) return "failure" in value ? value : { text: value.text, cutShort };
    // Each try is a step, and its cuts follow it.
    if (value.type === "step") cutShort = false;
    if (value.type === "skipped" && value.skip.code === "cut_short") cutShort = true;
  }
}
