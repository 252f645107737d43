import type { AuditFinding } from "./audit.ts";
import { narrationOf, speechOf } from "./narration.ts";
import { lettersOf } from "./repeats.ts";
import { intersectSpans, type TextSpan, textInSpan } from "./span.ts";
import { countWords } from "./words.ts";

/** The most words of a bare dialogue tag, such as "she asks softly". */
const TAG_WORDS = 3;

/** What the Editor may change for a finding. `spared` is the part of its sentence that must stay. */
export interface FlaggedParts {
  spans: TextSpan[];
  spared?: "speech" | "narration";
}

/** The draft's words that a finding's detail quotes, a clause at a time. */
const quotedIn = ({ detail }: AuditFinding): string[] =>
  (detail.match(/"[^"]+"/g) ?? [])
    .flatMap((quote) => quote.split(/[.!?…“”]/))
    .map(lettersOf)
    .filter(Boolean);

/** Where a sentence has both speech and narration, and a fault lies in one, the other must stay. */
export function flaggedParts(
  draft: string,
  finding: AuditFinding,
  allNarration = narrationOf(draft),
): FlaggedParts {
  const within = (spans: TextSpan[]) => intersectSpans([finding.span], spans);
  const textOf = (spans: TextSpan[]) => spans.map((span) => textInSpan(draft, span)).join(" ");
  const [speech, narration] = [within(speechOf(draft, allNarration)), within(allNarration)];
  const [spoken = "", narrated = ""] = [speech, narration].map((it) => lettersOf(textOf(it)));
  const quoted = quotedIn(finding);
  const [inSpeech, inNarration] = [spoken, narrated].map((letters) =>
    quoted.some((words) => letters.includes(words)),
  );
  // A question thrown back is mended by saying something else, which needs another tag or none.
  const takesItsTag = finding.kind === "echo" && countWords(textOf(narration)) <= TAG_WORDS;
  if (!spoken || !narrated || inSpeech === inNarration || (inSpeech && takesItsTag)) {
    return { spans: [finding.span] };
  }
  if (inSpeech) return { spans: speech, spared: "narration" };
  const seams = speech.flatMap((span) => seamsOf(draft, span));
  return { spans: [...narration, ...within(seams)], spared: "speech" };
}

/** What joins speech to its tag: the spaces, and a comma that becomes a full stop if the tag goes. */
function seamsOf(draft: string, speech: TextSpan): TextSpan[] {
  const { start, end } = speech;
  const [comma = ""] = /,[^\p{L}\p{N}]{1,3}$/u.exec(textInSpan(draft, speech)) ?? [];
  return [
    { start: draft[start - 1] === " " ? start - 1 : start, end: start },
    { start: end - comma.length, end: draft[end] === " " ? end + 1 : end },
  ];
}
