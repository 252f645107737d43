import { Buffer, isUtf8 } from "node:buffer";
import { endianness } from "node:os";
import { Refusal } from "../lib/refusal.ts";

/** Bytes 0x80 to 0x9F. Node 20's own Windows-1252 decoder reads them as control codes. */
const WINDOWS_1252 = "€\0‚ƒ„…†‡ˆ‰Š‹Œ\0Ž\0\0‘’“”•–—˜™š›œ\0žŸ";
const REMEDY = "Save it as UTF-8 and try again.";
const [LF, CR] = [0x0a, 0x0d];

/** How much of a file an encoding is judged by. Judging megabytes would hold up every scene. */
const SAMPLE = 2 ** 18;

/** Reads a text file however it was saved, and refuses one whose encoding would be a guess. */
export function decodeText(bytes: Uint8Array): string {
  const text = decode(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength));
  if (text.includes("\0")) throw notText();
  return withPlainLineEnds(text.replace(/^\uFEFF+/, ""));
}

/** A loop, because `replace` takes seconds over millions of matches. */
export function withPlainLineEnds(text: string): string {
  if (!text.includes("\r")) return text;
  const units = new Uint16Array(text.length);
  let length = 0;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (unit !== CR) units[length++] = unit;
    else if (text.charCodeAt(at + 1) !== LF) units[length++] = LF;
  }
  return textOf(units.subarray(0, length));
}

function textOf(units: Uint16Array): string {
  const bytes = Buffer.from(units.buffer, 0, units.byteLength);
  return (endianness() === "LE" ? bytes : bytes.swap16()).toString("utf16le");
}

/** The number of the line that holds the character at `index`. */
export function lineAt(text: string, index: number): number {
  let line = 1;
  for (let at = 0; at < index; at++) if (text.charCodeAt(at) === LF) line++;
  return line;
}

function decode(bytes: Buffer): string {
  const mark = bytes.toString("hex", 0, 4);
  if (mark === "fffe0000" || mark === "0000feff") {
    throw new Refusal(`That file is saved as UTF-32, which Troupe does not read. ${REMEDY}`);
  }
  if (mark.startsWith("fffe")) return decodeUtf16(bytes, "utf-16le");
  if (mark.startsWith("feff")) return decodeUtf16(bytes, "utf-16be");
  if (bytes.includes(0)) return decodeUtf16(bytes, byteOrder(bytes));
  if (isUtf8(bytes)) return bytes.toString("utf8");
  if (mark.startsWith("efbbbf") || isPartlyUtf8(bytes)) {
    const text = bytes.toString("utf8");
    const line = lineAt(text, text.indexOf("\uFFFD"));
    throw new Refusal(`Line ${line} of that file is damaged, or not in UTF-8. ${REMEDY}`);
  }
  return decodeWindows1252(bytes);
}

function decodeUtf16(bytes: Buffer, order: string): string {
  try {
    return new TextDecoder(order, { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Refusal(`That file looks like UTF-16, but is damaged or cut short. ${REMEDY}`, {
      cause,
    });
  }
}

/** Zero bytes alone mislead: "一" in one order is "N" in the other. Spaces and line ends do not. */
function byteOrder(file: Buffer): string {
  if (file.length % 2 === 1) throw notText();
  const bytes = file.subarray(0, SAMPLE);
  const little = asciiShare(bytes.toString("utf16le"));
  const big = asciiShare(Buffer.from(bytes).swap16().toString("utf16le"));
  if (little === big) throw notText();
  const order = little > big ? "utf-16le" : "utf-16be";
  // UTF-8 with a stray zero byte would come out as rows of Chinese.
  if (Math.max(little, big) < 0.02 || hasStrayZeros(bytes)) throw notText();
  return order;
}

function asciiShare(text: string): number {
  const telling = /^[ -~]+$/.test(text) ? text : text.replace(/[^\t\n\r !",.:?{}]+/g, "");
  return telling.length / text.length;
}

function hasStrayZeros(bytes: Buffer): boolean {
  const rest = bytes.filter((byte) => byte !== 0);
  return rest.length > bytes.length * 0.8 && isUtf8(rest) && /[a-z]{3}/.test(bytes.toString());
}

/** The stretch that starts where a text first leaves ASCII. */
function sampleOf(text: string): string {
  const start = Math.max(0, text.search(/\P{ASCII}/u));
  return text.slice(start, start + SAMPLE);
}

function isPartlyUtf8(bytes: Buffer): boolean {
  const beyondAscii = sampleOf(bytes.toString("utf8")).replace(/\p{ASCII}+/gu, "");
  const valid = beyondAscii.replaceAll("\uFFFD", "");
  // Windows-1252 forms a valid pair by chance now and then, but hardly ever one of these.
  return /[\u00A0-\u00FF\u2010-\u2026]/.test(valid) || valid.length * 2 > beyondAscii.length;
}

function decodeWindows1252(bytes: Buffer): string {
  const units = new Uint16Array(bytes);
  for (let at = 0; at < units.length; at++) {
    const unit = units[at] ?? 0;
    if (unit >= 0x80 && unit <= 0x9f) units[at] = WINDOWS_1252.charCodeAt(unit - 0x80);
  }
  const text = textOf(units);
  if (!looksWestern(text)) {
    throw new Refusal(`That file is not text in UTF-8, UTF-16 or Windows-1252. ${REMEDY}`);
  }
  return text;
}

/** Other code pages come out as runs of accented letters, or as symbols in the middle of words. */
function looksWestern(text: string): boolean {
  if (/[^\P{Cc}\t\n\f\r]|[a-z][¹³±¶¼¾¿][a-z]/u.test(text)) return false;
  const runs = sampleOf(text).match(/[^\p{ASCII}\u00A0“”‘’«»…–—•]{4,}/gu) ?? [];
  return runs.every((run) => new Set(run).size < 3);
}

function notText(): Refusal {
  return new Refusal(`That file holds binary data, or text in an unknown encoding. ${REMEDY}`);
}
