import { declines } from "./author-voice.ts";
import { sentencesOf } from "./sentences.ts";
import { isOpener } from "./token.ts";
import { tokenizeProse } from "./tokenize.ts";
import { isContentWord, languageOf } from "./vocabulary.ts";
import { countWords, splitWords, straightenApostrophes } from "./words.ts";

// Each check here compares a rewrite with its draft, since a character too may decline, break off
// or speak of a reply. When in doubt, a rewrite passes.

const THE_TEXT = "(?:reply|response|draft|text|prose|version|wording|rewrite)";
/** Stories are full of passages, so that word counts only beside other talk of editing. */
const THE_REPLY = `(?:${THE_TEXT}|passage)`;
const EDITED =
  "(?:rewritten|revised|edited|reworded|shortened|shorter|trimmed|tightened|updated|translated)";
const CHANGES = "(?:changes?|edits?|rewrit(?:e|ing)|revisions?|adjustments?|modifications?)";

/** How an answer begins that gives no new reply, whatever follows. */
const VERDICTS = [
  `(?:there (?:is|are) )?no (?:\\w+ )?${CHANGES}(?: \\w+){0,2} (?:needed|necessary|required|made)`,
  `(?:no ${CHANGES}|unchanged|same as (?:above|before)|n/a|(?:the )?(?:whole )?(?:new|${EDITED}) ${THE_REPLY}(?: (?:goes )?here)?)\\W*$`,
  "(?:there is )?nothing (?:to|needs) (?:chang|edit|rewrit|fix|trim)|looks (?:good|fine)(?: to me| as is)?\\W*$",
  `(?:the|this|your) (?:\\w+ )?${THE_TEXT} (?:(?:is )?already|needs no|does(?: not|n't) (?:need|require|contain)|(?:is|looks|reads) (?:fine|good|well))`,
  `(?:the|this|your) (?:\\w+ )?${THE_REPLY} (?:reads (?:fine|well)|(?:needs no|does(?: not|n't) (?:need|require)) (?:\\w+ )?${CHANGES}|has been ${EDITED})`,
];
const I_EDITED = `i(?:'ve| have|'ll| will)? (?:${EDITED}|rewr[io]te|revise)`;
const I_DID = `(?:${I_EDITED}|i(?:'ve| have)? (?:made|removed|changed|kept))`;
/** How a line begins in which the Editor presents or explains its rewrite, as "I made no reply" does not. */
const PRESENTATIONS = [
  `(?:${I_EDITED} (?:the|this) passage|${I_DID} (?:the|this|your) (?:\\w+ )?${THE_TEXT})\\b`,
  `${I_DID}\\b.{0,80}\\b(?:changes|edits|revisions|adverbs|filler|(?:past|present) tense|as requested)\\b`,
  `here(?:'s| is) (?:the|an?|my|your) (?:\\w+,? ){0,3}(?:(?:${EDITED}|rewrite|translation)\\b|${THE_REPLY}\\b[^.!?]{0,80}:)`,
  `(?:${EDITED}(?: ${THE_REPLY})?|rewrite|${CHANGES} made|editor's note|word count)[*_]*:`,
  `let me know if .{0,60}\\b(?:${CHANGES}|adjust|shorter)`,
];

const LEAD_IN =
  "^[\\s*_#(\\[<]*(?:note[*_]*:[*_]* )?(?:(?:sure|certainly|okay|ok|of course)[,.!] )?";

function opensWithAny(openings: string[]) {
  const pattern = new RegExp(`${LEAD_IN}(?:${openings.join("|")})`, "i");
  return (line: string) => pattern.test(straightenApostrophes(line));
}
const isVerdict = opensWithAny(VERDICTS);
const isRemark = opensWithAny([...VERDICTS, ...PRESENTATIONS]);

/** The start of the reply, where it follows "Here is the rewrite:" on the same line. */
const ANNOUNCED = new RegExp(
  `(?:${EDITED}|${THE_REPLY}|translation)[*_]*:(?:\\*\\*)? +(\\S.*)`,
  "i",
);

/** A line that only sets the reply apart from a remark. */
const isDivider = (line: string) => /^\s*(?:-{3,}|\*{3,}|```\w*)?\s*$/.test(line);

/** A rewrite without what the Editor says of its work before and after it. */
export function withoutRemarks(rewrite: string, draft: string): string {
  const lines = rewrite.split("\n");
  if (!lines.some(isRemark) || draft.split("\n").some(isRemark)) return rewrite;
  const story: string[] = [];
  for (const line of lines) {
    if (isRemark(line) && story.length > 0) break;
    if (isVerdict(line) && !ANNOUNCED.test(line) && !/:\W*$/.test(line)) return "";
    const told = isRemark(line) ? (ANNOUNCED.exec(line)?.[1] ?? "") : line;
    if (story.length > 0 || !isDivider(told)) story.push(told);
  }
  return story.slice(0, story.findLastIndex((line) => !isDivider(line)) + 1).join("\n");
}

/** Words by which a refusal is about the task, and not about anything in the story. */
const THE_TASK =
  /\b(?:rewrit\w+|translat\w+|request|content|assist|comply|guidelines|an AI|help with th(?:at|is))\b/i;

/** Whether the Editor declined. A translation shares no words with its draft, so that proves nothing. */
export function isRefusal(rewrite: string, draft: string, sameLanguage: boolean): boolean {
  const opening = sentencesOf(rewrite).slice(0, 2);
  if (!opening.some((sentence) => sentence.voice !== "spoken" && declines(sentence))) return false;
  if (opening.some(({ text }) => THE_TASK.test(text)) && !THE_TASK.test(draft)) return true;
  if (!sameLanguage || sentencesOf(draft).some(declines)) return false;
  const words = splitWords(rewrite);
  const language = languageOf(words);
  const drafted = new Set(splitWords(draft).map(({ key }) => key));
  return !words.some(({ key }) => drafted.has(key) && isContentWord(key, language));
}

/** Fewer words than this, with no full stop, may be meant so: a shout, a title, a line of a list. */
const SHORTEST_BROKEN = 5;

function stopsShort(text: string): boolean {
  const lines = text.trim().split("\n");
  const last = lines.at(-1) ?? "";
  if (/(?:[,，、(（]| (?:the|an?|and|but|or))$/.test(last)) return true;
  const tokens = tokenizeProse(last);
  const isLeftOpen = tokens.some((it) =>
    it.pair
      ? isOpener(it) && it.pair.close.text === ""
      : /^\*+$/.test(it.text) && /^\p{L}/u.test(last.slice(it.end, it.end + 1)),
  );
  const isListed = tokens.some(({ kind }) => kind === "lead") || /[:：]/.test(last);
  if (isLeftOpen) return true;
  // Thai and Lao have no full stop.
  if (isListed || !/(?![\p{sc=Thai}\p{sc=Lao}])\p{L}$/u.test(last)) return false;
  if (tokens.at(-1)?.kind === "face" || /https?:\/\/\S+$/.test(last)) return false;
  const isPunctuated = /\p{Sentence_Terminal}/u.test(text);
  return isPunctuated || (/^\P{L}*\p{Lu}/u.test(last) && countWords(last) >= SHORTEST_BROKEN);
}

/**
 * Whether a rewrite ends in mid-sentence although its draft did not. Some servers close the JSON of
 * an answer that ran out of tokens, and report it as finished.
 */
export const breaksOff = (rewrite: string, draft: string): boolean =>
  stopsShort(rewrite) && !stopsShort(draft) && !/[\p{L}\p{N}]$/u.test(draft.trim());
