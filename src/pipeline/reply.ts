import { type CastMember, speakerOf } from "../story/cast.ts";
import { isReply } from "../story/message.ts";
import type { PassContext } from "./context.ts";
import { roomForEditing, runEditor } from "./editor/edit.ts";
import type { EditContext, EditedReply } from "./editor/pass.ts";
import { type Pass, skipped } from "./events.ts";
import type { Sections } from "./prompt/build.ts";
import { beforeReplies, requestText } from "./prompt/excerpts.ts";
import { replyPassage } from "./prompt/history.ts";
import { InstructionFinder } from "./writer/instructions.ts";
import type { WriterInputs } from "./writer/task.ts";
import { writerSections } from "./writer/task.ts";
import { type WriterFailure, writeReply } from "./writer/write.ts";

export function editContextFor(
  context: PassContext,
  member: CastMember,
  written: EditContext["written"],
): EditContext {
  const { recent } = context.snapshot;
  return {
    ...context,
    member,
    written,
    request: requestText(beforeReplies(recent, context.start.turn)),
    earlier: [...recent.filter(isReply).map(({ text }) => text), ...context.newReplies],
    acted: [],
  };
}

/** One speaker's reply, from the Writer to the last edit. */
async function* reply(
  context: PassContext,
  member: CastMember,
  sections: Sections,
): Pass<(EditedReply & { acted: string[] }) | WriterFailure> {
  const instructions = new InstructionFinder(context, member, sections);
  const written = yield* writeReply(context, member, sections, instructions);
  if ("failure" in written) return written;
  const { text, label, sent } = written;
  if (!sent || context.signal.aborted) return { text, acted: [] };

  const editing = editContextFor(context, member, { ...sent, label, instructions });
  return { ...(yield* runEditor(editing, text)), acted: editing.acted };
}

/**
 * Has each speaker in the plan reply, until the model fails or Stop is pressed. A speaker who gets
 * no usable reply moves to the end of the plan, where Retry resumes.
 */
export async function* runSpeakers(context: PassContext, inputs: WriterInputs): Pass<void> {
  const { snapshot, start, prefix, newReplies, models, signal } = context;
  const { judged, direction } = inputs;
  const moods = direction.moods.map(({ id }) => id);
  const acted = new Set([...snapshot.cooldowns.acted, ...judged.acted, ...direction.acted]);
  const failures: string[] = [];
  let { plan } = direction;

  for (const planned of direction.plan.slice(start.turn)) {
    const member = snapshot.cast.find(({ id }) => id === planned.speakerId);
    if (!member || signal.aborted) break;
    const turn = start.turn + newReplies.length;
    const written = yield* reply(context, member, {
      ...writerSections(context, inputs, member, planned.cue),
      edits: roomForEditing(snapshot, models.context),
    });
    if ("failure" in written) {
      failures.push(`${member.name}: ${written.failure}`);
      if (!written.flawed) break;
      if (planned !== direction.plan.at(-1)) {
        yield skipped(member.name, "moved_last", "No try was usable, so the others spoke first.");
      }
      plan = [...plan.toSpliced(turn, 1), planned];
      yield { type: "directed", direction: { ...direction, plan } };
      continue;
    }

    const { acted: inEditing, ...texts } = written;
    for (const key of inEditing) acted.add(key);
    const cooldowns = { rested: snapshot.cooldowns.rested, acted: [...acted], moods };
    const changes = turn === 0 ? direction.changes : [];
    yield {
      type: "reply",
      reply: { ...texts, speaker: speakerOf(member), turn, cooldowns, changes },
    };
    // The reply's id is not known here, but will be above the last one, which is all a trim needs.
    const id = (prefix.passages.at(-1)?.id ?? 0) + 1;
    prefix.passages = [...prefix.passages, replyPassage(id, member.name, texts.text)];
    newReplies.push(texts.text);
  }
  if (failures.length > 0 && !signal.aborted) yield { type: "failed", reason: failures.join(" ") };
}
