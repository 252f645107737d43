import { hasUsableArguments, isWarming, ofKind, storyCalls, wasAccepted } from "./calls.ts";
import {
  instructionsIn,
  leaksIn,
  loops,
  repeats,
  speaksForPlayer,
  toolInstructionsIn,
} from "./detectors.ts";
import { droppedStory } from "./dropped.ts";
import { PLAYERS } from "./evenings.ts";
import { memo } from "./memo.ts";
import { recallIn } from "./recall.ts";
import { parseJson, tokensOf } from "./wire.ts";

export const UNNAMED = "unnamed";

/** The Inspector lists a gate among the tool calls, though it is a question for the Judge. */
const GATE = "post_processing_gate";
const JUDGE_FAULTS = ["timeout", "invalid_answer", "transport_failure"];
const CUTS = /^cut_|loop|^spoke_for|^other_turn/;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const count = (items, test) => items.filter(test).length;
const share = (items, test) => ({ count: count(items, test), of: items.length });

function tally(names) {
  const counts = {};
  for (const name of names) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

function spread(values) {
  const sorted = values.filter(Number.isFinite).sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  const median = (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
  return sorted.length > 0 ? { median, worst: sorted.at(-1), of: sorted.length } : { of: 0 };
}

const writerSteps = ({ steps }) => steps.filter(({ name }) => name.startsWith("Writer"));

/** A reply counts once the channel shows it. */
export const isAnswered = ({ replies, posts }) =>
  replies.length > 0 && posts.some(({ byCast, deleted }) => byCast && !deleted);

/** Why a round has no reply, as the table or the Inspector put it. */
export function causeOf(round) {
  const { posts, direction, stalled, replies } = round;
  if (stalled || replies.length > 0) return UNNAMED;
  const notice = posts.find(({ buttons, deleted }) => buttons.includes("Retry") && !deleted);
  const problem = writerSteps(round).findLast((step) => step.problem)?.problem;
  const silence = direction?.plan.length === 0 && `Nobody was chosen (${direction.chosenBy}).`;
  return notice?.text.replace(/^-# /, "") || problem?.text || silence || UNNAMED;
}

/** Each speaker's tries at one reply. */
function triesIn(round) {
  const steps = writerSteps(round);
  const speakerOf = ({ name }) => name.replace(/, try \d+$/, "");
  const speakers = [...new Set(steps.map(speakerOf))];
  return speakers.map((speaker) => steps.filter((step) => speakerOf(step) === speaker));
}

/** What the detectors find in each text that the model wrote, and in each post of the channel. */
export const findingsIn = memo(({ calls, posts, story, replies }) => {
  const writers = ofKind(calls, "writer").filter(wasAccepted);
  const instructions = [
    ...writers.map(({ body }) => instructionsIn(body)),
    ...ofKind(calls, "tool").map(({ body }) => toolInstructionsIn(body)),
  ];
  const textsOf = (kind) => story.filter((it) => it.kind === kind).flatMap(({ texts }) => texts);
  const [said, told] = [textsOf("round"), textsOf("reply")];

  function examine(versions, byCast, earlier) {
    const found = versions.flatMap((text) => [
      ...leaksIn(text, instructions).map((kind) => `leaked ${kind}`),
      byCast && speaksForPlayer(text, PLAYERS, said) && "player's line",
      byCast && loops(text) && "looping",
    ]);
    if (byCast && repeats(versions.at(-1) ?? "", earlier)) found.push("repeated");
    return [...new Set(found.filter(Boolean))];
  }

  const before = (name) => {
    const own = replies.findIndex((reply) => reply.name === name);
    return [...told, ...replies.slice(0, Math.max(0, own)).map(({ text }) => text)];
  };
  return {
    written: writers.map(({ number, answer: { text, finish } }) => ({
      where: `request ${number}`,
      found: [
        ...examine([text], true, told),
        ...(text.trim() ? [] : ["empty"]),
        ...(finish === "length" ? ["out of tokens"] : []),
      ],
    })),
    shown: posts
      .filter(({ ours }) => ours)
      .map(({ name, versions, byCast }) => ({
        where: `${name}'s post`,
        found: examine(versions, byCast, before(name)),
      })),
  };
});

/** Where a server gave no count for a prompt, the round's `read` is NaN and is left out. */
function beforeFirstWords({ calls, startedAt, firstWordsAt }) {
  const early = calls.filter(
    (call) => wasAccepted(call) && !isWarming(call) && call.startedAt <= firstWordsAt,
  );
  const read = ({ answer }) => tokensOf(answer).prompt - (tokensOf(answer).cached ?? 0);
  // A stream that is still running has sent about one token in each chunk.
  const written = ({ answer, endedAt }) =>
    (endedAt <= firstWordsAt ? tokensOf(answer).written : undefined) ??
    count(answer.chunkTimes, (at) => at <= firstWordsAt);
  return {
    read: sum(early.map(read)),
    written: sum(early.map(written)),
    seconds: (firstWordsAt - startedAt) / 1000,
  };
}

function judgeQuestions({ rulings, steps, skips }) {
  const answered =
    count(rulings, ({ source }) => source === "asked") +
    count(skips, ({ code }) => code === "low_confidence") +
    count(steps, ({ tool, answer }) => tool === GATE && parseJson(answer)?.probability >= 0);
  const failed = count(skips, ({ code }) => JUDGE_FAULTS.includes(code));
  return [...Array(answered).fill(true), ...Array(failed).fill(false)];
}

/** Reuse is at least half of the system text, at about four characters to a token. */
function cacheReuse(rounds) {
  const later = storyCalls(rounds.flatMap(({ calls }) => calls))
    .filter(wasAccepted)
    .slice(1);
  return later.flatMap(({ body, answer }) => {
    const { cached } = tokensOf(answer);
    return cached === undefined ? [] : cached >= JSON.stringify(body.messages[0]).length / 8;
  });
}

/** A prompt that is too long is left out: Troupe may have to learn the context's size that way. */
const wasRejected = ({ status, answer }) =>
  status >= 400 && status < 500 && answer.error?.type !== "exceed_context_size_error";

/** All that is counted of some evenings. `compression` has the calls and steps of `/scene compress`. */
export function countEvenings(evenings) {
  const rounds = evenings.flatMap((evening) => evening.rounds);
  const withCompression = ({ rounds, compression }) => [...rounds, ...(compression ?? [])];
  const all = (key) => evenings.flatMap(withCompression).flatMap((round) => round[key]);
  const [calls, steps, skips] = ["calls", "steps", "skips"].map(all);
  const tries = rounds.flatMap(triesIn);
  const findings = rounds.map(findingsIn);
  const found = (place) => tally(findings.flatMap((it) => it[place]).flatMap((it) => it.found));
  const first = rounds.filter(({ firstWordsAt }) => firstWordsAt).map(beforeFirstWords);
  const sound = ({ problem }) => !problem;
  const toolSteps = steps.filter(({ tool }) => tool && tool !== GATE);
  const patches = steps.flatMap(({ edits = [] }) => edits);
  const summaries = steps.filter(({ name }) => name === "Summary");
  const probed = rounds.flatMap((round) => recallIn(round) ?? []);
  const questions = probed.filter(({ asked }) => asked);
  return {
    roundsAnswered: share(rounds, isAnswered),
    causes: tally(rounds.filter((round) => !isAnswered(round)).map(causeOf)),
    repliesFailed: share(tries, (steps) => steps.at(-1).problem),
    repliesAskedAgain: share(tries, (steps) => steps.length > 1),
    repliesCut: tally(skips.map(({ code }) => code).filter((code) => CUTS.test(code))),
    writerProblems: tally(tries.flat().flatMap(({ problem }) => problem?.code ?? [])),
    writerRequests: ofKind(calls, "writer").length,
    warmingFinished: share(calls.filter(isWarming), (call) => wasAccepted(call) && !call.broken),
    written: found("written"),
    shown: found("shown"),
    toolSteps: share(toolSteps, sound),
    toolRequests: share(ofKind(calls, "tool"), hasUsableArguments),
    judgeQuestions: share(rounds.flatMap(judgeQuestions), Boolean),
    patches: share(patches, ({ skipped }) => !skipped),
    summaries: share(summaries, sound),
    outOfHistory: share(questions, (it) => it.outOfHistory),
    recalled: share(questions, (it) => it.recalled),
    inSummary: share(questions, (it) => it.inSummary),
    answeredRightly: share(questions, (it) => it.answered),
    smallTalkWithRecall: share(
      probed.filter(({ asked }) => !asked),
      (it) => it.rode,
    ),
    dropped: evenings.flatMap((evening) =>
      droppedStory(withCompression(evening)).map((text) => `${evening.name}, ${text}`),
    ),
    rejected: calls.filter(wasRejected).map((it) => `request ${it.number}: HTTP ${it.status}`),
    cacheReused: share(
      evenings.flatMap((it) => cacheReuse(it.rounds)),
      Boolean,
    ),
    skips: tally(skips.map(({ code }) => code)),
    tokensRead: spread(first.map(({ read }) => read)),
    tokensWritten: spread(first.map(({ written }) => written)),
    firstWordsSeconds: spread(first.map(({ seconds }) => seconds)),
    roundSeconds: spread(rounds.map(({ startedAt, endedAt }) => (endedAt - startedAt) / 1000)),
  };
}
