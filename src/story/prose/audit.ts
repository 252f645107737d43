import { findBannedPhrases } from "./detectors/banned-phrase.ts";
import { findRecycledPhrases } from "./detectors/copied-words.ts";
import type { AuditContext, Detector } from "./detectors/detector.ts";
import { findEchoes } from "./detectors/echo.ts";
import { findNotBut } from "./detectors/not-but.ts";
import { findRepeatedOpeners } from "./detectors/repeated-opener.ts";
import { findRepeatedShapes } from "./detectors/repeated-shape.ts";
import { sentencesOf } from "./sentences.ts";
import type { TextSpan } from "./span.ts";
import { languageOf, nameMatcher } from "./vocabulary.ts";

const DETECTORS = {
  banned_phrase: findBannedPhrases,
  repeated_opener: findRepeatedOpeners,
  repeated_shape: findRepeatedShapes,
  not_but: findNotBut,
  recycled_phrase: findRecycledPhrases,
  echo: findEchoes,
} satisfies Record<string, Detector>;

/** A word with a capital that does not start a sentence, a speech or a labelled line. */
const CAPITALISED = /(?<=[\p{L},] [*_]{0,3})\p{Lu}\p{Ll}+/gu;

/** `span` is a whole sentence; `detail` tells the Editor what is wrong with it. */
export type AuditFinding = { kind: keyof typeof DETECTORS; span: TextSpan; detail: string };

/** The draft's faults in reading order. A sentence has at most one of each kind. */
export function audit(draft: string, context: AuditContext): AuditFinding[] {
  const sentences = sentencesOf(draft);
  const language = languageOf(sentences.flatMap(({ words }) => words));
  // German gives every noun a capital.
  const texts = language === "de" ? [] : [draft, context.playersText];
  const capitalised = texts.flatMap((text) => text.match(CAPITALISED) ?? []);
  const isName = nameMatcher(context.names);
  const isProperNoun = nameMatcher([...context.names, ...capitalised]);
  const parsed = { ...context, draft, sentences, language, isName, isProperNoun };
  const kinds = Object.keys(DETECTORS) as AuditFinding["kind"][];
  return kinds
    .flatMap((kind) =>
      DETECTORS[kind](parsed).map(({ sentence: { start, end }, detail }) => ({
        kind,
        span: { start, end },
        detail,
      })),
    )
    .sort((one, other) => one.span.start - other.span.start);
}
