import { historyTokens } from "../../pipeline/prompt/budget.ts";
import { writeRecap } from "../../pipeline/recap.ts";
import type { Store } from "../../storage/store.ts";
import { explainLimit } from "../../story/limits.ts";
import { isRound, type Message, type PlayerLine } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import type { ModelServices } from "../ports.ts";

/** A recap covers at most this many of the latest messages. */
const MISSED_LIMIT = 300;

/** Up to this length, reading the posts is quicker than waiting for a model. */
const SHORT_TOKENS = 400;

type Services = Pick<ModelServices, "modelProvider" | "ports"> & { closing: AbortSignal };

/** What has happened since a member last wrote, oldest first. Not `whole` if the limit cut it. */
export async function missedMessages(store: Store, scene: Scene, memberId: string) {
  const isTheirs = ({ authorId }: PlayerLine) => authorId === memberId;
  const hasTheirLine = (message: Message) => isRound(message) && message.lines.some(isTheirs);
  const branch = await store
    .tree(scene.id)
    .branchBackTo(scene.head, (it, count) => hasTheirLine(it) || count === MISSED_LIMIT);
  const last = branch.at(-1) as Message;
  const openRound: Message = { ...last, kind: "round", lines: scene.arrivals, id: last.id + 1 };
  const all = [...branch, openRound];
  const own = all.findLastIndex(hasTheirLine);
  const missed = all
    .slice(Math.max(0, own))
    .map((it, index) =>
      index === 0 && isRound(it)
        ? { ...it, lines: it.lines.slice(it.lines.findLastIndex(isTheirs) + 1) }
        : it,
    )
    .filter((it) => historyTokens([it]) > 0);
  return { missed, whole: own >= 0 || branch.length < MISSED_LIMIT };
}

/**
 * A model's digest of what was missed. Undefined if that is short, or the model gave none.
 * If the reader is at a limit, it is the sentence that says so.
 */
export async function recapOf(
  { modelProvider, ports, closing }: Services,
  scene: Scene,
  missed: readonly Message[],
  readerId: string,
) {
  if (historyTokens(missed) <= SHORT_TOKENS) return undefined;
  const [hit] = await modelProvider.limits.admit(scene.serverId, [readerId]);
  if (hit) return explainLimit(hit);
  const models = await modelProvider.modelsFor(scene.serverId, [readerId], scene);
  // The timeout is well within the 15 minutes for which Discord takes the answer to a command.
  const signal = AbortSignal.any([closing, AbortSignal.timeout(5 * 60_000)]);
  await models.learn(signal);
  return writeRecap(missed, scene.id, { ...ports, models, signal });
}
