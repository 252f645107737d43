import { historyTokens } from "../../pipeline/prompt/budget.ts";
import { writeRecap } from "../../pipeline/recap.ts";
import type { Store } from "../../storage/store.ts";
import { isShownInOtherLanguage } from "../../story/languages.ts";
import { explainLimit } from "../../story/limits.ts";
import { isRound, type Message, type PlayerLine } from "../../story/message.ts";
import {
  LANGUAGE_SAMPLE,
  languageFor,
  type RecapReader,
  SHORT_TOKENS,
} from "../../story/recap/reader.ts";
import type { Scene } from "../../story/scene.ts";
import type { StoryReading } from "../forgetting/reading.ts";
import type { ModelServices } from "../ports.ts";

/** A recap covers at most this many of the latest messages. */
const MISSED_LIMIT = 300;

type Services = Omit<ModelServices, "channelSync">;

function withOpenRound(branch: readonly Message[], { arrivals }: Scene): Message[] {
  const last = branch.at(-1) as Message;
  return [...branch, { ...last, kind: "round", lines: arrivals, id: last.id + 1 }];
}

async function latestStory(store: Store, scene: Scene, length: number) {
  const branch = await store.tree(scene.id).branchBackTo(scene.head, (_, seen) => seen === length);
  return withOpenRound(branch, scene);
}

/** What has happened since a member last wrote, oldest first. Not `whole` if the limit cut it. */
export async function missedMessages(store: Store, scene: Scene, memberId: string) {
  const isTheirs = ({ authorId }: PlayerLine) => authorId === memberId;
  const hasTheirLine = (message: Message) => isRound(message) && message.lines.some(isTheirs);
  const branch = await store
    .tree(scene.id)
    .branchBackTo(scene.head, (it, count) => hasTheirLine(it) || count === MISSED_LIMIT);
  const all = withOpenRound(branch, scene);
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
 * A model's digest of what was missed. Without one the reader gets the posts themselves, and it is
 * the sentence that says why, if that needs saying. Short posts in their language need no model.
 */
export function recapOf(services: Services, sceneId: string, reader: RecapReader) {
  return services.forgetter.readFor(reader.id, sceneId, (it) => recapOnce(services, it, reader));
}

async function recapOnce(
  { store, modelProvider, ports }: Services,
  reading: StoryReading,
  reader: RecapReader,
) {
  reading.includesOpenRound = true;
  const scene = await store.scenes.require(reading.sceneId);
  const { missed, whole } = await missedMessages(store, scene, reader.id);
  const story = await latestStory(store, scene, missed.length + LANGUAGE_SAMPLE);
  const language = languageFor(reader, story);
  const sample = story.slice(-Math.max(missed.length, LANGUAGE_SAMPLE));
  const isForeign = language && isShownInOtherLanguage(sample, scene.settings, language);
  if (missed.length === 0 || (!isForeign && historyTokens(missed) <= SHORT_TOKENS))
    return undefined;
  const [hit] = await modelProvider.limits.admit(scene.serverId, [reader.id]);
  if (hit) return explainLimit(hit);
  const models = await modelProvider.modelsFor(scene.serverId, [reader.id], {
    id: scene.id,
    cast: [],
  });
  const ask = async () => {
    await models.learn(reading.signal);
    return writeRecap(missed, language?.name, scene.id, { ...ports, models, ...reading.ports });
  };
  const recap = await modelProvider.turns.run(models, reading.signal, ask, models.writer);
  if (reading.abandonIfOutdated()) return undefined;
  if (recap) return { ...recap, whole: whole && recap.whole };
  return isForeign
    ? `The model gave no recap in ${language.name}, so here are the posts.`
    : undefined;
}
