import { block, bold, literal } from "../../bot/markdown.ts";
import { clip, formatNumber, listOf, oneLine } from "../../lib/text.ts";
import type {
  Direction,
  Exchange,
  FragmentNote,
  ModelStep,
  SkipRecord,
  StepProblem,
} from "../../story/exchange.ts";
import { authorOfChange, type StateChange } from "../../story/state/state.ts";
import { gateBlock } from "./gate.ts";

/** How a block shows text that may be long: a glimpse of it, or the whole. */
export type Show = (text: string) => string;

export const glimpse: Show = (text) =>
  literal(clip(oneLine(text.replace(/^- /, "").replaceAll("\n- ", " · ")), 140));
export const whole: Show = literal;

const REASONS: Record<Direction["chosenBy"], string> = {
  director: "The Director chose",
  addressed: "They were addressed",
  rotation: "They were next in rotation",
  only_speaker: "Nobody else could speak",
  floor: "They were given the floor",
  kept: "A new take keeps its speaker",
  nobody: "Nobody could speak: the cast is empty or muted",
};

const coded = ({ code, text }: StepProblem) => `${literal(text)} \`${code}\``;

const skipLine = (skip: SkipRecord) => `- ${literal(skip.subject)}: ${coded(skip)}`;

export function speakersBlock({ direction }: Exchange, show: Show): string {
  if (!direction) return block("Who speaks", "Nobody has been chosen.");
  const { plan, chosenBy } = direction;
  const silence = chosenBy === "director" && plan.length === 0 ? " silence" : "";
  const turns = plan.map(({ name, cue }, i) => `${i + 1}. ${bold(name)}${cue && `: ${show(cue)}`}`);
  return block(
    "Who speaks",
    [`${REASONS[chosenBy]}${silence}. \`${chosenBy}\``, ...turns].join("\n"),
  );
}

export function directionBlock({ direction, note }: Exchange, show: Show): string {
  const { moods = [], droppedMoods = [], fields = [] } = direction ?? {};
  const named = (title: string, notes: readonly FragmentNote[]) => {
    if (notes.length === 0) return [];
    if (show === glimpse) return [`${title}: ${literal(listOf(notes.map((it) => it.heading)))}`];
    return notes.map(({ heading, text }) => `${title}, ${literal(heading)}: ${show(text)}`);
  };
  const lines = [
    ...(note ? [`Your note: ${show(note)}`] : []),
    ...named("Mood", moods),
    ...named("Dropped mood", droppedMoods),
    ...fields.map(({ heading, text }) => `${literal(heading)}: ${show(text)}`),
  ];
  return block("Direction", lines.join("\n"));
}

export function troubleBlock({ steps, skips }: Exchange): string {
  const failed = steps.flatMap(({ name, problem }) =>
    problem ? [{ subject: name, ...problem }] : [],
  );
  // One line for each reason, or switching Direction off would fill the page.
  const subjects = new Map<string, string[]>();
  for (const skip of [...failed, ...skips.filter(({ about }) => !about)]) {
    subjects.set(coded(skip), [...(subjects.get(coded(skip)) ?? []), oneLine(skip.subject)]);
  }
  const lines = [...subjects].map(([reason, names]) => `- ${literal(listOf(names))}: ${reason}`);
  return block("Skipped or failed", lines.join("\n"));
}

export const AUTHORS = { agent: "Agent", owner: "You", setup: "The set-up", carried: "Carried" };

const VERBS = {
  set: "set to",
  clear: "cleared of",
  add: "added",
  edit: "edited to",
  retire: "retired",
};

const MOMENTS: Record<StateChange["when"], string> = {
  opening: "as the scene began",
  before: "before the Writer",
  after: "after the reply",
  correction: "a correction",
  carried_over: "carried over from another take",
};

export const changeLine = (change: StateChange, show: Show): string =>
  `${VERBS[change.op]} “${show(change.text)}” · ${AUTHORS[authorOfChange(change)]}, ${MOMENTS[change.when]}`;

export function stateBlock(
  { skips }: Exchange,
  changes: readonly StateChange[],
  show: Show,
): string {
  const made = changes.map((change) => `- ${literal(change.label)}: ${changeLine(change, show)}`);
  const refused = skips.filter(({ about }) => about === "state").map(skipLine);
  return block("State (this reply)", [...made, ...refused].join("\n"));
}

export function costOf({ ms, usage }: ModelStep): string {
  const { prompt, cached, completion } = usage ?? {};
  const cache =
    cached === undefined
      ? "cache unknown"
      : `${formatNumber(cached)} cached, ${formatNumber((prompt ?? cached) - cached)} not`;
  return [
    `${(ms / 1000).toFixed(1)} s`,
    prompt === undefined ? "tokens not reported" : `${formatNumber(prompt)} tokens in (${cache})`,
    ...(completion === undefined ? [] : [`${formatNumber(completion)} out`]),
  ].join(" · ");
}

export function stepsBlock({ steps }: Exchange): string {
  const lines = steps.map(
    (step, i) =>
      `${i + 1}. ${literal(step.name)}${step.tool ? ` \`${step.tool}\`` : ""}\n-# ${costOf(step)}`,
  );
  return block("Steps and tool calls", lines.join("\n"));
}

/** Each step that changed a reply, with the first of its changes. */
export function editsBlock({ steps }: Exchange): string {
  const lines = steps.flatMap(({ name, edits = [] }) => {
    const [first, ...others] = edits.filter(({ skipped }) => !skipped);
    if (!first) return [];
    const [before, after] = [first.find, first.replace].map((it) => literal(clip(oneLine(it), 60)));
    const change = after ? `“${before}” became “${after}”` : `cut “${before}”`;
    return `- ${literal(name)}: ${change}${others.length > 0 ? `, and ${others.length} more` : ""}`;
  });
  return block("Edits", lines.join("\n"));
}

export function editBlocks({ edits = [] }: ModelStep): string[] {
  const quote = (text: string) => literal(text).replace(/^/gm, "> ");
  return edits.map(({ find, replace, skipped }) =>
    [
      `**Before**${skipped ? ` (not applied: \`${skipped}\`)` : ""}`,
      quote(find || "…"),
      replace ? `**After**\n${quote(replace)}` : "**Deleted**",
    ].join("\n"),
  );
}

export function answerBlock({ tool, answer, problem }: ModelStep): string {
  // Nothing inside a code block is markup but the fence itself.
  const json = (text: string) =>
    `\`\`\`json\n${JSON.stringify(JSON.parse(text), null, 1).replaceAll("`", "\\u0060")}\n\`\`\``;
  return answer && !problem
    ? `\`${tool}\`\n${json(answer)}`
    : block("It wrote", literal(answer ?? ""));
}

export function stepBlocks(step: ModelStep): string[] {
  const { problem } = step;
  return [
    costOf(step),
    gateBlock(step),
    ...editBlocks(step),
    block("Problem", problem ? coded(problem) : ""),
    answerBlock(step),
  ];
}
