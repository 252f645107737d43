import { groupBy } from "../../lib/groups.ts";
import { isLineBreak, type MarkPair, type ProseToken } from "./token.ts";

/** Marks that may close one another. Models often open with one double quote and close with another. */
const FAMILIES = {
  '"“”„＂': "speech",
  "'‘’": "speech",
  "«»": "speech",
  "‹›": "speech",
  "「」": "speech",
  "『』": "speech",
  "()（）": "bracket",
  "[]【】": "bracket",
  "*": "emphasis",
  _: "emphasis",
  "~": "emphasis",
  "|": "emphasis",
  "`": "emphasis",
} as const;

type Family = { role: MarkPair["role"]; single: boolean; waiting: Waiting[] };
/** An opener that has not been closed yet. `run` is how many like it came in a row. */
type Waiting = { token: ProseToken; line: number; run: number };
type MarkInContext = {
  mark: string;
  before: string;
  after: string;
  mayOpen: boolean;
  mayClose: boolean;
};

const LETTER_BEFORE = /[\p{L}\p{N}]$/u;
const LETTER_AFTER = /^[\p{L}\p{N}]/u;
const ELISION = /^(?:tis|twas|em|cause|til|till|bout|round|n|\d\ds?)\b/i;
const MID_SENTENCE = /[\p{L}\p{N},] ?[*_]*$/u;

/** Gives marks their pairs, splitting `**` into two, and turns those without one into text. */
export function pairMarks(text: string, tokens: readonly ProseToken[]): ProseToken[] {
  const families = new Map<string, Family>();
  for (const [marks, role] of Object.entries(FAMILIES)) {
    const family = { role, single: marks.includes("'"), waiting: [] };
    for (const mark of marks) families.set(mark, family);
  }
  const paired: ProseToken[] = [];
  const lineEnds: number[] = [];
  const emptyClosers: ProseToken[] = [];
  const textEnd = text.trimEnd().length;
  let openedAt = -1;
  let spacedAt = -1;

  const join = (role: MarkPair["role"], open: ProseToken, close: ProseToken) => {
    const standsAlone = !MID_SENTENCE.test(text.slice(Math.max(0, open.start - 6), open.start));
    open.pair = close.pair = { role, open, close, standsAlone };
    open.kind = close.kind = "mark";
  };
  /**
   * Gives up on open marks. Speech that runs over several paragraphs opens each and closes only the
   * last, so open speech gets an empty closing mark at the end of its line.
   */
  const abandon = ({ role, single, waiting }: Family) => {
    for (const { token, line } of waiting.splice(0).reverse()) {
      const at = lineEnds[line] ?? textEnd;
      if (role !== "speech" || single || at <= token.end) continue;
      const close: ProseToken = { kind: "mark", text: "", start: at, end: at };
      join(role, token, close);
      emptyClosers.push(close);
    }
  };

  for (const token of tokens) {
    if (token.kind === "space") spacedAt = token.start;
    if (isLineBreak(token)) lineEnds.push(token.start);
    const family = token.kind === "mark" && families.get(token.text.trim().charAt(0));
    if (!family) {
      paired.push(token);
      continue;
    }
    const line = lineEnds.length;
    const stale = (family.waiting.at(-1)?.line ?? line) < line;
    if (stale && family.single) abandon(family);
    const move = moveOf(markInContext(text, token, openedAt === token.start), family, spacedAt);
    if (move === "open") openedAt = token.end;
    if (move === "open" && stale) abandon(family);
    const parts = family.role === "emphasis" && move ? characters(token) : [token];
    for (const part of parts) {
      part.kind = "text";
      paired.push(part);
      if (move === "open") family.waiting.push({ token: part, line, run: parts.length });
      const opener = move === "close" && family.waiting.pop();
      if (opener) join(family.role, opener.token, part);
    }
  }
  for (const family of families.values()) abandon(family);
  const closersAt = groupBy(emptyClosers, ({ start }) => start);
  return paired.flatMap((token) => [token, ...(closersAt.get(token.end) ?? [])]);
}

const characters = ({ text, start }: ProseToken): ProseToken[] =>
  [...text].map((mark, at) => ({
    kind: "mark",
    text: mark,
    start: start + at,
    end: start + at + 1,
  }));

function markInContext(text: string, token: ProseToken, followsOpener: boolean): MarkInContext {
  const before = text.slice(Math.max(0, token.start - 2), token.start);
  const after = text.slice(token.end, token.end + 8);
  const mayClose = /\S$/.test(before) && !followsOpener;
  return { mark: token.text.trim(), before, after, mayOpen: /^\S/.test(after), mayClose };
}

type Move = "open" | "close" | undefined;

function moveOf(place: MarkInContext, { role, single, waiting }: Family, spacedAt: number): Move {
  const last = waiting.at(-1);
  if (single) return singleQuoteMove(place, last, spacedAt);
  return role === "emphasis" ? emphasisMove(place, waiting) : quoteMove(place, last);
}

function emphasisMove(place: MarkInContext, waiting: Waiting[]): Move {
  const { mark, before, after, mayOpen, mayClose } = place;
  const last = waiting.at(-1);
  const inWord = LETTER_BEFORE.test(before) && LETTER_AFTER.test(after);
  if (inWord && mark.startsWith("_")) return undefined;
  const fits = last?.run === mark.length || waiting.length === mark.length;
  if (last && mayClose && (fits || !LETTER_AFTER.test(after))) return "close";
  if (mayOpen) return "open";
  // A careless `*She waits. *` is still meant as a pair.
  return fits && /[.!?…] $/.test(before) ? "close" : undefined;
}

/** What a double quote, a guillemet or a bracket does. */
function quoteMove(place: MarkInContext, last?: Waiting): Move {
  const { mark, before, after, mayOpen, mayClose } = place;
  // German turns the marks around: „so“ and »so«.
  if (/[“«‹]/.test(mark)) {
    return /[„»›]/.test(last?.token.text ?? "") && mayClose ? "close" : "open";
  }
  if (/[„「『(（[【]/.test(mark)) return "open";
  if (/["＂]/.test(mark)) {
    if (last && (mayClose || !mayOpen)) return "close";
    return mayOpen && !/\d$/.test(before) ? "open" : undefined;
  }
  const turned = /[”»›]/.test(mark) && LETTER_AFTER.test(after);
  if (last && !(turned && !mayClose)) return "close";
  return turned ? "open" : undefined;
}

/** Most single quotes are apostrophes: don't, 'tis, the dogs' bowls, goin'. */
function singleQuoteMove(place: MarkInContext, last: Waiting | undefined, spacedAt: number): Move {
  const { mark, before, after, mayOpen, mayClose } = place;
  if (last && mayClose && mark !== "‘" && !/^[\p{sc=Latin}\d]/u.test(after)) {
    const quotesSeveralWords = last.token.start <= spacedAt;
    return /(?:s|in)$/.test(before) && quotesSeveralWords ? undefined : "close";
  }
  if (mark === "‘") return "open";
  const opens = mark === "'" && mayOpen && !LETTER_BEFORE.test(before) && !ELISION.test(after);
  return opens ? "open" : undefined;
}
