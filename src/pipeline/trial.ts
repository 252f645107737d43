import type { Fragment } from "../story/fragments/fragment.ts";
import { keyOf } from "../story/fragments/fragment.ts";
import { BLANK_LEDGER } from "../story/fragments/ledger.ts";
import { NO_HEARING } from "../story/rulings.ts";
import { hear } from "./decisions/hear.ts";
import { direct } from "./director/direct.ts";
import type { Pass } from "./events.ts";
import { Script } from "./prompt/script.ts";
import type { Ports, Snapshot } from "./snapshot.ts";
import { updateAfterReplies } from "./state/update.ts";
import type { Work } from "./work.ts";

/** The scene as if this fragment alone were on, rested, and free to act. */
function isolate(snapshot: Snapshot, fragment: Fragment): Snapshot {
  return {
    ...snapshot,
    server: { ...snapshot.server, agent: true, direction: true, individual: false },
    fragments: snapshot.fragments.map((it) => ({ ...it, enabled: keyOf(it) === keyOf(fragment) })),
    ledger: BLANK_LEDGER,
  };
}

/** Runs the one pass that a fragment belongs to. Its events are for show: nothing is saved. */
export async function* tryFragment(scene: Snapshot, fragment: Fragment, ports: Ports): Pass<void> {
  const snapshot = isolate(scene, fragment);
  const occasion = { kind: "floor", speakerId: snapshot.cast[0]?.id ?? "" } as const;
  const entry = {
    id: 0,
    origin: 0,
    occasion,
    note: "",
    hearing: null,
    precedents: [],
    direction: null,
    turn: 0,
    awaitsUpdate: false,
  };
  const work: Work = {
    ...ports,
    snapshot,
    entry,
    script: new Script(snapshot, ports.models.context),
  };
  if (fragment.type === "decision") return yield { type: "heard", hearing: yield* hear(work) };
  if (fragment.type === "state" && fragment.update !== "before_writer") {
    return yield* updateAfterReplies(work, snapshot.state, 1);
  }
  yield { type: "directed", direction: yield* direct(work, NO_HEARING) };
}
