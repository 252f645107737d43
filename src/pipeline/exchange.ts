import type { Direction } from "../story/exchange.ts";
import { NO_HEARING } from "../story/rulings.ts";
import { applyChanges } from "../story/state/state.ts";
import { direct, undirected } from "./director/direct.ts";
import { settledCasting } from "./director/plan.ts";
import { dispensable, type Pass } from "./events.ts";
import { hear } from "./judge/hear.ts";
import { recall } from "./lore.ts";
import { Script } from "./prompt/script.ts";
import { replyInTurn } from "./reply.ts";
import type { Ports, Snapshot } from "./snapshot.ts";
import { updateAfterReplies } from "./state/update.ts";
import type { Entry, Work } from "./work.ts";

/** A direction given earlier, without speakers who have since been removed or muted. */
function stillStanding(
  { cast }: Snapshot,
  { direction, turn, occasion }: Entry,
): Direction | undefined {
  if (!direction) return undefined;
  const chosen = (id: string) => "speakerId" in occasion && occasion.speakerId === id;
  const plan = direction.plan.filter(
    ({ speakerId }, index) =>
      index < turn || cast.some(({ id, muted }) => id === speakerId && (!muted || chosen(id))),
  );
  return plan.length > 0 ? { ...direction, plan } : undefined;
}

/** The one pipeline. The caller saves each reply before it asks for the next event. */
export async function* runExchange(snapshot: Snapshot, entry: Entry, ports: Ports): Pass<void> {
  const script = new Script(snapshot, ports.models);
  const { signal } = ports;

  for (const skip of snapshot.unusable) yield { type: "skipped", skip };
  const nobody = settledCasting(snapshot, entry.occasion)?.plan.length === 0;
  const lore = nobody ? [] : yield* dispensable("Lore", recall(snapshot, entry, ports.models), []);
  const work: Work = { ...ports, snapshot, entry, script, lore };
  const hearing =
    entry.hearing ??
    (nobody ? NO_HEARING : yield* dispensable("Decisions", hear(work), NO_HEARING));
  if (signal.aborted) return;
  yield { type: "heard", hearing };

  const direction =
    stillStanding(snapshot, entry) ??
    (yield* dispensable("Director", direct(work, hearing), undirected(work)));
  if (signal.aborted) return;
  yield { type: "directed", direction };

  // The Director's changes hang on the first reply, so a later speaker finds them in the snapshot.
  const state = applyChanges(snapshot.state, entry.turn === 0 ? direction.changes : []);
  const spoken = yield* replyInTurn(work, { hearing, direction, state });
  if (signal.aborted) return;

  yield { type: "spoken" };
  if (spoken > 0 || entry.awaitsUpdate) {
    const update = updateAfterReplies(work, state, entry.turn + spoken);
    yield* dispensable("State after the reply", update, undefined);
  }
}
