import { runsOf } from "../lib/groups.ts";
import { findMentions, type HasNames, NAME_REACH, type NameMention } from "./mentions.ts";
import { foldForMatching, isTitle } from "./names.ts";
import { wordSet } from "./prose/words.ts";

// These patterns see folded text, in which full-width punctuation has become plain.

/** Where a clause may begin: after punctuation, an opening quote or the end of an *action*. */
const CLAUSE_START = /[\n.,;!?。、،؟।¿¡—–“„«「『]|\s-+\s|(?<!\S)["']|(?<=\S)[*_"”»」』]+\s/;
const CLAUSE_END = /^[*_~]*(?:[ \t]*(?:$|[\n.,:;!?。、،؟।—–]|\p{Extended_Pictographic})| -+ | \*)/u;
const CONJUNCTION = /^[\s,、*_]*(?:and|or|[&/+]|y|e|et|ou|und|и|和|跟|と|และ|와|과)[\s*_]*$/;
const COMMA = /^[ *_]*[,、،][ *_]*$/;
/** Endings that call someone without any punctuation. */
const CALLING_SUFFIX = /^.+[아야]$/;

/** After one of these, a name is a call even with no comma behind it. */
const HAILS = wordSet("hey hi hello yo oi ahoy psst dear hola salut hallo привет эи");
const LEAD_INS = wordSet(`oh ah so well now ok okay yes no and but please sorry thanks thank you
  good morning evening night bye goodbye welcome listen my ねえ おい 喂 你好 คุณ`);

/** Who a message is for: those it speaks to or, failing that, those it speaks of, in order. */
export function findAddressed<T extends HasNames>(text: string, cast: readonly T[]): T[] {
  const folded = foldForMatching(text);
  const mentions = findMentions(text, cast);
  const lists = runsOf(mentions, (one, next) => isListed(folded.slice(one.end, next.start)));
  const called = new Set(lists.flatMap((list) => namesCalled(list, folded)));
  const spokenTo = mentions.filter((one) => called.has(one) || folded[one.start - 1] === "@");
  const best = spokenTo.length > 0 ? spokenTo : mentions.filter(({ doubtful }) => !doubtful);
  return [...new Set(best.map(({ member }) => member))];
}

/** Whether the text between two names joins them, as in "Brask, Odile and Mirel". */
function isListed(gap: string): boolean {
  return gap.length <= NAME_REACH && (/^ ?$/.test(gap) || COMMA.test(gap) || CONJUNCTION.test(gap));
}

/** The names in a list that are set off from the sentence, as a call is. */
function namesCalled(list: NameMention[], text: string): NameMention[] {
  const [first] = list;
  if (!first) return [];
  const endsClause = ({ start, end }: NameMention) =>
    CLAUSE_END.test(text.slice(end, end + NAME_REACH)) ||
    CALLING_SUFFIX.test(text.slice(start, end));

  const lead = wordsLeadingTo(first.start, text);
  if (lead.every((word) => HAILS.has(word) || LEAD_INS.has(word) || isTitleInCall(word))) {
    // In "Brask, Odile is lying" the call ends at the last name that punctuation follows.
    const called = list.slice(0, list.findLastIndex(endsClause) + 1);
    const hailed = HAILS.has(lead.at(-1) ?? "") && !first.doubtful && text[first.end] !== "'";
    return called.length === 0 && hailed ? list : called;
  }

  // In "Can we trust Odile, Brask?" only a last name after a bare comma is a call.
  const [previous, last] = list.slice(-2);
  if (!previous || !last) return [];
  return COMMA.test(text.slice(previous.end, last.start)) && endsClause(last) ? [last] : [];
}

/** The words between the start of a clause and a place in it. */
function wordsLeadingTo(place: number, text: string): string[] {
  const before = text.slice(Math.max(0, place - NAME_REACH), place);
  const clauses = before.replace(/\b(mr|mrs|ms|dr|st)\./g, "$1").split(CLAUSE_START);
  return clauses.at(-1)?.match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
}

/** Whether a word is a title that may come before a name in a call, as in "Captain Brask,". */
function isTitleInCall(word: string): boolean {
  return isTitle(word) && !/^(?:the|an?|of)$/.test(word);
}
