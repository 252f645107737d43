import { lines } from "../../lib/text.ts";
import { authorize } from "../../scenes/access.ts";
import { partyOf } from "../../scenes/party.ts";
import { setNotified } from "../../scenes/pings/notify.ts";
import type { Store } from "../../storage/store.ts";
import { waitsForPlayers } from "../../story/pings.ts";
import { mentionOwner, type Scene } from "../../story/scene.ts";
import { command } from "../kit/declare.ts";
import { flag, optional } from "../kit/options.ts";

/** Why no ping will come as things stand, if that is so. */
async function whyNoPing(store: Store, scene: Scene, memberId: string) {
  if (!waitsForPlayers(scene)) {
    return `**For now no ping will come:** with \`rounds: ${scene.settings.rounds}\`, this table never waits for anyone. Its owner, ${mentionOwner(scene)}, can change that with \`/scene set rounds:everyone\`, and a \`time-limit\` of up to a week.`;
  }
  if ((await partyOf(store, scene)).some(({ id }) => id === memberId)) return undefined;
  return "The table is not waiting for you at present. It will once you have written.";
}

export const notifyCommand = command({
  name: "notify",
  description: "Be pinged when this scene waits for you",
  // Someone who may no longer play can still switch off.
  access: "table",
  options: { on: optional(flag("False switches your pings off")) },
  async run({ store, scene, actor, answer }, { on = true }) {
    if (on) authorize("player", actor, scene);
    await setNotified(store, scene.id, actor.id, on);
    if (!on) return answer.tell("You will not be pinged in this scene.");
    await answer.tell(
      lines(
        "In this scene you will be pinged once when the table waits for you, and once before any time limit. `/notify on:false` switches that off.",
        await whyNoPing(store, scene, actor.id),
      ),
    );
  },
});
