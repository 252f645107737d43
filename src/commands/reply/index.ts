import { button, buttons } from "../../bot/components.ts";
import { Refusal } from "../../lib/refusal.ts";
import { switchTake, takeBack, undo } from "../../scenes/actions/branches.ts";
import { continueStory, regenerate, replay } from "../../scenes/actions/replies.ts";
import { sceneById } from "../../scenes/lookups.ts";
import type { SceneCall } from "../kit/call.ts";
import { action, command, type Feature, type MessageCommand } from "../kit/declare.ts";
import { flag, integer, optional } from "../kit/options.ts";
import { storyMessage } from "../named-options.ts";
import { channelButtons } from "./buttons.ts";
import { replyChoice, replyOption } from "./choice.ts";
import { rewording } from "./reword.ts";

async function anotherTake(call: SceneCall, message: number | undefined): Promise<void> {
  await regenerate(call.exchanges, replyChoice(call, message));
  await call.answer.tell("Writing a new take.");
}

async function showTake(call: SceneCall, message: number | undefined, wanted?: number) {
  const pick = (now: number, count: number) => wanted ?? (now % count) + 1;
  const { number, count } = await switchTake(call.exchanges, replyChoice(call, message), pick);
  await call.answer.tell(`Showing take ${number} of ${count}.`);
}

async function goBack(call: SceneCall, expected?: number): Promise<void> {
  await takeBack(call.exchanges, call.scene.id, expected);
  await call.answer.show("The story is back as it was.");
}

const takeBackButton = action({
  name: "take-back",
  access: "owner",
  run: (call, { args }) => goBack(call, Number(args[1])),
});

async function tellWithWayBack({ store, scene, answer }: SceneCall, content: string) {
  const left = (await sceneById(store, scene.id))?.leftBehind.at(-1);
  const back = left === scene.head && button("Take it back", takeBackButton.id(scene.id, left));
  await answer.tell({ content, components: buttons(back) });
}

async function playAgain(call: SceneCall, message: number | undefined): Promise<void> {
  await replay(call.exchanges, replyChoice(call), message);
  await tellWithWayBack(call, "Playing that round again, as it now reads.");
}

const commands = [
  command({
    name: "reply regenerate",
    description: "Have a reply written again. The old take is kept",
    access: "controls",
    options: { message: replyOption },
    run: (call, { message }) => anotherTake(call, message?.id),
  }),
  command({
    name: "reply continue",
    description: "Have the cast go on without a new message",
    access: "controls",
    async run(call) {
      await continueStory(call.exchanges, replyChoice(call));
      await call.answer.tell("The cast goes on.");
    },
  }),
  command({
    name: "reply take",
    description: "Switch to another take of a reply, and to all that followed it",
    access: "controls",
    options: { number: integer("Which take, from 1", 1, 10_000), message: replyOption },
    run: (call, { number, message }) => showTake(call, message?.id, number),
  }),
  command({
    name: "reply stop",
    description: "Stop the reply that is being written, and keep what there is of it",
    access: "controls",
    async run({ exchanges, scene, answer }) {
      if (!(await exchanges.stop(scene.id))) {
        throw new Refusal("Nothing is being written. `/reply regenerate` redoes the last reply.");
      }
      await answer.tell("Stopped. `/reply continue` goes on from here.");
    },
  }),
  ...rewording.commands,
  command({
    name: "reply replay",
    description: "Answer a round again as it now reads, on a new branch",
    access: "owner",
    options: { message: optional(storyMessage("A message of the round, or a reply to it")) },
    run: (call, { message }) => playAgain(call, message?.id),
  }),
  command({
    name: "reply undo",
    description: "Step back one exchange. Nothing is destroyed",
    access: "owner",
    options: { back: optional(flag("Take back the last undo or replay instead")) },
    async run(call, { back }) {
      if (back) return goBack(call);
      await undo(call.exchanges, call.scene.id);
      await tellWithWayBack(call, "Undone.");
    },
  }),
];

const messageCommands: MessageCommand[] = [
  {
    name: "Regenerate",
    description: "Have this reply written again",
    access: "controls",
    run: (call, { id }) => anotherTake(call, id),
  },
  {
    name: "Next take",
    description: "Switch to this reply's next take, or from its last to its first",
    access: "controls",
    run: (call, { id }) => showTake(call, id),
  },
  ...rewording.messageCommands,
  {
    name: "Replay",
    description: "Answer this round again as it now reads",
    access: "owner",
    run: (call, { id }) => playAgain(call, id),
  },
];

export const replyFeature: Feature = {
  groups: { reply: "Redo, change or stop the cast's replies" },
  commands,
  messageCommands,
  actions: [...channelButtons, ...rewording.actions, takeBackButton],
};
