import { historyTokens } from "../../pipeline/prompt/budget.ts";
import { writeRecap } from "../../pipeline/recap.ts";
import type { ModelProvider } from "../../servers/endpoints/model-provider.ts";
import type { Store } from "../../storage/store.ts";
import { explainLimit } from "../../story/limits.ts";
import { isRound, type Message } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import type { FixedPorts } from "../ports.ts";

/** Someone who has missed more than this many messages is told the end of it. */
const MISSED_LIMIT = 300;

/** Up to here, reading the posts is quicker than waiting for a model. */
const SHORT_TOKENS = 400;

/** What has happened since a member last wrote, oldest first, and whether that reaches back so far. */
export async function missedBy(store: Store, scene: Scene, memberId: string) {
  const open = { kind: "round", lines: scene.arrivals } as const;
  const wrote = ({ lines }: Pick<typeof open, "lines">) =>
    lines.findLastIndex((it) => it.authorId === memberId);
  let seen = 0;
  const branch = await store
    .tree(scene.id)
    .tail(scene.head, (it) => (isRound(it) && wrote(it) >= 0) || ++seen === MISSED_LIMIT);
  const last = branch.at(-1) as Message;
  const all: Message[] = [...branch, { ...last, ...open, id: last.id + 1 }];
  const own = all.findLastIndex((it) => isRound(it) && wrote(it) >= 0);
  const missed = all
    .slice(Math.max(0, own))
    .map((it, index) =>
      index === 0 && isRound(it) ? { ...it, lines: it.lines.slice(wrote(it) + 1) } : it,
    )
    .filter((it) => historyTokens([it]) > 0);
  return { missed, whole: own >= 0 || seen < MISSED_LIMIT };
}

/**
 * A model's digest of what was missed. Undefined if that is short, or the model gave none.
 * If the reader is at a limit, it is the sentence that says so.
 */
export async function recapOf(
  {
    modelProvider,
    ports,
    closing,
  }: { modelProvider: ModelProvider; ports: FixedPorts; closing: AbortSignal },
  scene: Scene,
  missed: readonly Message[],
  readerId: string,
) {
  if (historyTokens(missed) <= SHORT_TOKENS) return undefined;
  const [hit] = await modelProvider.limits.admit(scene.serverId, [readerId]);
  if (hit) return explainLimit(hit);
  const models = await modelProvider.modelsFor(scene.serverId, [readerId], scene);
  // The interaction that asked must still be open to the answer.
  const signal = AbortSignal.any([closing, AbortSignal.timeout(5 * 60_000)]);
  await models.learn(signal);
  return writeRecap(missed, scene.id, { ...ports, models, signal });
}
