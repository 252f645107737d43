import { Refusal } from "../../lib/refusal.ts";
import { formatNumber } from "../../lib/text.ts";
import { changeServer } from "../../servers/library/servers.ts";
import type { LoweredLimits } from "../../story/limits.ts";
import { command } from "../kit/declare.ts";
import { flag, integer, optional } from "../kit/options.ts";

const MOST_TOKENS = 1_000_000_000;

const OPTION_NAMES = [
  ["serverTokens", "server-tokens"],
  ["playerTokens", "player-tokens"],
  ["startsPerMinute", "starts"],
] as const;

const MEANINGS = {
  serverTokens: "Tokens of the host's models that this server may use in a day",
  playerTokens: "Tokens of the host's models that one player may use in a day",
  startsPerMinute:
    "Rounds, new takes, asides, translations, recaps and tests that one player may start in a minute",
};

const amount = (count: number) => (count === Infinity ? "any number" : formatNumber(count));

export const limitsCommand = command({
  name: "server limits",
  description: "See this server's limits, or lower them below the host's",
  access: "manager",
  options: {
    "server-tokens": optional(integer(MEANINGS.serverTokens, 1, MOST_TOKENS)),
    "player-tokens": optional(integer(MEANINGS.playerTokens, 1, MOST_TOKENS)),
    starts: optional(integer(MEANINGS.startsPerMinute, 1, 1000)),
    reset: optional(flag("Go back to the host's limits")),
  },
  async run({ modelProvider, store, serverId, answer }, options) {
    const { ceilings } = modelProvider.limits.rules;
    const wanted: LoweredLimits = {};
    for (const [key, option] of OPTION_NAMES) {
      const value = options[option];
      if (value === undefined) continue;
      wanted[key] = value;
      if (value <= ceilings[key]) continue;
      throw new Refusal(
        `\`${option}\`: the host allows ${amount(ceilings[key])} at most. Give less, or ask the host to raise it.`,
      );
    }
    const server = await changeServer(store, serverId, (now) => ({
      ...now,
      limits: { ...(!options.reset && now.limits), ...wanted },
    }));
    const allowance = modelProvider.limits.allowanceOf(server);
    const lines = OPTION_NAMES.map(
      ([key, option]) =>
        `\`${option}: ${amount(allowance[key])}\` ${MEANINGS[key]}. The host allows ${amount(ceilings[key])}.`,
    );
    await answer.tell(lines.join("\n"));
  },
});
