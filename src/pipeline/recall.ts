import { matchPins, withoutRepeats } from "../story/memory/pin-matches.ts";
import { queriesFor } from "../story/memory/queries.ts";
import type { SearchQuery } from "../story/memory/search.ts";
import { queryWords } from "../story/memory/terms.ts";
import { isRound, ROOT } from "../story/message.ts";
import type { PassContext } from "./context.ts";
import { optionalPass, type Pass, skipped } from "./events.ts";
import { buildPrompt, type PromptCall } from "./prompt/build.ts";
import { beforeReplies } from "./prompt/excerpts.ts";
import { passagesOf } from "./prompt/history.ts";
import type { Recollection } from "./prompt/recalled.ts";
import type { Snapshot } from "./snapshot.ts";

/** More passages than the largest section holds. */
const MOST_HITS = 60;

type Answered = "round" | "whisper";

const NOTHING: Recollection = { hits: [] };

function namesPresent({ cast, players, history }: Snapshot): string[] {
  const writers = history.filter(isRound).flatMap(({ lines }) => lines);
  return [...new Set([...cast, ...players, ...writers].map(({ name }) => name))];
}

/** The pins that the round touches. One whose post is in the prompt, from `before` on, need not ride. */
function touchedPins(snapshot: Snapshot, queries: readonly SearchQuery[], before: number) {
  const typed = snapshot.typedPins.filter(({ always }) => !always);
  const posts = snapshot.postPins.filter(({ message }) => message.id < before);
  if (typed.length + posts.length === 0) return { typed: [], passages: [] };
  const round = queries.filter(({ weight }) => weight >= 1).map(({ text }) => text);
  const words = queryWords(round.join("\n"), namesPresent(snapshot));
  return matchPins(typed, posts, { words, reader: "writer" });
}

/** Whether a prompt whose history starts at message `from` leaves any of the story out. */
const hasOldStory = ({ history }: Snapshot, from: number): boolean =>
  history[0]?.parent !== ROOT || passagesOf(history.filter(({ id }) => id < from)).length > 0;

/** Searches the pins, and the story that `call`'s prompt has no room for. */
async function* searchOldStory(
  context: PassContext,
  call: PromptCall,
  answers: Answered,
): Pass<Recollection> {
  const { snapshot, start, prefix, models, memory, signal, beforeSend } = context;
  // It searches the story as it stood before the first reply, so that every take finds the same.
  const story = beforeReplies(snapshot.recent, start.turn);
  // A whisper is the round's last line, and the only one that is being answered.
  const queries = queriesFor(story, answers === "whisper" ? 1 : undefined);
  const round = story.findLast(isRound);
  const before = buildPrompt(prefix, call, models).from;
  // A round that has itself left the prompt calls for nothing any more.
  if (!round || round.id < before) return NOTHING;
  const pinned = touchedPins(snapshot, queries, before);
  const pins = pinned.typed.slice(0, MOST_HITS);
  if (!hasOldStory(snapshot, before)) return { hits: [], pins };

  const {
    hits: found,
    partial,
    meaningProblem,
  } = await memory.search(
    {
      sceneId: snapshot.scene.id,
      leaf: round.parent ?? ROOT,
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
  const hits = withoutRepeats(...pinned.passages.slice(0, MOST_HITS), ...found);
  yield { type: "searched", found: hits.length, partial };
  if (meaningProblem) yield skipped("Recall by meaning", meaningProblem.code, meaningProblem.text);
  return { hits, pins };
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
  return yield* optionalPass("Recall", searching, NOTHING);
}
