import { pairMarks } from "./marks.ts";
import { isCloser, isOpener, isWordToken, type ProseToken, type TokenKind } from "./token.ts";

/**
 * What each kind of token looks like, in order of precedence. Whatever is left over is `text`.
 * No pattern may scan far and then fail, or hostile text would take quadratic time.
 */
const PATTERNS: Record<TokenKind, RegExp[]> = {
  /** Text whose punctuation is not the sentence's: links, escapes, titles, numbers, scene breaks. */
  text: [
    /https?:\/\/[^\s*"”)]*[\w/]|\\[*_~|`]/,
    /(?<=\b(?:Mrs?|Ms|Mme|Dr|St|Prof|Capt|Sgt|Lt|Sra?|vs|e\.g|i\.e))\./,
    /(?<=\d)[.,:](?=\d)|(?<=\w)\.(?=[a-z])/,
    /(?<=^|\n)(?:[*_-] ?){3,80}(?=\r?\n|$)/,
  ],
  face: [
    /[:;]['-]?[()]{1,5}(?!\w)|(?<!\S)[:;=]-?[DPpOo3/|*\])(](?!\w)/,
    /(?<!\w)(?:[xX]D{1,5}|<3|[uo]w[uo]|[\^>oOT;*xu-]_{1,3}[\^<oOT;*xu-]|[>oO]\.[<oO]|\^\^)(?!\w)/,
    /¯\\{1,3}_\(ツ\)\\?_\/¯|<a?:\w{2,32}:\d{1,20}>|(?<!\w):[a-z_]{2,32}:/,
    /\p{Extended_Pictographic}(?:\p{Extended_Pictographic}|\p{Emoji_Modifier}|\u200d|\ufe0f)*/u,
  ],
  lead: [/(?<=^|\n)(?:(?:[-*•>]|>>>|-#|#{1,3}|\d{1,2}\.) |[—–―] ?)/],
  mark: [
    /\*+|_+|~~|\|\||`+|«[ \u00a0\u202f]?|[ \u00a0\u202f]»(?!\p{L})/u,
    /["“”„＂'‘’»‹›「」『』()（）[\]【】]/,
  ],
  space: [/\s+/],
  trail: [/\.{2,}|\.(?: \.){2,3}|…+|[~～〜]/],
  stop: [/[.!?。！？‽؟।]+/],
  dash: [/[—–―]+|-{2,}|(?<=\s)-(?=\s)|-(?=["”*]|$)/],
  pause: [/[,;:，、；：،]/],
  inverted: [/[¿¡]/],
};

const KINDS = Object.keys(PATTERNS) as TokenKind[];
const TOKEN = new RegExp(
  KINDS.map((kind) => `(${PATTERNS[kind].map(({ source }) => source).join("|")})`).join("|"),
  "gu",
);

/** Prose as tokens that, joined, give the text back. */
export function tokenizeProse(text: string): ProseToken[] {
  const tokens: ProseToken[] = [];
  let at = 0;
  const take = (kind: TokenKind, end: number) => {
    if (end > at) tokens.push({ kind, text: text.slice(at, end), start: at, end });
    at = end;
  };
  for (const match of text.matchAll(TOKEN)) {
    const kind = KINDS[match.indexOf(match[0], 1) - 1] ?? "text";
    if (kind === "text") continue;
    take("text", match.index);
    take(kind, match.index + match[0].length);
  }
  take("text", text.length);
  return withWordlessSpeech(pairMarks(text, tokens));
}

/** In `"..."` or `*?!*` the punctuation is all that is said, so it counts as text. */
function withWordlessSpeech(tokens: ProseToken[]): ProseToken[] {
  let previous: ProseToken | undefined;
  let openedLast = false;
  for (const token of tokens) {
    if (openedLast && previous && previous.kind !== "mark" && isCloser(token)) {
      previous.kind = "text";
    }
    if (isWordToken(token) || token.kind === "mark") openedLast = isOpener(token);
    previous = token;
  }
  return tokens;
}
