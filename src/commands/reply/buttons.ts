import { CONTROLS } from "../../bot/posting/controls.ts";
import { Refusal } from "../../lib/refusal.ts";
import { stopReply } from "../../scenes/actions/stop.ts";
import type { SceneCall } from "../kit/call.ts";
import { action } from "../kit/declare.ts";
import { changeStory } from "./ask-first.ts";
import { stoppedText } from "./stopped.ts";

/** A button under a post. It sends no message, since its effect shows in the channel. */
const control = (name: string, act: (call: SceneCall, ...numbers: number[]) => Promise<unknown>) =>
  action({
    name,
    access: "controls",
    urgent: name === CONTROLS.stop,
    async run(call, { args }) {
      // Acknowledged first, because acting may delete the post that the button is on.
      await call.answer.acknowledge();
      await act(call, ...args.slice(1).map(Number));
    },
  });

export const channelButtons = [
  control(CONTROLS.retry, (call, number) =>
    changeStory(call, "retry", { number, fromButton: true }),
  ),
  control(CONTROLS.regenerate, (call, message = -1) =>
    changeStory(call, "regenerate", { message, fromButton: true }),
  ),
  control(CONTROLS.take, (call, message = -1, number) =>
    changeStory(call, "step", { message, number, fromButton: true }),
  ),
  control(CONTROLS.stop, async (call, exchange = 0) => {
    const stopped = await stopReply(call, call.scene.id, call.id, exchange);
    if (!stopped) {
      throw new Refusal(
        "That reply is no longer being written. `/reply regenerate` writes it anew.",
      );
    }
    // The channel shows a stopped reply, but nothing of any other work.
    if (stopped.work !== "replies") await call.answer.tell(stoppedText(stopped));
  }),
];
