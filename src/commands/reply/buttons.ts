import { CONTROLS } from "../../bot/posting/controls.ts";
import { Refusal } from "../../lib/refusal.ts";
import { switchTake } from "../../scenes/actions/branches.ts";
import { regenerate, retry } from "../../scenes/actions/replies.ts";
import { sceneById } from "../../scenes/lookups.ts";
import type { SceneCall } from "../kit/call.ts";
import { action } from "../kit/declare.ts";
import { replyChoice } from "./choice.ts";

/** A button under a post. It sends no message, since its effect shows in the channel. */
const control = (name: string, act: (call: SceneCall, ...numbers: number[]) => Promise<unknown>) =>
  action({
    name,
    access: "controls",
    async run(call, { args }) {
      // Acknowledged first, because acting may delete the post that the button is on.
      await call.answer.acknowledge();
      await act(call, ...args.slice(1).map(Number));
    },
  });

const pressed = (call: SceneCall, reply = -1) => ({
  ...replyChoice(call, reply),
  fromButton: true,
});

export const channelButtons = [
  control(CONTROLS.retry, (call, exchange = 0) =>
    retry(call.exchanges, replyChoice(call), exchange),
  ),
  control(CONTROLS.regenerate, (call, reply) => regenerate(call.exchanges, pressed(call, reply))),
  control(CONTROLS.take, (call, reply, by = 0) =>
    switchTake(call.exchanges, pressed(call, reply), (now) => now + by),
  ),
  control(CONTROLS.stop, async ({ exchanges, store, scene }, exchange) => {
    const underway = (await sceneById(store, scene.id))?.underway;
    if (underway?.exchange !== exchange || !(await exchanges.stop(scene.id))) {
      throw new Refusal(
        "That reply is no longer being written. `/reply regenerate` writes it anew.",
      );
    }
  }),
];
