import { type Member, speakerOf } from "../story/cast.ts";
import { isReply } from "../story/message.ts";
import type { EditContext } from "./editor/calls.ts";
import { type EditedReply, editReply } from "./editor/edit.ts";
import { type Pass, skipped } from "./events.ts";
import { beforeReplies, requestText } from "./prompt/excerpts.ts";
import type { PassContext } from "./work.ts";
import { InstructionFinder } from "./writer/instructions.ts";
import { type WriterInputs, writerTask } from "./writer/task.ts";
import { type WriterFailure, writeReply } from "./writer/write.ts";

/** `spoken` holds the replies that this run has already added to the snapshot's. */
export function editContextFor(
  context: PassContext,
  member: Member,
  written: EditContext["written"],
  spoken: readonly string[],
): EditContext {
  const { recent } = context.snapshot;
  return {
    ...context,
    member,
    written,
    request: requestText(beforeReplies(recent, context.start.turn)),
    earlier: [...recent.filter(isReply).map(({ text }) => text), ...spoken],
    acted: [],
  };
}

/** One speaker's reply, from the Writer to the last edit. */
async function* reply(
  context: PassContext,
  member: Member,
  task: string,
  spoken: readonly string[],
): Pass<(EditedReply & { acted: string[] }) | WriterFailure> {
  const instructions = new InstructionFinder(context, member, task);
  const written = yield* writeReply(context, member, task, instructions, spoken);
  if ("failure" in written) return written;
  const { sent } = context.script;
  if (!sent || context.signal.aborted) return { text: written.text, acted: [] };

  const context = editContextFor(
    context,
    member,
    { ...sent, label: written.label, instructions },
    spoken,
  );
  return { ...(yield* editReply(context, written.text)), acted: context.acted };
}

/**
 * Has each speaker reply, until the model fails or it is stopped. Gives the number that did.
 * One who gets no usable reply moves to the end of the plan, which is where Retry takes it up.
 */
export async function* runSpeakers(context: PassContext, settled: WriterInputs): Pass<number> {
  const { snapshot, start, script, signal } = context;
  const { hearing, direction } = settled;
  const moods = direction.moods.map(({ id }) => id);
  const acted = new Set([...snapshot.ledger.acted, ...hearing.acted, ...direction.acted]);
  const spoken: string[] = [];
  const failures: string[] = [];
  let { plan } = direction;

  for (const planned of direction.plan.slice(start.turn)) {
    const member = snapshot.cast.find(({ id }) => id === planned.speakerId);
    if (!member || signal.aborted) break;
    const turn = start.turn + spoken.length;
    const task = writerTask(context, settled, member, planned.cue);
    const written = yield* reply(context, member, task, spoken);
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
    const ledger = { rested: snapshot.ledger.rested, acted: [...acted], moods };
    const changes = turn === 0 ? direction.changes : [];
    yield { type: "reply", reply: { ...texts, speaker: speakerOf(member), turn, ledger, changes } };
    script.addReply(member.name, texts.text);
    spoken.push(texts.text);
  }
  if (failures.length > 0 && !signal.aborted) yield { type: "failed", reason: failures.join(" ") };
  return spoken.length;
}
