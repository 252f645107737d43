import { button, buttons, select } from "../../bot/components.ts";
import { literal } from "../../bot/markdown.ts";
import { CONTROLS } from "../../bot/posting/controls.ts";
import { Refusal } from "../../lib/refusal.ts";
import { setFollowing } from "../../scenes/actions/lifecycle.ts";
import { missesOf } from "../../scenes/inspector/cache-misses.ts";
import { changesOf } from "../../scenes/inspector/inspection.ts";
import { promptOf } from "../../scenes/inspector/traces.ts";
import { exchangeById, traceById, whispersIn } from "../../scenes/lookups.ts";
import { fragmentStatesOf } from "../../scenes/state.ts";
import type { Exchange } from "../../story/exchange.ts";
import type { Scene } from "../../story/scene.ts";
import type { CallWith } from "../kit/call.ts";
import { action } from "../kit/declare.ts";
import { type Screen, screen } from "../kit/screen.ts";
import {
  costOf,
  directionBlock,
  editsBlock,
  glimpse,
  speakersBlock,
  stateBlock,
  stepBlocks,
  stepsBlock,
  troubleBlock,
  whole,
} from "./blocks.ts";
import { cacheBlock } from "./cache.ts";
import { decisionsBlock, rulingBlocks } from "./decisions.ts";
import { excerptBlock } from "./excerpt.ts";
import { loreBlock, loreBlocks } from "./lore.ts";
import { tabs } from "./tabs.ts";
import { whispersScreen } from "./whispers.ts";

const NO_EXCHANGE =
  "There is no exchange to show here. A greeting comes straight from its card, and an imported reply from its file; once the cast has answered someone, this page says why.";

async function recordOf({ store, scene }: CallWith<"owner">, id: string): Promise<Exchange> {
  const exchange = await exchangeById(store, scene, id);
  if (!exchange) throw new Refusal(NO_EXCHANGE);
  return exchange;
}

function statusLine({ underway }: Scene, { id, at }: Exchange): string {
  const when = `Began <t:${Math.floor(at / 1000)}:R>.`;
  if (underway?.exchange !== id) return when;
  return `${when} ${underway.failure ? `Waiting for Retry. ${literal(underway.failure)}` : "Still running."}`;
}

function followButtons(scene: Scene, exchange: number) {
  const id = (on: number) => followButton.id(scene.id, exchange, on);
  return scene.following
    ? [button("Keep following", id(1)), button("Stop following", id(0))]
    : [button("Follow", id(1))];
}

export const mainScreen: Screen = screen({
  name: CONTROLS.inspect,
  access: "owner",
  async layout({ store, scene }, [, number = "0"]) {
    const id = Number(number);
    const exchange = await exchangeById(store, scene, id);
    const hasState = (await fragmentStatesOf(store, scene)).length > 0;
    const navigation = [
      ...(hasState ? tabs(scene, id, "Main") : []),
      ...buttons(
        id > 1 && mainScreen.link("Earlier", [scene.id, id - 1]),
        id < scene.lastExchange && mainScreen.link("Later", [scene.id, id + 1]),
        ...followButtons(scene, id),
        (await whispersIn(store, scene)).length > 0 && whispersScreen.link("Whispers", [scene.id]),
      ),
    ];
    if (!exchange) return { title: "Inspector", blocks: [NO_EXCHANGE], rows: navigation };

    const details = [
      { value: "all", label: "Direction and state" },
      ...(exchange.judged?.rulings.length ? [{ value: "decisions", label: "Decisions" }] : []),
      ...(exchange.lore ? [{ value: "lore", label: "Lore" }] : []),
      ...exchange.steps.map((step, i) => ({
        value: String(i),
        label: `${i + 1}. ${step.name}`,
        description: costOf(step),
      })),
    ];
    return {
      title: `Inspector: exchange ${id}`,
      blocks: [
        statusLine(scene, exchange),
        await excerptBlock(store, scene, exchange),
        decisionsBlock(exchange),
        loreBlock(exchange),
        speakersBlock(exchange, glimpse),
        directionBlock(exchange, glimpse),
        editsBlock(exchange),
        stateBlock(exchange, await changesOf(store, scene, exchange), glimpse),
        troubleBlock(exchange),
        stepsBlock(exchange),
        cacheBlock(exchange, await missesOf(store, scene.id, exchange)),
      ],
      // Steps past the select's 25 are reached from the one before.
      rows: [
        ...select("Look closer", lookCloser.id(scene.id, id), details.slice(0, 25)),
        ...navigation,
      ],
    };
  },
});

