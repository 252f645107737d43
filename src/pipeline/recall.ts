import { withoutHidden } from "../story/hidden-text.ts";
import type { SearchQuery } from "../story/memory/search.ts";
import {
  isReply,
  isRound,
  type Message,
  type PlayerLine,
  unansweredLines,
} from "../story/message.ts";
import type { PassContext } from "./context.ts";
import { optionalPass, type Pass, skipped } from "./events.ts";
import { buildPrompt, type PromptCall } from "./prompt/build.ts";
import { beforeReplies } from "./prompt/excerpts.ts";
import type { Recollection } from "./prompt/recalled.ts";
import type { Snapshot } from "./snapshot.ts";

/** What the last reply counts for, beside a line of the round. */
const CHATTER_WEIGHT = 0.3;

/** How many of a round's lines are searched for, latest first. */
const MOST_LINES = 12;

/** More passages than the largest section holds. */
const MOST_HITS = 60;

type Answered = "round" | "whisper";

const NOTHING: Recollection = { hits: [] };

/** The lines that the players wrote last, answered or not. A roll asks about nothing. */
const latestLines = (story: readonly Message[]): PlayerLine[] =>
  unansweredLines(story.slice(0, story.findLastIndex(isRound) + 1)).filter(({ roll }) => !roll);

function queriesFor(story: readonly Message[], mostLines: number): SearchQuery[] {
  const lines = latestLines(story).slice(-mostLines);
  const reply = story.findLast(isReply);
  return [
    ...lines.map(({ text }) => ({ text, weight: 1 })),
    ...(reply ? [{ text: withoutHidden(reply.text), weight: CHATTER_WEIGHT }] : []),
  ];
}

function namesPresent({ cast, players, history }: Snapshot): string[] {
  const writers = history.filter(isRound).flatMap(({ lines }) => lines);
  return [...new Set([...cast, ...players, ...writers].map(({ name }) => name))];
}

/** Searches the story that `call`'s prompt has no room for. */
async function* searchOldStory(
  context: PassContext,
  call: PromptCall,
  answers: Answered,
): Pass<Recollection["hits"]> {
  const { snapshot, start, prefix, models, memory, signal, beforeSend } = context;
  // It searches the story as it stood before the first reply, so that every take finds the same.
  const story = beforeReplies(snapshot.recent, start.turn);
  // A whisper is the round's last line, and the only one that is being answered.
  const queries = queriesFor(story, answers === "whisper" ? 1 : MOST_LINES);
  const leaf = story.findLast(isRound)?.parent ?? null;
  const before = buildPrompt(prefix, call, models).from;
  const first = snapshot.history.find(({ id }) => id === before);
  if (!first || first.depth <= 1 || leaf === null) return [];

  const { hits, partial, meaningProblem } = await memory.search(
    {
      sceneId: snapshot.scene.id,
      leaf,
      queries,
      reader: "writer",
      before,
      chapters: { except: snapshot.summaries.flatMap((it) => (it.level === 0 ? it.last : [])) },
      onlyGoodMatches: true,
      present: namesPresent(snapshot),
      // The Embedder may be another provider's, and is never sent a whisper.
      byMeaning: answers === "round" ? { beforeSend } : undefined,
      limit: MOST_HITS,
    },
    signal,
  );
  yield { type: "searched", found: hits.length, partial };
  if (meaningProblem) yield skipped("Recall by meaning", meaningProblem.code, meaningProblem.text);
  return hits;
}

/**
 * What the Writer may be reminded of in this exchange. `call` is the first speaker's, whose prompt
 * says where old story ends.
 */
export async function* recollect(
  context: PassContext,
  call: PromptCall,
  answers: Answered = "round",
): Pass<Recollection> {
  const searching = searchOldStory(context, call, answers);
  return { hits: yield* optionalPass("Recall", searching, NOTHING.hits) };
}
