import { buttons } from "../../bot/components.ts";
import { block, literal } from "../../bot/markdown.ts";
import { countdownTo } from "../../lib/countdown.ts";
import { groupBy } from "../../lib/groups.ts";
import { formatNumber, lines } from "../../lib/text.ts";
import { scenesOn } from "../../scenes/status.ts";
import { visibleScenes } from "../../scenes/visible.ts";
import { type Payer, sumOf } from "../../servers/limits/tallies.ts";
import { dateOf, recentUsageOf, USAGE_KEPT_DAYS, usageOn } from "../../servers/limits/usage.ts";
import {
  type DayUsage,
  dayOf,
  LIMIT_CAUSES,
  NO_SCENE,
  nextMidnight,
  type Tally,
} from "../../story/limits.ts";
import { isKnownMember } from "../../story/players.ts";
import { isOpen, type Scene } from "../../story/scene.ts";
import { type Screen, screen } from "../kit/screen.ts";
import { formatDollars, tallyText } from "../tally-text.ts";

/** The screen's argument for all the days that are kept. Without it, the figures are today's. */
const ALL_DAYS = "all";

const PAYERS: Record<Payer, string> = {
  host: "The host's models",
  own: "This server's own models",
};

const FOOTNOTE = `-# The limits count a cached token as a tenth, one that is stored in the cache as up to two, and this server's own models not at all. Money is shown where the provider reports it. Usage is kept for ${USAGE_KEPT_DAYS} days.`;

const outOf = (used: number, limit: number) =>
  `${formatNumber(used)}${limit === Infinity ? "" : ` of ${formatNumber(limit)}`} tokens`;

/** Hidden scenes are counted with deleted ones, so that the label does not say whether there are any. */
function sceneLabel(id: string, scene: Scene | undefined): string {
  if (!scene) return id === NO_SCENE ? "Outside any scene" : "Deleted or hidden scenes";
  return literal(scene.title) + (isOpen(scene) ? ` in <#${scene.channelId}>` : "");
}

const dearestFirst = (a: Tally, b: Tally) =>
  (b.cost ?? 0) - (a.cost ?? 0) || b.read + b.written - (a.read + a.written);

/** What one payer's models were used for on these days: in all, and by scene. */
function talliesText(days: readonly DayUsage[], payer: Payer, scenes: ReadonlyMap<string, Scene>) {
  const all = days.flatMap((day) => Object.entries(day[payer] ?? {}));
  if (all.length === 0) return "";
  const rowOf = ([id]: [string, Tally]) => (id === NO_SCENE || scenes.has(id) ? id : "deleted");
  const rows = [...groupBy(all, rowOf)]
    .map(([id, entries]) => ({ id, sum: sumOf(entries.map(([, tally]) => tally)) }))
    .sort((a, b) => dearestFirst(a.sum, b.sum));
  return lines(
    `In all: ${tallyText(sumOf(rows.map(({ sum }) => sum)))}`,
    ...rows.map(({ id, sum }) => `- ${sceneLabel(id, scenes.get(id))}: ${tallyText(sum)}`),
  );
}

function dayLine({ day, tokens, host = {}, own }: DayUsage): string {
  const { cost } = sumOf(Object.values(host));
  const money = cost === undefined ? "" : ` · ${formatDollars(cost)}`;
  const theirs = own ? `. Own models: ${tallyText(sumOf(Object.values(own)))}` : "";
  return `${dateOf(day)}: ${formatNumber(tokens)} tokens${money}${theirs}`;
}

export const usageScreen: Screen = screen({
  name: "usage",
  access: "manager",
  async layout(call, [period]) {
    const {
      modelProvider: { limits },
      at,
      store,
      server,
    } = call;
    const today = await usageOn(store, server.id, dayOf(at));
    const recent = await recentUsageOf(store, server.id, today.day);
    const visible = await visibleScenes(call, await scenesOn(store, server.id));
    const scenes = new Map(visible.map((scene) => [scene.id, scene]));
    const { serverTokens, playerTokens } = limits.allowanceOf(server);
    const players = Object.entries(today.byMember)
      .sort(([, a], [, b]) => b - a)
      .map(([id, tokens]) => {
        const who = isKnownMember(id) ? `<@${id}>` : "Untraced proxy posts";
        return `${who}: ${outOf(tokens, playerTokens)}`;
      });
    const showsAll = period === ALL_DAYS;
    const used = (payer: Payer) =>
      block(
        `${PAYERS[payer]}, ${showsAll ? `in the last ${USAGE_KEPT_DAYS} days` : "today"}`,
        talliesText(showsAll ? recent : [today], payer, scenes),
      );
    const renewal = `The next day begins ${countdownTo(nextMidnight(at))}.`;
    return {
      title: "This server's use of models",
      blocks: [
        limits.allowedServers.has(server) ? "" : LIMIT_CAUSES.not_allowed,
        block("Today's limit", `${outOf(today.tokens, serverTokens)}. ${renewal}`),
        used("host"),
        used("own"),
        block("Players today", lines(...players)),
        block("Earlier days", lines(...recent.filter(({ day }) => day < today.day).map(dayLine))),
        FOOTNOTE,
      ],
      rows: buttons(
        showsAll
          ? usageScreen.link("Today", ["today"])
          : usageScreen.link(`Last ${USAGE_KEPT_DAYS} days`, [ALL_DAYS]),
      ),
    };
  },
});

export const usageCommand = usageScreen.command(
  "server usage",
  "See the tokens and money that this server has used, by scene and by player",
);
