import { CONTROLS } from "../bot/stage/controls.ts";
import { retry } from "../scenes/replies.ts";
import { action, type Feature } from "./kit/declare.ts";

const retryButton = action({
  name: CONTROLS.retry,
  access: "controls",
  async run({ house, scene, answer }, { args: [, exchange] }) {
    // First, because retrying deletes the notice that the button is on.
    await answer.acknowledge();
    await retry(house, scene.id, Number(exchange));
  },
});

export const replyFeature: Feature = { commands: [], actions: [retryButton] };
