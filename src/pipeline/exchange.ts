import { speakerOf } from "../story/cast.ts";
import { direct } from "./director/direct.ts";
import type { Pass } from "./events.ts";
import { Script } from "./prompt/script.ts";
import type { Ports, Snapshot } from "./snapshot.ts";
import type { Entry, Work } from "./work.ts";
import { writerTask } from "./writer/task.ts";
import { write } from "./writer/write.ts";

/** The one pipeline. The caller saves each reply before it asks for the next event. */
export async function* runExchange(snapshot: Snapshot, entry: Entry, ports: Ports): Pass<void> {
  const script = new Script(snapshot, ports.models.context);
  const work: Work = { ...ports, snapshot, entry, script };
  const { signal } = ports;

  for (const skip of snapshot.unusable) yield { type: "skipped", skip };
  const direction = entry.direction ?? (yield* direct(work));
  if (signal.aborted) return;
  yield { type: "directed", direction };

  const ledger = {
    rested: snapshot.ledger.rested,
    acted: [...new Set([...snapshot.ledger.acted, ...direction.acted])],
    moods: direction.moods.map(({ id }) => id),
  };
  for (const [turn, { speakerId, cue }] of direction.plan.entries()) {
    const member = snapshot.cast.find(({ id }) => id === speakerId);
    if (turn < entry.turn || !member) continue;

    const written = yield* write(work, member, writerTask(work, direction, member, cue));
    if ("failure" in written) {
      if (!signal.aborted) yield { type: "failed", reason: `${member.name}: ${written.failure}` };
      return;
    }
    yield {
      type: "reply",
      reply: { speaker: speakerOf(member), text: written.text, turn, ledger },
    };
    if (signal.aborted) return;
    script.addReply(member.name, written.text);
  }
}
