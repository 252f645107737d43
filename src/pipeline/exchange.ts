import { speakerOf } from "../story/cast.ts";
import type { Exchange } from "../story/exchange.ts";
import { direct } from "./director/direct.ts";
import type { Pass } from "./events.ts";
import { Script } from "./prompt/script.ts";
import type { Ports, Snapshot } from "./snapshot.ts";
import type { Work } from "./work.ts";
import { writerTask } from "./writer/task.ts";
import { write } from "./writer/write.ts";

export interface Entry extends Pick<Exchange, "occasion" | "direction"> {
  /** The turn of the plan to start at: above 0 when earlier speakers have already replied. */
  turn: number;
}

/** The one pipeline. The caller saves each reply before it asks for the next event. */
export async function* runExchange(snapshot: Snapshot, entry: Entry, ports: Ports): Pass<void> {
  const script = new Script(snapshot, ports.models.context);
  const work: Work = { ...ports, snapshot, script };
  const { signal } = ports;

  const direction = entry.direction ?? (yield* direct(work, entry.occasion));
  if (signal.aborted) return;
  yield { type: "directed", direction };

  for (const [turn, { speakerId, cue }] of direction.plan.entries()) {
    const member = snapshot.cast.find(({ id }) => id === speakerId);
    if (turn < entry.turn || !member) continue;

    const written = yield* write(work, member, writerTask(snapshot, member, cue));
    if ("failure" in written) {
      if (!signal.aborted) yield { type: "failed", reason: `${member.name}: ${written.failure}` };
      return;
    }
    yield { type: "reply", speaker: speakerOf(member), text: written.text, turn };
    if (signal.aborted) return;
    script.addReply(member.name, written.text);
  }
}
