import { setupCard } from "../../content/setups/index.ts";
import { Refusal } from "../../lib/refusal.ts";
import { recordEvent } from "../../pipeline/events.ts";
import type { Models, Snapshot } from "../../pipeline/snapshot.ts";
import { readsReplies, tryFragment, worksOnReplies } from "../../pipeline/try-fragment.ts";
import { serverOf } from "../../servers/library/servers.ts";
import { cardSchema } from "../../story/card.ts";
import { type CastMember, NARRATOR, speakerOf } from "../../story/cast.ts";
import { NO_COOLDOWNS } from "../../story/fragments/cooldowns.ts";
import type { Fragment } from "../../story/fragments/fragment.ts";
import {
  childMessage,
  isReply,
  isRound,
  type NewMessage,
  type Reply,
  ROOT,
  rootMessage,
} from "../../story/message.ts";
import { distinctName } from "../../story/players.ts";
import { isOwner } from "../../story/roster.ts";
import { type Scene, sceneSettingsSchema } from "../../story/scene.ts";
import type { StateChange } from "../../story/state/state.ts";
import type { Actor } from "../access.ts";
import { npcOf, replyWithoutExchange } from "../cast.ts";
import { newExchange } from "../exchange/begin.ts";
import type { StoryReading } from "../forgetting/reading.ts";
import type { ModelServices } from "../ports.ts";
import { takeSnapshot } from "../snapshot.ts";

/** Well within the 15 minutes for which Discord takes the answer to a command. */
const TIME_LIMIT_MS = 10 * 60_000;

/** Speaks in a test that has no cast. */
const DEFAULT_SPEAKER: CastMember = {
  ...NARRATOR,
  card: cardSchema.parse({ name: "Narrator" }),
  muted: false,
  out: false,
  sheet: "Tells the story.",
};

export interface FragmentTest {
  serverId: string;
  actor: Actor;
  scene: Scene | undefined;
  fragment: Fragment;
  sample?: string | undefined;
  /** With no sample and no story, it runs on a built-in sample, and is not refused. */
  orBuiltIn?: boolean;
}

type Services = ModelServices & { closing: AbortSignal };

/** The scene as whoever tests the fragment may see it, or an empty one. */
async function snapshotFor(services: Services, models: Models, test: FragmentTest) {
  const { scene, actor, serverId, fragment } = test;
  if (scene) {
    const snapshot = await takeSnapshot(services, models, scene);
    if (isOwner(scene, actor.id)) return snapshot;
    // What the owner keeps from the table is kept from other authors too.
    return {
      ...snapshot,
      scene: { ...snapshot.scene, settings: { ...scene.settings, note: "" } },
      state: [],
      summaries: [],
      players: snapshot.players.map((it) => (it.id === actor.id ? it : { ...it, description: "" })),
      cast: snapshot.cast.map((it) => {
        const inLibrary = !setupCard(it.id) && !npcOf(scene, it.id);
        return { ...it, sheet: inLibrary ? it.card.description : it.card.profile };
      }),
    };
  }
  const settings = sceneSettingsSchema.parse({});
  const startedAt = services.ports.clock.now();
  const story = { title: "Test", premise: "", steering: null };
  return {
    scene: { id: serverId, seed: serverId, startedAt, settings, ...story },
    ageRestricted: false,
    whispers: [],
    typedPins: [],
    postPins: [],
    server: (await serverOf(services.store, serverId)).settings,
    ...{ cast: [], players: [], history: [], recent: [], summaries: [], state: [], unusable: [] },
    books: [],
    fragments: [fragment],
    cooldowns: NO_COOLDOWNS,
  };
}

/** A round, a reply or both, to follow the scene's story. */
interface Sample {
  round?: string;
  reply?: string;
}

/** Enough happens in it for most fragments to have something to rule on, record or edit. */
const BUILT_IN = {
  round: "I force the cellar door, and try to talk the guard into coming down with me.",
  reply:
    'The door gives way, and a nail tears your hand. Below, something pale lifts its many faces, and your mind reels. The guard sighs, and hands you her lantern. "Go alone. I trust you less every minute."',
};

