import { bold } from "../../bot/markdown.ts";
import { enterRoll } from "../../scenes/actions/roll.ts";
import { type RollTerm, roll } from "../../story/rolls.ts";
import { command } from "../kit/declare.ts";
import { text } from "../kit/options.ts";

function formatTerm({ sign, dice, value }: RollTerm, place: number): string {
  const faces = dice.map(({ face, kept }) => (kept ? face : `~~${face}~~`)).join(", ");
  const before = sign < 0 ? "− " : place > 0 ? "+ " : "";
  return before + (dice.length > 0 ? `[${faces}]` : value);
}

export const rollCommand = command({
  name: "roll",
  description: "Roll dice. In a scene, the cast takes the result as fact",
  access: "anyone",
  uses: ["dice", "channelSync"],
  options: { dice: text("Such as 2d6+1, 4d6kh3 or d%", 100) },
  async run({ store, channelSync, dice, scene, channelId, actor, id, answer }, options) {
    const result = roll(options.dice, dice);
    // The roll may close the round, and must be shown before the reply to it.
    await channelSync.holdWhile(channelId, async () => {
      const name = scene && (await enterRoll(store, scene.id, actor, id, result));
      const aside = scene && !name ? "\n-# Not part of the story." : "";
      await answer.announce(
        `🎲 ${bold(name ?? actor.name)} rolls \`${result.formula}\`: ${result.terms.map(formatTerm).join(" ")} = **${result.total}**${aside}`,
      );
    });
  },
});
