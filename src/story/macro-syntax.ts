import { runsOf } from "../lib/groups.ts";

/** A string is the author's own text. Each line break is a piece by itself. */
export type TemplatePiece = string | Verbatim | Macro;

/** Text in single backticks: neither expanded nor split into options. */
type Verbatim = { kind: "verbatim"; source: string };

export type Macro = {
  kind: "macro";
  source: string;
  /** In lower case: `roll` for `{{Roll::1d6}}`, `char` for `<BOT>`, `//` for a note. */
  name: string;
  /** What follows the name: `::`, `:`, a space or nothing. */
  separator: string;
  argument: TemplatePiece[];
  /** Everything between the braces. */
  body: TemplatePiece[];
};

const TOKEN = /(\{\{(?!\{)|\}\}|\r?\n|(?<!`)`[^`\n]+`(?!`)|<(?:user|bot|char)>)/i;
const HEAD = /^[ \t]*(\/\/|\w*)( ?::| ?:| |)/;

/** Braces pair from the inside out, and those left over are plain text. */
export function parseTemplate(template: string): TemplatePiece[] {
  const pieces: TemplatePiece[] = [];
  const openers: { piece: number; at: number }[] = [];
  let at = 0;
  for (const [index, token] of template.split(TOKEN).entries()) {
    if (token === "{{") openers.push({ piece: pieces.length, at });
    at += token.length;
    const opener = token === "}}" ? openers.pop() : undefined;
    if (opener) {
      pieces.push(macro(template.slice(opener.at, at), pieces.splice(opener.piece).slice(1)));
    } else if (token !== "") {
      pieces.push(index % 2 === 1 ? pieceFor(token) : token);
    }
  }
  return pieces;
}

function pieceFor(token: string): TemplatePiece {
  if (token.startsWith("`")) return { kind: "verbatim", source: token };
  if (token.startsWith("<")) return macro(token, [/user/i.test(token) ? "user" : "char"]);
  return token;
}

function macro(source: string, body: TemplatePiece[]): Macro {
  const [first, ...rest] = body;
  const text = typeof first === "string" ? first : "";
  const [head = "", name = "", separator = ""] = HEAD.exec(text) ?? [];
  return {
    kind: "macro",
    source,
    name: name.toLowerCase(),
    separator: separator.trim() || separator,
    argument: [text.slice(head.length), ...rest],
    body,
  };
}

/** Only the author's own text can separate options, never an inserted value. */
export function macroOptionsOf({ separator, argument }: Macro): TemplatePiece[][] {
  const byColons =
    separator === "::" || argument.some((piece) => isText(piece) && piece.includes("::"));
  const split = (text: string) =>
    byColons ? text.split("::") : text.split(/(?<!\\),/).map((part) => part.replaceAll("\\,", ","));

  const options: TemplatePiece[][] = [[]];
  for (const piece of argument) {
    for (const [index, part] of (isText(piece) ? split(piece) : [piece]).entries()) {
      if (index > 0) options.push([]);
      if (part !== "") options.at(-1)?.push(part);
    }
  }
  return options;
}

/** Applies the two macros that change the text around them: notes, then `{{trim}}`. */
export function applyNotesAndTrim(pieces: readonly TemplatePiece[]): TemplatePiece[] {
  const kept: TemplatePiece[] = [];
  let trimming = false;
  for (const piece of withoutNotes(pieces)) {
    if (isMacro(piece, "trim")) {
      while (isBreak(kept.at(-1))) kept.pop();
      trimming = true;
    } else if (!trimming || !isBreak(piece)) {
      kept.push(piece);
      trimming = false;
    }
  }
  return kept;
}

function withoutNotes(pieces: readonly TemplatePiece[]): TemplatePiece[] {
  return runsOf(pieces, (previous) => !isBreak(previous)).flatMap((line) => {
    const rest = line.filter((piece) => !isMacro(piece, "//"));
    const alone =
      rest.length < line.length && rest.every((piece) => isText(piece) && !piece.trim());
    return alone ? [] : rest;
  });
}

export const isText = (piece: TemplatePiece) => typeof piece === "string";
const isMacro = (piece: TemplatePiece, name: string) =>
  !isText(piece) && piece.kind === "macro" && piece.name === name;
const isBreak = (piece?: TemplatePiece) => piece === "\n" || piece === "\r\n";
