import { kindOf } from "./calls.ts";
import { causeOf, findingsIn, isAnswered } from "./counts.ts";
import { recallIn, recallText } from "./recall.ts";
import { tokensOf } from "./wire.ts";

const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
const joined = (...parts) => parts.filter(Boolean).join(", ");
const indented = (text) => text.replace(/^/gm, "    ");

/** A post of the cast's that was taken down again is shown too, since the table saw it. */
const postsText = (posts) =>
  posts
    .filter(({ deleted, byCast }) => byCast || !deleted)
    .map(({ name, text, deleted }) => `**${name}**${deleted ? " (deleted)" : ""}: ${text}`);

function stepText({ name, ms, problem, answer, edits = [] }) {
  return [
    joined(name, ms !== undefined && seconds(ms), problem && `${problem.code}: ${problem.text}`),
    ...(answer ? [indented(answer)] : []),
    ...edits.map(({ find, skipped }) => indented(`patch ${skipped ?? "applied"}: ${find}`)),
  ].join("\n");
}

function rulingText({ label, player, outcome, options, answer }) {
  const odds = options.map((name, place) => `${name} ${answer.odds[place].toFixed(2)}`);
  return `${joined(`ruling: ${label}`, player, outcome)} (${odds.join(", ")})`;
}

function callText(call) {
  const { number, status, broken, answer, startedAt, endedAt } = call;
  const { prompt, cached, written } = tokensOf(answer);
  return joined(
    `request ${number}: ${kindOf(call)}`,
    status && status !== 200 && `HTTP ${status}`,
    answer.finish ?? broken,
    prompt && `${prompt} read (${cached ?? "?"} cached), ${written} written`,
    seconds(endedAt - startedAt),
  );
}

function findingsText(round) {
  const { written, shown } = findingsIn(round);
  return [...written, ...shown]
    .filter(({ found }) => found.length > 0)
    .map(({ where, found }) => `found in ${where}: ${found.join(", ")}`);
}

function roundText(round, title, outcome = []) {
  const { posts, rulings, direction, steps, skips, calls, summaries } = round;
  const speakers = direction?.plan.map(({ name }) => name).join(", ") || "nobody";
  const notes = [
    ...outcome,
    ...rulings.map(rulingText),
    ...(direction ? [`speakers (${direction.chosenBy}): ${speakers}`] : []),
    ...steps.map(stepText),
    ...summaries.map((text) => `summary:\n${indented(text)}`),
    ...skips.map(({ subject, code, text }) => `skip: ${subject}, ${code}: ${text}`),
    ...calls.map(callText),
    ...findingsText(round),
  ];
  return [`## ${title}`, ...postsText(posts), "### Behind it", indented(notes.join("\n"))];
}

/** How a round went, in one line. */
export function outcomeOf(round) {
  const { replies, startedAt, firstWordsAt, endedAt, stalled } = round;
  return joined(
    isAnswered(round)
      ? `answered by ${replies.map(({ name }) => name).join(" and ")}`
      : `no reply (${causeOf(round)})`,
    round.probe && recallText(recallIn(round)),
    stalled && "given up waiting",
    firstWordsAt && `first words after ${seconds(firstWordsAt - startedAt)}`,
    `${seconds(endedAt - startedAt)} in all`,
  );
}

/** An evening in Markdown: what the channel showed, and under each round what lay behind it. */
export function transcriptOf({ name, opening, rounds, compression = [] }) {
  const parts = [
    `# ${name}`,
    ...postsText(opening),
    ...rounds.flatMap((round) => roundText(round, `Round ${round.number}`, [outcomeOf(round)])),
    ...compression.flatMap((round) => roundText(round, "/scene compress")),
  ];
  return `${parts.join("\n\n")}\n`;
}
