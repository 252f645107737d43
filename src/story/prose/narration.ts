import { type TextSpan, trimSpan } from "./span.ts";
import { isLineBreak, isOpener } from "./token.ts";
import { tokenizeProse } from "./tokenize.ts";

/** What lies outside speech: outside quotes, and not on a line that a dialogue dash opens. */
export function narrationOf(text: string, tokens = tokenizeProse(text)): TextSpan[] {
  const spans: TextSpan[] = [];
  let start = 0;
  let dashed = false;
  for (const token of tokens) {
    const speech = isOpener(token) && token.pair?.role === "speech" ? token.pair : undefined;
    const dash = token.kind === "lead" && /[—–―]/.test(token.text);
    if ((speech || dash) && token.start > start) spans.push({ start, end: token.start });
    dashed = dash || (dashed && !isLineBreak(token));
    start = Math.max(start, speech?.close.end ?? 0, dashed ? token.end : 0);
  }
  spans.push({ start, end: text.length });
  return spans.flatMap((span) => trimSpan(text, span));
}

/** What lies between the stretches of narration, quotation marks included. */
export function speechOf(text: string, narration = narrationOf(text)): TextSpan[] {
  const starts = [0, ...narration.map(({ end }) => end)];
  return starts.flatMap((start, at) =>
    trimSpan(text, { start, end: narration[at]?.start ?? text.length }),
  );
}
