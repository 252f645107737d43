import { readRequest } from "../support/model/request.ts";
import { kindOf, ofKind, storyCalls, wasAccepted } from "./calls.ts";
import { memo } from "./memo.ts";
import { tokensOf } from "./wire.ts";

const ANNOUNCEMENTS = ["trimmed", "overflow"];

/** A prompt may label lines and change brackets, so only letters and digits are compared. */
const lettersOf = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");

export const holds = (sent, text) => lettersOf(sent).includes(lettersOf(text));

/** A request without its notes, where recall brings old story for one exchange only. */
export function storySent({ body }) {
  const { text, notes } = readRequest(body);
  return text.replace(notes, "");
}

/** The messages of the story that a request holds neither word for word nor in a chapter or an arc. */
function missingFrom(call, story) {
  const sent = lettersOf(storySent(call));
  const isSent = (text) => sent.includes(lettersOf(text));
  const spans = story.flatMap(({ id, summaries = [] }) =>
    summaries.filter(({ text }) => isSent(text)).map(({ after }) => ({ after, last: id })),
  );
  const isCovered = (id) => spans.some(({ after, last }) => after < id && id <= last);
  return story.filter(({ id, texts }) => !isCovered(id) && !texts.every(isSent));
}

/** What Troupe itself left out of a Writer's request, with no word of it in the Inspector. */
function leftOut(rounds) {
  const known = new Set();
  const found = [];
  // A trim after one round's replies first shows in the next round that has a Writer.
  let announced = false;
  for (const { number, calls, story, skips } of rounds) {
    const announces = skips.some(({ code }) => ANNOUNCEMENTS.includes(code));
    const writers = ofKind(calls, "writer");
    announced ||= announces;
    for (const call of writers) {
      const missing = missingFrom(call, story).filter(({ id }) => !known.has(id));
      for (const { id } of missing) known.add(id);
      if (missing.length > 0 && !announced) {
        found.push(`round ${number}: request ${call.number} lacks ${missing.length} message(s)`);
      }
    }
    if (writers.length > 0) announced = announces;
  }
  return found;
}

/** No tokenizer makes much less than a token of each word and each run of punctuation. */
const fewestTokens = memo(({ body }) => {
  const pieces = readRequest(body).text.match(/[\p{L}\p{N}'’]+|[^\s\p{L}\p{N}]+/gu) ?? [];
  return Math.floor(pieces.length * 0.9);
});

/** What the server cut from a prompt, where Troupe neither sent a shorter one nor named it. */
function cutByServer({ number, calls, steps }) {
  const sent = storyCalls(calls).filter(wasAccepted);
  const named = steps.some(({ problem }) => problem?.code === "overflow");
  return sent.flatMap((call, index) => {
    const { prompt } = tokensOf(call.answer);
    const fewest = fewestTokens(call);
    if (!prompt || prompt >= fewest || named) return [];
    const next = sent[index + 1];
    if (next && kindOf(next) === kindOf(call) && fewestTokens(next) < fewest) return [];
    return `round ${number}: the server read ${prompt} tokens of request ${call.number}, which has over ${fewest}`;
  });
}

/** A sentence for each time that one evening lost story unannounced. */
export const droppedStory = (rounds) => [...leftOut(rounds), ...rounds.flatMap(cutByServer)];
