import assert from "node:assert/strict";
import { readRequest } from "../../test/support/model/request.ts";
import { isWarming, ofKind } from "../../test/trial/calls.ts";
import { parseJson, tokensOf } from "../../test/trial/wire.ts";

// What is read off one round. A figure that is not known is Infinity, which helps no median.

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** A stream that was cancelled has no `usage`, but may have llama.cpp's `timings` so far. */
function uncached({ answer }) {
  const { prompt, cached } = tokensOf(answer);
  return answer.timings?.prompt_n ?? (prompt >= cached ? prompt - cached : Infinity);
}

/** Every request from the player's post to the first words, warming and second tries included. */
export const awaitedCalls = ({ calls, postedAt, shownAt = Infinity }) =>
  calls.filter(({ startedAt, endedAt }) => endedAt > postedAt && startedAt <= shownAt);

export const tokensRead = (round) =>
  round.shownAt ? sum(awaitedCalls(round).map(uncached)) : Infinity;

export const tokensReadBy = (round, kind) => sum(ofKind(awaitedCalls(round), kind).map(uncached));

/** While the player typed, and after the reply. */
export const tokensWarmed = ({ calls }) => sum(calls.filter(isWarming).map(uncached));

export const msToFirstWords = ({ postedAt, shownAt = Infinity }) => shownAt - postedAt;

/** Where the wait of an answered round went, in milliseconds. */
export function stagesOf(round) {
  const calls = awaitedCalls(round);
  const writer = ofKind(calls, "writer").findLast((it) => it.answer.chunkTimes[0] <= round.shownAt);
  assert(writer, "A post was taken for first words before the model had written any");
  const [firstToken] = writer.answer.chunkTimes;
  return {
    "until the first request": calls[0].startedAt - round.postedAt,
    "in calls before the reply's": writer.startedAt - calls[0].startedAt,
    "until its first token": firstToken - writer.startedAt,
    "until the post": round.shownAt - firstToken,
  };
}

/** For each of the Director's answers: the tokens written for a speaker, and the request's cap. */
export function directorAnswers({ calls }) {
  return ofKind(calls, "tool")
    .filter(({ body }) => readRequest(body).tool === "direct_scene")
    .map(({ body, answer }) => {
      const speakers = parseJson(answer.arguments || answer.text)?.speaking_plan?.length || 1;
      const { written = answer.timings?.predicted_n ?? Infinity } = tokensOf(answer);
      return { forSpeaker: written / speakers, cap: body.max_tokens };
    });
}
