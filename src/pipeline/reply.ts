import { type Member, speakerOf } from "../story/cast.ts";
import { isReply } from "../story/message.ts";
import type { Desk } from "./editor/desk.ts";
import { type Edited, edit } from "./editor/edit.ts";
import { type Pass, skipped } from "./events.ts";
import { beforeReplies, requestText } from "./prompt/excerpts.ts";
import type { Work } from "./work.ts";
import { InstructionFinder } from "./writer/instructions.ts";
import { type Settled, writerTask } from "./writer/task.ts";
import { type Failed, write } from "./writer/write.ts";

/** `spoken` holds the replies that this run has already added to the snapshot's. */
export function deskFor(
  work: Work,
  member: Member,
  written: Desk["written"],
  spoken: readonly string[],
): Desk {
  const { recent } = work.snapshot;
  return {
    ...work,
    member,
    written,
    request: requestText(beforeReplies(recent, work.entry.turn)),
    earlier: [...recent.filter(isReply).map(({ text }) => text), ...spoken],
    acted: [],
  };
}

/** One speaker's reply, from the Writer to the last edit. */
async function* reply(
  work: Work,
  member: Member,
  task: string,
  spoken: readonly string[],
): Pass<(Edited & { acted: string[] }) | Failed> {
  const instructions = new InstructionFinder(work, member, task);
  const written = yield* write(work, member, task, instructions, spoken);
  if ("failure" in written) return written;
  const { sent } = work.script;
  if (!sent || work.signal.aborted) return { text: written.text, acted: [] };

  const desk = deskFor(work, member, { ...sent, label: written.label, instructions }, spoken);
  return { ...(yield* edit(desk, written.text)), acted: desk.acted };
}

/**
 * Has each speaker reply, until the model fails or it is stopped. Gives the number that did.
 * One who gets no usable reply moves to the end of the plan, which is where Retry takes it up.
 */
export async function* replyInTurn(work: Work, settled: Settled): Pass<number> {
  const { snapshot, entry, script, signal } = work;
  const { hearing, direction } = settled;
  const moods = direction.moods.map(({ id }) => id);
  const acted = new Set([...snapshot.ledger.acted, ...hearing.acted, ...direction.acted]);
  const spoken: string[] = [];
  const failures: string[] = [];
  let { plan } = direction;

  for (const planned of direction.plan.slice(entry.turn)) {
    const member = snapshot.cast.find(({ id }) => id === planned.speakerId);
    if (!member || signal.aborted) break;
    const turn = entry.turn + spoken.length;
    const task = writerTask(work, settled, member, planned.cue);
    const written = yield* reply(work, member, task, spoken);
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