/** One part of an exchange, shown whole. */
const closeUp = (
  name: string,
  title: (id: string) => string,
  blocks: (exchange: Exchange, call: CallWith<"owner">) => string[] | Promise<string[]>,
) =>
  screen({
    name,
    access: "owner",
    layout: async (call, [sceneId = "", id = ""]) => ({
      title: title(id),
      blocks: await blocks(await recordOf(call, id), call),
      rows: buttons(mainScreen.link("Back", [sceneId, id])),
    }),
  });

const fullScreen = closeUp(
  "inspect-full",
  (id) => `Direction and state of exchange ${id}`,
  async (exchange, { store, scene }) => [
    speakersBlock(exchange, whole),
    directionBlock(exchange, whole),
    stateBlock(exchange, await changesOf(store, scene, exchange), whole),
  ],
);
const decisionsScreen = closeUp(
  "inspect-decisions",
  (id) => `Decisions of exchange ${id}`,
  rulingBlocks,
);
const loreScreen = closeUp("inspect-lore", (id) => `Lore of exchange ${id}`, loreBlocks);

const stepScreen: Screen = screen({
  name: "inspect-step",
  access: "owner",
  async layout(call, [sceneId = "", id = "", place = ""]) {
    const { steps } = await recordOf(call, id);
    const index = Number(place);
    const step = steps[index];
    if (!step) throw new Refusal("That exchange has no such step. Run `/inspect` again.");
    const trace = await traceById(call.store, call.scene, id);
    // With no trace at all, the button says why it is gone.
    const kept = !trace || trace.prompts.some((prompt) => prompt.step === index);
    return {
      title: `Step ${index + 1} of ${steps.length}: ${step.name}`,
      blocks: stepBlocks(step),
      rows: buttons(
        mainScreen.link("Back", [sceneId, id]),
        index > 0 && stepScreen.link("Step before", [sceneId, id, index - 1]),
        index < steps.length - 1 && stepScreen.link("Step after", [sceneId, id, index + 1]),
        kept && button("Prompt", sendPrompt.id(sceneId, id, index)),
      ),
    };
  },
});

const lookCloser = action({
  name: "inspect-closer",
  access: "owner",
  run(call, { args, picked }) {
    if (picked === "all") return fullScreen.open(call, args);
    if (picked === "decisions") return decisionsScreen.open(call, args);
    if (picked === "lore") return loreScreen.open(call, args);
    return stepScreen.open(call, [...args, picked]);
  },
});

const sendPrompt = action({
  name: "inspect-prompt",
  access: "owner",
  async run({ store, scene, answer }, { args: [, id, step] }) {
    const { text, editedSince } = await promptOf(store, scene.id, Number(id), Number(step));
    await answer.tell({
      content: editedSince
        ? "A message in its history has been edited or deleted since, and shows as it is now."
        : "The prompt, as it was sent.",
      files: [{ name: `exchange-${id}-step-${Number(step) + 1}.txt`, text }],
    });
  },
});

const followButton = action({
  name: "inspect-follow",
  access: "owner",
  async run(call, { args: [sceneId = "", id = "", on] }) {
    const following = on === "1";
    const scene = await setFollowing(call.store, sceneId, following);
    await mainScreen.open({ ...call, scene }, [sceneId, id], followingNote(following));
  },
});

export const followingNote = (following: boolean): string =>
  following
    ? "You get this after each exchange, for 15 minutes after you last use a command, button, menu or form here."
    : "You are no longer following.";

export const inspectorActions = [
  mainScreen,
  fullScreen,
  decisionsScreen,
  loreScreen,
  whispersScreen,
  stepScreen,
  lookCloser,
  sendPrompt,
  followButton,
];
