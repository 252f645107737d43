import { historyTokens } from "../../pipeline/prompt/budget.ts";
import { writeRecap } from "../../pipeline/recap.ts";
import type { Store } from "../../storage/store.ts";
import { explainLimit } from "../../story/limits.ts";
import { isRound, type Message, type PlayerLine } from "../../story/message.ts";
import type { Scene } from "../../story/scene.ts";
import type { StoryReading } from "../forgetting/reading.ts";
import type { ModelServices } from "../ports.ts";

/** A recap covers at most this many of the latest messages. */
const MISSED_LIMIT = 300;

/** Up to this length, reading the posts is quicker than waiting for a model. */
const SHORT_TOKENS = 400;

type Services = Omit<ModelServices, "channelSync"> & { closing: AbortSignal };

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
export function recapOf(services: Services, sceneId: string, readerId: string) {
  // The timeout is well within the 15 minutes for which Discord takes the answer to a command.
  const signal = AbortSignal.any([services.closing, AbortSignal.timeout(10 * 60_000)]);
  return services.forgetter.read(sceneId, signal, (it) => recapOnce(services, it, readerId));
}

async function recapOnce(
  { store, modelProvider, ports }: Services,
  reading: StoryReading,
  readerId: string,
) {
  reading.includesOpenRound = true;
  const scene = await store.scenes.require(reading.sceneId);
  const { missed, whole } = await missedMessages(store, scene, readerId);
  if (historyTokens(missed) <= SHORT_TOKENS) return undefined;
  const [hit] = await modelProvider.limits.admit(scene.serverId, [readerId]);
  if (hit) return explainLimit(hit);
  const models = await modelProvider.modelsFor(scene.serverId, [readerId], scene);
  const ask = async () => {
    await models.learn(reading.signal);
    return writeRecap(missed, scene.id, { ...ports, models, ...reading.ports });
  };
  const recap = await modelProvider.turns.run(models, reading.signal, ask, models.writer);
  if (!recap || reading.abandonIfOutdated()) return undefined;
  return { ...recap, whole: whole && recap.whole };
}
