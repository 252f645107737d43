import { bold, literal } from "../../bot/markdown.ts";
import { enterRoll, keepSecretRoll } from "../../scenes/actions/roll.ts";
import { REASON_LIMIT, rollText, tidyReason, unitOf } from "../../story/roll-text.ts";
import { type Die, type Roll, roll } from "../../story/rolls.ts";
import type { CallUsing } from "../kit/call.ts";
import { command } from "../kit/declare.ts";
import { flag, optional, text } from "../kit/options.ts";

/** Dice that take more room than this are left out, so that the total always fits in the post. */
const WORKING_LIMIT = 1400;

const SIGNS: Record<string, string> = { "-": "−", "*": "×", "/": "÷" };

function formatDie({ face, kept, exploded }: Die): string {
  const shown = `${face}${exploded ? "!" : ""}`;
  return kept ? shown : `~~${shown}~~`;
}

/** The reason comes last, so that it cannot pass for the dice or their total. */
function formatRoll(name: string, result: Roll): string {
  const working = result.working
    .map((it) => (typeof it === "string" ? (SIGNS[it] ?? it) : `[${it.map(formatDie).join(", ")}]`))
    .join(" ")
    .replace(/(?<=\() | (?=\))/g, "");
  const dice = working.length > WORKING_LIMIT ? "…" : working;
  const reason = tidyReason(result.reason);
  const why = reason && ` (for ${literal(reason)})`;
  return `🎲 ${bold(name)} rolls \`${result.formula}\`: ${dice} = **${result.total}**${unitOf(result)}${why}`;
}

async function rollOpenly(call: CallUsing<"channelSync">, result: Roll): Promise<void> {
  const { store, channelSync, scene, channelId, actor, id, answer } = call;
  // The roll may close the round, and must be shown before the reply to it.
  await channelSync.holdWhile(channelId, async () => {
    const line = rollText([result], result.reason);
    const name = scene && (await enterRoll(store, scene.id, actor, id, line));
    const aside = scene && !name ? "\n-# Not part of the story." : "";
    await answer.announce(formatRoll(name ?? actor.name, result) + aside);
  });
}

async function rollSecretly(call: CallUsing<"followers">, result: Roll): Promise<void> {
  const { store, followers, scene, actor, at, answer } = call;
  const line = rollText([result], result.reason);
  const kept = scene && (await keepSecretRoll(store, scene.id, actor, line));
  const who = kept ? "Only you and the scene's owners see this" : "Only you see this";
  await answer.tell(
    `${formatRoll(kept?.name ?? actor.name, result)}\n-# ${who}. It is not part of the story.`,
  );
  if (kept) await followers.notify(scene, kept, at);
}

export const rollCommand = command({
  name: "roll",
  description: "Roll dice. In a scene, the cast takes the result as fact",
  access: "anyone",
  uses: ["dice", "channelSync", "followers"],
  options: {
    dice: text("Such as 2d6+1, 1d20+5 stealth, d20 adv, 4d6kh3, 2d6!, 4dF or 8d10>=7", 100),
    for: optional(text("What you are rolling for", REASON_LIMIT)),
    secret: optional(flag("Show it only to you and the scene's owners, and not to the cast")),
  },
  run(call, options) {
    const rolled = roll(options.dice, call.dice);
    const result = { ...rolled, reason: [rolled.reason, options.for].filter(Boolean).join(", ") };
    return options.secret ? rollSecretly(call, result) : rollOpenly(call, result);
  },
});
