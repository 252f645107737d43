import type { Span } from "./span.ts";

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

export type Token = Span & { kind: TokenKind; text: string; pair?: MarkPair };

/** `**bold**` is two pairs, one inside the other. Speech left open closes with an empty token. */
export type MarkPair = {
  role: "emphasis" | "speech" | "bracket";
  open: Token;
  close: Token;
  /** Whether it opens outside a sentence, as `*waves*` does and a stressed word does not. */
  standsAlone: boolean;
};

export const isWordToken = ({ kind }: Token): boolean => kind === "text" || kind === "face";
export const isOpener = (token: Token): boolean => token.pair?.open === token;
export const isCloser = (token: Token): boolean => token.pair?.close === token;
export const isLineBreak = (token?: Token): boolean =>
  token?.kind === "space" && token.text.includes("\n");
