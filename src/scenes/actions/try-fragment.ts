import { Refusal } from "../../lib/refusal.ts";
import { recordEvent } from "../../pipeline/events.ts";
import { currentMacros } from "../../pipeline/prompt/expand.ts";
import type { Models, Snapshot } from "../../pipeline/snapshot.ts";
import { startingChanges } from "../../pipeline/state/starting.ts";
import { tryFragment, worksOnReplies } from "../../pipeline/try-fragment.ts";
import { serverOf } from "../../servers/library/servers.ts";
import { cardSchema } from "../../story/card.ts";
import { type CastMember, NARRATOR, speakerOf } from "../../story/cast.ts";
import { NO_COOLDOWNS } from "../../story/fragments/cooldowns.ts";
import { type Fragment, keyOf } from "../../story/fragments/fragment.ts";
import { hasSecretStart } from "../../story/fragments/in-scene.ts";
import {
  childMessage,
  isReply,
  type NewMessage,
  type Reply,
  ROOT,
  rootMessage,
} from "../../story/message.ts";
import { distinctName } from "../../story/players.ts";
import { isOwner } from "../../story/roster.ts";
import { type Scene, sceneSettingsSchema } from "../../story/scene.ts";
import { applyChanges, hasStarted, type StateChange } from "../../story/state/state.ts";
import type { Actor } from "../access.ts";
import { npcOf, replyWithoutExchange } from "../cast.ts";
import { newExchange } from "../exchange/begin.ts";
import type { StoryReading } from "../forgetting/reading.ts";
import type { ModelServices } from "../ports.ts";
import { takeSnapshot } from "../snapshot.ts";
import { slotsToStart } from "../starting-values.ts";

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

interface FragmentTest {
  serverId: string;
  actor: Actor;
  scene: Scene | undefined;
  fragment: Fragment;
  sample: string | undefined;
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
      cast: snapshot.cast.map((it) => {
        const inLibrary = !it.readyMade && !npcOf(scene, it.id);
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

function withSample(snapshot: Snapshot, { actor, sample, fragment }: FragmentTest): Snapshot {
  if (!sample) return snapshot;
  const known = snapshot.players.find(({ id }) => id === actor.id);
  const player = known ?? { id: actor.id, name: distinctName(actor.name, []), description: "" };
  const parent = snapshot.recent.at(-1) ?? rootMessage(0);
  const line = { postId: "0", authorId: actor.id, name: player.name, text: sample, at: parent.at };
  const speaker = speakerOf(snapshot.cast[0] ?? DEFAULT_SPEAKER);
  const content: NewMessage = worksOnReplies(fragment)
    ? replyWithoutExchange(speaker, sample)
    : { kind: "round", lines: [line] };
  const message = childMessage(parent, content, parent.id + 1, 0);
  return {
    ...snapshot,
    players: known ? snapshot.players : [...snapshot.players, player],
    history: [...snapshot.history, message],
    recent: [...snapshot.recent, message],
  };
}

/** Fills empty slots with the starting values that whoever tests the fragment may see. */
function withStartingValues(snapshot: Snapshot, { scene, actor, fragment }: FragmentTest) {
  const others = snapshot.fragments.filter((it) => keyOf(it) !== keyOf(fragment));
  const readable = [...others, { ...fragment, enabled: true }].filter(
    (it) => !hasSecretStart(it) || (scene && isOwner(scene, actor.id)),
  );
  const players = snapshot.players.map(({ name }) => name);
  const { state } = snapshot;
  const savedIds = state.map((saved) => saved.fragment);
  const due = slotsToStart(readable, players, savedIds).filter(({ id }) => !hasStarted(state, id));
  return { ...snapshot, state: applyChanges(state, startingChanges(due, currentMacros(snapshot))) };
}

/** Runs one fragment on sample text, the scene or both, and returns the record. Saves nothing. */
export async function runFragmentTest(services: Services, test: FragmentTest) {
  const { forgetter, closing } = services;
  if (!test.scene && !test.sample) {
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
  const snapshot = withStartingValues(withSample({ ...found, cast }, test), test);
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
  return { record, reply, changes: [...(record.direction?.changes ?? []), ...changes] };
}
