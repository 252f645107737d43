import { Refusal } from "../../lib/refusal.ts";
import type { CastMember } from "../../story/cast.ts";
import type { SearchReader } from "../../story/memory/passages.ts";
import { matchPins, withoutRepeats } from "../../story/memory/pin-matches.ts";
import { knowsPin, type TypedPin } from "../../story/memory/pins.ts";
import type { SearchHit } from "../../story/memory/search.ts";
import { queryWords } from "../../story/memory/terms.ts";
import { theOwners } from "../../story/owners.ts";
import { isOwner } from "../../story/roster.ts";
import type { Scene } from "../../story/scene.ts";
import { pinsInForce } from "../memory/pins.ts";
import type { ModelServices } from "../ports.ts";

/** The most that is shown of each kind of pin, so that pins leave room for the story. */
const MOST_PINS = 3;
const MOST_PASSAGES = 10;

interface StoryQuestion {
  memberId: string;
  text: string;
  /** Finds only what this character could recall. */
  character?: CastMember | undefined;
}

interface Findings {
  pins: TypedPin[];
  /** Best first, with remembered posts ahead of the rest. */
  passages: SearchHit[];
  partial: boolean;
}

function readersFor(scene: Scene, { memberId, character }: StoryQuestion): SearchReader[] {
  if (!isOwner(scene, memberId)) return ["table"];
  // A workflow shows the table other words than the Writer's, and an owner may ask in either.
  return character || scene.settings.workflow === "none" ? ["writer"] : ["table", "writer"];
}

/** Searches the active branch and its pins, as far as a member may read them. */
export async function searchStory(
  { store, modelProvider, forgetter, ports }: Omit<ModelServices, "channelSync">,
  scene: Scene,
  question: StoryQuestion,
): Promise<Findings> {
  const { memberId, text, character } = question;
  const owns = isOwner(scene, memberId);
  if (character && !owns) {
    throw new Refusal(`Only ${theOwners(scene)} can use \`character\`. Leave it out.`);
  }
  if (!text) throw new Refusal("Text: there is nothing to look for. Give some words.");
  // Once a budget is spent, the Embedder's meter refuses the query, and words alone are searched.
  await modelProvider.limits.admitFreeRequest(scene.serverId, memberId);
  return forgetter.readFor(memberId, scene.id, async (reading) => {
    const now = await store.scenes.require(scene.id);
    const { typedPins, postPins } = await pinsInForce(store, now);
    const known = typedPins.filter((pin) => (owns && !character) || knowsPin(character?.id, pin));
    const queries = [{ text, weight: 1 }];
    const search = { sceneId: now.id, leaf: now.head, queries, byMeaning: { payer: memberId } };
    const found: Findings = { pins: [], passages: [], partial: false };
    for (const reader of readersFor(now, question)) {
      const pinned = matchPins(known, postPins, { words: queryWords(text), reader, asked: true });
      const { hits, partial } = await ports.memory.search(
        { ...search, reader, chapters: { except: [] }, limit: MOST_PASSAGES },
        reading.signal,
      );
      const posts = pinned.passages.slice(0, MOST_PINS);
      found.pins = pinned.typed.slice(0, MOST_PINS).map(({ pin }) => pin);
      found.passages = withoutRepeats(...found.passages, ...posts, ...hits);
      found.partial ||= partial;
    }
    reading.abandonIfOutdated();
    return found;
  });
}
