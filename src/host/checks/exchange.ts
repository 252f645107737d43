import type { Clock } from "../../lib/clock.ts";
import { formatNumber, percent } from "../../lib/text.ts";
import { type ExchangeEvent, recordEvent } from "../../pipeline/events.ts";
import { runExchange } from "../../pipeline/exchange.ts";
import type { Models, Snapshot } from "../../pipeline/snapshot.ts";
import { newExchange } from "../../scenes/exchange/begin.ts";
import { cardSchema } from "../../story/card.ts";
import type { CastMember } from "../../story/cast.ts";
import type { Exchange, ModelStep } from "../../story/exchange.ts";
import { NO_COOLDOWNS } from "../../story/fragments/cooldowns.ts";
import { fragmentSchema } from "../../story/fragments/fragment.ts";
import { childMessage, ROOT, rootMessage } from "../../story/message.ts";
import { sceneSettingsSchema } from "../../story/scene.ts";
import { serverSettingsSchema } from "../../story/server.ts";
import { type CheckResult, failure, ok, warning } from "./result.ts";

export const TEST_SCENE = "troupe-doctor";

function member(name: string, profile: string): CastMember {
  const card = cardSchema.parse({ name, profile, description: profile });
  return { id: name, name, card, muted: false, out: false, sheet: profile };
}

const COOK = member("Orla", "The inn's cook, who knows only the kitchen.");
const GROOM = member("Pim", "The stable boy, who looks after the guests' horses.");

/** A made-up round with one right speaker and one change of state. */
function testScene(now: number): Snapshot {
  const text = "I walk over to the stable. Pim, has my horse been fed?";
  const line = { postId: "0", authorId: "0", name: "Traveller", text, at: now };
  const history = [childMessage(rootMessage(now), { kind: "round", lines: [line] }, ROOT + 1, now)];
  const place = { type: "state", id: "place", label: "Place", description: "Where the player is." };
  return {
    scene: {
      id: TEST_SCENE,
      seed: TEST_SCENE,
      title: "The inn",
      premise: "Evening in the yard of a roadside inn.",
      startedAt: now,
      settings: sceneSettingsSchema.parse({ maxReplies: 1 }),
      steering: null,
    },
    ageRestricted: false,
    server: serverSettingsSchema.parse({}),
    cast: [COOK, GROOM],
    players: [{ id: line.authorId, name: line.name, description: "" }],
    history,
    recent: history,
    fragments: [fragmentSchema.parse(place)],
    ...{ summaries: [], books: [], unusable: [], whispers: [], state: [], cooldowns: NO_COOLDOWNS },
    ...{ typedPins: [], postPins: [] },
  };
}

/** Plays one short exchange through the real pipeline, and says what the models made of each part. */
export async function checkExchange(models: Models, clock: Clock): Promise<CheckResult[]> {
  const began = clock.now();
  let exchange = newExchange(1, began, { from: ROOT + 1, occasion: { kind: "round" } });
  const signal = new AbortController().signal;
  const ports = {
    // The test scene has no past.
    memory: { linkedTo: async () => [], search: async () => ({ hits: [], partial: false }) },
    models,
    clock,
    signal,
    dice: Math.random,
    loadImage: async () => undefined,
    beforeSend() {},
  };
  const entry = { ...exchange, earlierRulings: [], awaitsUpdate: false };
  const events: ExchangeEvent[] = [];
  let seconds: number | undefined;
  for await (const event of runExchange(testScene(began), entry, ports)) {
    if (event.type === "passThrew") throw event.error;
    if (event.type === "reply") seconds = (clock.now() - began) / 1000;
    exchange = recordEvent(exchange, event);
    events.push(event);
  }

  const direction = directing(exchange);
  const failed = events.find((event) => event.type === "failed");
  if (failed || seconds === undefined) {
    const why = `The test round got no reply. ${failed?.reason ?? "Nobody spoke."}`;
    return [direction, failure(`${why} Choose another MODEL_NAME if that goes on.`)];
  }
  const reply = `The Writer's reply to the test round was done after ${seconds.toFixed(1)} seconds.`;
  return [direction, ok(reply), keepingState(exchange, events), caching(exchange.steps)];
}

const BETTER_AGENT = "set AGENT_NAME to a stronger model";

const lastStep = ({ steps }: Exchange, name: string) =>
  steps.findLast((step) => step.name.startsWith(name));

function directing(exchange: Exchange): CheckResult {
  const remedy = `${BETTER_AGENT}, or use /server set direction:false`;
  const { direction } = exchange;
  if (direction?.chosenBy !== "director") {
    const why = lastStep(exchange, "Director")?.problem?.text ?? "It named nobody who can speak.";
    return warning(
      `This model cannot direct. ${why} Whoever is addressed, or spoke last, will speak: ${remedy}.`,
    );
  }
  return direction.plan[0]?.speakerId === GROOM.id
    ? ok("The Director used its tool, and chose the character who was spoken to.")
    : warning(
        `This model directs badly. It passed over the character who was spoken to: ${remedy}.`,
      );
}

function keepingState(exchange: Exchange, events: readonly ExchangeEvent[]): CheckResult {
  if (events.some((event) => event.type === "updated" && event.changes.length > 0)) {
    return ok("The Agent's update of the story's state was usable.");
  }
  const why =
    lastStep(exchange, "State")?.problem?.text ?? "It did not record where the player is.";
  return warning(`This model cannot keep state. ${why} To use fragments, ${BETTER_AGENT}.`);
}

/** Checks the last call's cache hit: its prompt began as the earlier calls' did. */
function caching(steps: readonly ModelStep[]): CheckResult {
  const { usage } = steps.findLast(({ model }) => model === steps[0]?.model) ?? {};
  if (!usage?.prompt || usage.cached === undefined) {
    return ok("The server does not say how much of a prompt it had cached.");
  }
  const share = `${percent(usage.cached / usage.prompt)} of the last prompt's ${formatNumber(usage.prompt)} tokens`;
  return usage.cached > 0
    ? ok(`The server's prompt cache works: it held ${share}.`)
    : warning(
        `The server had cached ${share}. A hosted one may cache only longer prompts. On your own, switch its prompt cache on, or every call reads the whole story again.`,
      );
}
