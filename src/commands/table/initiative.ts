import { namesThatFit, shownName } from "../../bot/markdown.ts";
import { endInitiative, endTurn, startInitiative } from "../../scenes/actions/initiative.ts";
import type { Ranked } from "../../story/initiative/order.ts";
import { command, type Feature } from "../kit/declare.ts";
import { optional, text } from "../kit/options.ts";

const ANSWER_LIMIT = 1700;

function withScore(ranked: Ranked): string {
  const { score, ownRoll } = ranked;
  const rolled = score === undefined ? "" : ` (${score}${ownRoll ? ", their own roll" : ""})`;
  return shownName(ranked) + rolled;
}

const start = command({
  name: "initiative start",
  description: "Have players and cast take turns, in an order that you give or the dice decide",
  access: "owner",
  uses: ["dice"],
  options: { order: optional(text("Names with commas between. Anyone left out goes last", 2000)) },
  async run(call, { order }) {
    const { exchanges, scene, actor, dice, answer } = call;
    const asker = { sceneId: scene.id, actorId: actor.id };
    const ranked = await startInitiative(exchanges, { ...asker, order, dice });
    // The scores are for the owner alone, since a player's roll may be secret.
    const names = namesThatFit(ranked.map(withScore), ANSWER_LIMIT).join(", ");
    await answer.tell(
      `The order is ${names}.\n\`/initiative next\` skips a turn, and \`/initiative end\` returns to free play.`,
    );
  },
});

const next = command({
  name: "initiative next",
  description: "End the current turn",
  access: "owner",
  async run({ exchanges, scene, actor, answer }) {
    await endTurn(exchanges, { sceneId: scene.id, actorId: actor.id }, "next");
    await answer.tell("The turn moves on.");
  },
});

const end = command({
  name: "initiative end",
  description: "Stop taking turns",
  access: "owner",
  async run({ store, scene, answer }) {
    await endInitiative(store, scene.id);
    await answer.tell("Initiative has ended. Anyone may write again.");
  },
});

export const initiativeFeature: Feature = {
  groups: { initiative: "Take turns in a set order" },
  commands: [start, next, end],
};