/** What to add to the story: the sample that was given, or else the built-in one if it is needed. */
function sampleFor({ recent }: Snapshot, { sample, fragment, orBuiltIn }: FragmentTest): Sample {
  if (sample) return worksOnReplies(fragment) ? { reply: sample } : { round: sample };
  if (!orBuiltIn) return {};
  if (!readsReplies(fragment)) return recent.some(isRound) ? {} : { round: BUILT_IN.round };
  return recent.some(isRound) && recent.some(isReply) ? {} : BUILT_IN;
}

function withMessage(snapshot: Snapshot, content: NewMessage): Snapshot {
  const parent = snapshot.recent.at(-1) ?? rootMessage(0);
  const message = childMessage(parent, content, parent.id + 1, 0);
  const { history, recent } = snapshot;
  return { ...snapshot, history: [...history, message], recent: [...recent, message] };
}

function withSample(snapshot: Snapshot, { round, reply }: Sample, actor: Actor): Snapshot {
  if (!round && !reply) return snapshot;
  const known = snapshot.players.find(({ id }) => id === actor.id);
  const player = known ?? { id: actor.id, name: distinctName(actor.name, []), description: "" };
  const at = snapshot.recent.at(-1)?.at ?? 0;
  const line = { postId: "0", authorId: actor.id, name: player.name, at };
  const speaker = speakerOf(snapshot.cast[0] ?? DEFAULT_SPEAKER);
  const joined = known ? snapshot : { ...snapshot, players: [...snapshot.players, player] };
  const asked = round
    ? withMessage(joined, { kind: "round", lines: [{ ...line, text: round }] })
    : joined;
  return reply ? withMessage(asked, replyWithoutExchange(speaker, reply)) : asked;
}

/** Runs one fragment on sample text, the scene or both, and returns the record. Saves nothing. */
export async function runFragmentTest(services: Services, test: FragmentTest) {
  const { forgetter, closing } = services;
  if (!test.scene && !test.sample && !test.orBuiltIn) {
    throw new Refusal("There is no scene here to test it on. Give some sample `text` instead.");
  }
  const signal = AbortSignal.any([closing, AbortSignal.timeout(TIME_LIMIT_MS)]);
  return forgetter.read(test.scene?.id ?? "", signal, (it) => runOnce(services, test, it));
}

async function runOnce(services: Services, test: FragmentTest, reading: StoryReading) {
  const { modelProvider } = services;
  const models = await modelProvider.modelsFor(test.serverId, [test.actor.id], test.scene);
  const found = await snapshotFor(services, models, test);
  const cast = found.cast.length > 0 ? found.cast : [DEFAULT_SPEAKER];
  const sample = sampleFor(found, test);
  const snapshot = withSample({ ...found, cast }, sample, test.actor);
  if (worksOnReplies(test.fragment) && !snapshot.recent.some(isReply)) {
    throw new Refusal("This scene has no reply to test it on. Give some sample `text` instead.");
  }
  await modelProvider.limits.admitRequest(test.serverId, test.actor.id);
  await models.learn(reading.signal);

  const ports = { ...services.ports, models, ...reading.ports };
  let record = newExchange(0, ports.clock.now(), { from: ROOT, occasion: { kind: "round" } });
  const changes: StateChange[] = [];
  let reply: Pick<Reply, "text" | "feedback"> | undefined;
  await modelProvider.turns.run(models, reading.signal, async () => {
    for await (const event of tryFragment(snapshot, test.fragment, ports)) {
      if (event.type === "passThrew") throw event.error;
      record = recordEvent(record, event);
      if (event.type === "updated") changes.push(...event.changes);
      if (event.type === "reply") reply = event.reply;
    }
  });
  // Situations are the Inspector's, and so the owner's alone.
  if (record.judged && test.scene && !isOwner(test.scene, test.actor.id)) {
    record = { ...record, judged: { ...record.judged, situations: [] } };
  }
  return {
    record,
    reply,
    changes: [...(record.direction?.changes ?? []), ...changes],
    /** The built-in sample's texts, if it was used. */
    builtIn: test.sample ? [] : Object.values(sample),
  };
}
