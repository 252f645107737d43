import { inSlices } from "../lib/slices.ts";
import type { CastMember } from "../story/cast.ts";
import {
  type BranchPins,
  pinsKnownTo,
  witnessHere,
  witnessIn,
} from "../story/memory/linked-story.ts";
import { matchPins, placeKey, withoutRepeats } from "../story/memory/pin-matches.ts";
import { queriesFor } from "../story/memory/queries.ts";
import type { SearchQuery, Visits } from "../story/memory/search.ts";
import { queryWords } from "../story/memory/terms.ts";
import { isRound, type Message, ROOT } from "../story/message.ts";
import { wasWitnessedBy } from "../story/witnesses.ts";
import type { PassContext } from "./context.ts";
import { optionalPass, type Pass, skipped } from "./events.ts";
import { buildPrompt, type PromptCall } from "./prompt/build.ts";
import { beforeReplies } from "./prompt/excerpts.ts";
import { passagesOf } from "./prompt/history.ts";
import type { Recollection } from "./prompt/recalled.ts";
import type { Snapshot } from "./snapshot.ts";

/** More passages than the largest section holds. */
const MOST_HITS = 60;

/** For how many rounds after they come from another scene a speaker is told how that ended. */
const ROUNDS_WITH_ENDING = 3;

type Answered = "round" | "whisper";

const NOTHING: Recollection = { hits: [] };

function namesPresent({ cast, players, history }: Snapshot): string[] {
  const writers = history.filter(isRound).flatMap(({ lines }) => lines);
  return [...new Set([...cast, ...players, ...writers].map(({ name }) => name))];
}

/** The scene's own pins that may ride in recall. One whose post is in the prompt, from `before` on, need not. */
const ownPins = ({ typedPins, postPins }: Snapshot, before: number): BranchPins => ({
  typedPins: typedPins.filter(({ always }) => !always),
  postPins: postPins.filter(({ message }) => message.id < before),
});

async function touchedPins(snapshot: Snapshot, queries: readonly SearchQuery[], all: BranchPins[]) {
  const hasPins = all.some(({ typedPins, postPins }) => typedPins.length + postPins.length > 0);
  if (!hasPins) return { typed: [], passages: [] };
  const round = queries.filter(({ weight }) => weight >= 1).map(({ text }) => text);
  const words = queryWords(round.join("\n"), namesPresent(snapshot));
  const scenes = all.map((pins) => ({ ...pins, reader: "writer" as const }));
  return inSlices(matchPins(scenes, { words }));
}

/** What a speaker is told of their other scenes, at the end of `story`. */
function visitsToTell({ scenes, ending }: Visits, story: readonly Message[], { id }: CastMember) {
  const left = ending[0]?.at ?? 0;
  const since = story.filter((it) => isRound(it) && it.at > left && wasWitnessedBy(id, it));
  return { speakerId: id, scenes, ending: since.length > ROUNDS_WITH_ENDING ? [] : ending };
}

/** Whether a prompt whose history starts at message `from` leaves any of the story out. */
const hasOldStory = ({ history }: Snapshot, from: number): boolean =>
  history[0]?.parent !== ROOT || passagesOf(history.filter(({ id }) => id < from)).length > 0;

/** Searches the pins, the story that `call`'s prompt has no room for, and the campaign's other scenes. */
async function* searchOldStory(
  context: PassContext,
  call: PromptCall,
  member: CastMember,
  answers: Answered,
): Pass<Recollection> {
  const { snapshot, start, prefix, models, memory, searches, signal, beforeSend } = context;
  searches.linked ??= await memory.linkedTo(snapshot.scene.id);
  const { linked } = searches;
  const witness = witnessHere(snapshot.scene.settings, member);
  // It searches the story as it stood before the first reply, so that every take finds the same.
  const story = beforeReplies(snapshot.recent, start.turn);
  const round = story.findLast(isRound);
  const before = buildPrompt(prefix, call, models).from;
  // A round that has itself left the prompt calls for nothing any more.
  const calls = round !== undefined && round.id >= before;
  if (!calls && linked.length === 0) return NOTHING;
  // A whisper is the round's last line, and the only one that is being answered.
  const queries = calls ? queriesFor(story, answers === "whisper" ? 1 : undefined) : [];
  const own = ownPins(snapshot, before);
  const pinned = await touchedPins(snapshot, queries, [
    ...linked.map((it) => pinsKnownTo(member.id, witnessIn(it, member), it)),
    witness ? pinsKnownTo(member.id, witness, own) : own,
  ]);
  const pins = pinned.typed.slice(0, MOST_HITS);
  if (linked.length === 0 && !hasOldStory(snapshot, before)) return { hits: [], pins };

  const result = await memory.search(
    {
      sceneId: snapshot.scene.id,
      leaf: round?.parent ?? ROOT,
      reader: "writer",
      witness,
      chapters: { except: snapshot.summaries.flatMap((it) => (it.level === 0 ? it.last : [])) },
      others: linked.map((it) => ({
        ...it.from,
        reader: "writer",
        witness: witnessIn(it, member),
        chapters: { except: [] },
      })),
      withVisits: linked.length > 0,
      queries,
      before,
      onlyGoodMatches: true,
      present: namesPresent(snapshot),
      // The Embedder may be another provider's, and is never sent a whisper.
      byMeaning: answers === "round" ? { beforeSend, shared: searches.embedder } : undefined,
      limit: MOST_HITS,
    },
    signal,
  );
  const { partial, meaningProblem, visits } = result;
  const hits = withoutRepeats(...pinned.passages.slice(0, MOST_HITS), ...result.hits);
  for (const hit of hits) searches.found.add(placeKey(hit));
  yield { type: "searched", found: searches.found.size, partial };
  if (meaningProblem) yield skipped("Recall by meaning", meaningProblem.code, meaningProblem.text);
  return { hits, pins, visits: visits && visitsToTell(visits, story, member) };
}

/**
 * What a speaker may be reminded of. `context` has the story as they know it, and `call`'s prompt says
 * where old story ends. Where every speaker knows the same, the first one's search serves them all.
 */
export async function* recollect(
  context: PassContext,
  call: PromptCall,
  member: CastMember,
  answers: Answered = "round",
): Pass<Recollection> {
  const { snapshot, searches } = context;
  if (searches.forAll) return searches.forAll;
  const searching = searchOldStory(context, call, member, answers);
  const recollection = yield* optionalPass("Recall", searching, NOTHING);
  const allKnowIt = snapshot.scene.settings.knowledge === "shared" && !searches.linked?.length;
  if (allKnowIt) searches.forAll = recollection;
  return recollection;
}
