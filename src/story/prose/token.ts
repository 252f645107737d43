import type { TextSpan } from "./span.ts";

export type TokenKind =
  | "text"
  /** An emoji or emoticon. */
  | "face"
  /** Starts a line: a bullet, a number, a block quote, a heading or a dialogue dash. */
  | "lead"
  /** One end of a pair. A mark that opens or closes nothing is `text`. */
  | "mark"
  | "space"
  /** An ellipsis or a tilde, which may or may not end the sentence. */
  | "trail"
  | "stop"
  | "dash"
  /** A comma, semicolon or colon. */
  | "pause"
  /** Spanish ¿ and ¡. */
  | "inverted";

export type ProseToken = TextSpan & { kind: TokenKind; text: string; pair?: MarkPair };

/** `**bold**` is two pairs, one inside the other. Speech left open closes with an empty token. */
export type MarkPair = {
  role: "emphasis" | "speech" | "bracket";
  open: ProseToken;
  close: ProseToken;
  /** Whether it opens outside a sentence, as `*waves*` does and a stressed word does not. */
  standsAlone: boolean;
};

export const isWordToken = ({ kind }: ProseToken): boolean => kind === "text" || kind === "face";
export const isOpener = (token: ProseToken): boolean => token.pair?.open === token;
export const isCloser = (token: ProseToken): boolean => token.pair?.close === token;
export const isLineBreak = (token?: ProseToken): boolean =>
  token?.kind === "space" && token.text.includes("\n");
