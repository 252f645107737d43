import { ofKind } from "../../test/trial/calls.ts";
import { count, median, ms, ratio } from "../support/figures.ts";
import {
  awaitedCalls,
  directorAnswers,
  msToFirstWords,
  stagesOf,
  tokensRead,
  tokensReadBy,
  tokensWarmed,
} from "./counts.ts";

const KINDS = { tool: "the Director", writer: "the Writer", warming: "warming" };

const each = (rounds, of, unit = count) => rounds.map((round) => unit(of(round))).join(", ");

/** What went wrong in a bot's rounds, if anything did. */
function mishaps(name, rounds) {
  const triedAgain = (round) => ofKind(awaitedCalls(round), "writer").length > 1;
  return Object.entries({
    "had no reply, and count as endless": ({ shownAt }) => !shownAt,
    "took several tries before any words showed": triedAgain,
    "showed first words that were taken down again": ({ withdrawn }) => withdrawn,
  }).flatMap(([what, test]) => {
    const { length } = rounds.filter(test);
    return length > 0 ? `${name}: ${length} of ${rounds.length} rounds ${what}` : [];
  });
}

function beside(measure, { troupe, relay }, { of, unit, atMost, details }) {
  const to = median(relay.map(of));
  const result = ratio(measure, { of: median(troupe.map(of)), to, atMost, unit });
  return {
    ...result,
    met: result.met && Number.isFinite(to),
    details: [
      `Troupe by round: ${each(troupe, of, unit)}`,
      `The relay by round: ${each(relay, of, unit)}`,
      ...details,
      ...mishaps("Troupe", troupe),
      ...mishaps("The relay", relay),
    ],
  };
}

export function tokensResult(name, played, atMost) {
  const { troupe } = played;
  const byKind = Object.entries(KINDS).map(
    ([kind, who]) => `${who} ${count(median(troupe.map((it) => tokensReadBy(it, kind))))}`,
  );
  const details = [
    `Medians before first words: ${byKind.join(", ")}`,
    `Read by warming, by round: ${each(troupe, tokensWarmed)}`,
  ];
  const options = { of: tokensRead, unit: count, atMost, details };
  return beside(`Tokens read before first words, ${name}`, played, options);
}

function stagesText(name, rounds) {
  const all = rounds.filter(({ shownAt }) => shownAt).map(stagesOf);
  const stages = Object.keys(all[0] ?? {}).map(
    (stage) => `${ms(median(all.map((it) => it[stage])))} ${stage}`,
  );
  return `${name}, medians: ${stages.join(", ")}`;
}

export function timeResult(name, played, atMost) {
  const details = [stagesText("Troupe", played.troupe), stagesText("The relay", played.relay)];
  const options = { of: msToFirstWords, unit: ms, atMost, details };
  return beside(`Time to first words, ${name}`, played, options);
}

export function directorResult(name, { troupe }, atMost) {
  const answers = troupe.flatMap(directorAnswers);
  const written = answers.map(({ forSpeaker }) => forSpeaker);
  const result = {
    measure: `Tokens that the Director writes for a speaker, ${name}`,
    target: atMost && `at most ${atMost}`,
  };
  if (answers.length === 0) return { ...result, figure: "never asked", met: false, details: [] };
  const cap = Math.max(...answers.map((it) => it.cap));
  return {
    ...result,
    figure: `${count(Math.max(...written))} at most, median ${count(median(written))}`,
    met: Math.max(...written) <= atMost,
    details: [`${answers.length} answers, whose requests allowed up to ${count(cap)} tokens`],
  };
}
