import { Refusal } from "../../lib/refusal.ts";
import { inSlices } from "../../lib/slices.ts";
import type { CastMember } from "../../story/cast.ts";
import {
  type BranchPins,
  pinsKnownTo,
  type Witness,
  witnessHere,
  witnessIn,
} from "../../story/memory/linked-story.ts";
import type { SearchReader } from "../../story/memory/passages.ts";
import { matchPins, type PlacedPin, withoutRepeats } from "../../story/memory/pin-matches.ts";
import { knowsPin } from "../../story/memory/pins.ts";
import type { SearchHit } from "../../story/memory/search.ts";
import { queryWords } from "../../story/memory/terms.ts";
import { theOwners } from "../../story/owners.ts";
import { isOwner } from "../../story/roster.ts";
import type { Scene } from "../../story/scene.ts";
import { linkedStoryOf, scenesShownTo } from "../memory/other-scenes.ts";
import { pinsInForce } from "../memory/pins.ts";
import type { ChannelAudiences, ModelServices } from "../ports.ts";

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
  pins: PlacedPin[];
  /** Best first, with remembered posts ahead of the rest. */
  passages: SearchHit[];
  partial: boolean;
  /** The other scenes that were searched. */
  others: Scene[];
}

function readersFor(scene: Scene, { memberId, character }: StoryQuestion): SearchReader[] {
  if (!isOwner(scene, memberId)) return ["table"];
  // A workflow shows the table other words than the Writer's, and an owner may ask in either.
  return character || scene.settings.workflow === "none" ? ["writer"] : ["table", "writer"];
}

/** What a question may find of one scene. Owning another scene of the campaign counts for nothing here. */
function accessTo(scene: Scene, question: StoryQuestion, all: BranchPins, witness?: Witness) {
  const { memberId, character } = question;
  const pins = character ? pinsKnownTo(character.id, witness, all) : all;
  const owns = isOwner(scene, memberId);
  const typedPins = pins.typedPins.filter((pin) => owns || knowsPin(undefined, pin));
  const readers = readersFor(scene, question);
  return {
    readers: readers.length,
    /** The scene as it is searched for its first reader, or for a second one. */
    searched: (turn: number) => ({
      ...pins,
      typedPins,
      sceneId: scene.id,
      leaf: scene.head,
      title: scene.title,
      reader: readers[turn] ?? readers[0] ?? "table",
      witness,
      chapters: { except: [] },
    }),
  };
}

type Services = Omit<ModelServices, "channelSync"> & { audiences: ChannelAudiences };

/** Searches the active branch and its pins, and those of its campaign, as far as a member may read them. */
export async function searchStory(
  { store, audiences, modelProvider, forgetter, ports }: Services,
  scene: Scene,
  question: StoryQuestion,
): Promise<Findings> {
  const { memberId, text, character } = question;
  if (character && !isOwner(scene, memberId)) {
    throw new Refusal(`Only ${theOwners(scene)} can use \`character\`. Leave it out.`);
  }
  if (!text) throw new Refusal("Text: there is nothing to look for. Give some words.");
  // Once a budget is spent, the Embedder's meter refuses the query, and words alone are searched.
  await modelProvider.limits.admitFreeRequest(scene.serverId, memberId);
  return forgetter.readFor(memberId, scene.id, async (reading) => {
    const now = await store.scenes.require(scene.id);
    await forgetter.includeCampaign(reading, now.serverId);
    const shown = await scenesShownTo({ store, audiences, scene: now, actor: { id: memberId } });
    const witness = character && witnessHere(now.settings, character);
    const here = accessTo(now, question, await pinsInForce(store, now), witness);
    const elsewhere = await Promise.all(
      shown.map(async (other) => {
        const story = await linkedStoryOf(store, other);
        return accessTo(other, question, story, character && witnessIn(story, character));
      }),
    );
    const asked = { queries: [{ text, weight: 1 }], byMeaning: { payer: memberId } };
    const found: Findings = { pins: [], passages: [], partial: false, others: shown };
    const turns = Math.max(...[here, ...elsewhere].map(({ readers }) => readers));
    for (let turn = 0; turn < turns; turn++) {
      const [own, others] = [here.searched(turn), elsewhere.map((it) => it.searched(turn))];
      const pinned = await inSlices(
        matchPins([...others, own], { words: queryWords(text), asked: true }),
      );
      const { hits, partial } = await ports.memory.search(
        { ...own, ...asked, others, limit: MOST_PASSAGES },
        reading.signal,
      );
      const posts = pinned.passages.slice(0, MOST_PINS);
      found.pins = pinned.typed.slice(0, MOST_PINS);
      found.passages = withoutRepeats(...found.passages, ...posts, ...hits);
      found.partial ||= partial;
    }
    reading.abandonIfOutdated();
    return found;
  });
}
