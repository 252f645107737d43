import { bannedPhrases } from "./detectors/banned-phrase.ts";
import type { Detector, Surroundings } from "./detectors/detector.ts";
import { echoes } from "./detectors/echo.ts";
import { notBut } from "./detectors/not-but.ts";
import { recycledPhrases } from "./detectors/recycled-phrase.ts";
import { repeatedOpeners } from "./detectors/repeated-opener.ts";
import { repeatedShapes } from "./detectors/repeated-shape.ts";
import { sentencesOf } from "./sentences.ts";
import type { Span } from "./span.ts";
import { languageOf, nameTest } from "./vocabulary.ts";

const DETECTORS = {
  banned_phrase: bannedPhrases,
  repeated_opener: repeatedOpeners,
  repeated_shape: repeatedShapes,
  not_but: notBut,
  recycled_phrase: recycledPhrases,
  echo: echoes,
} satisfies Record<string, Detector>;

/** `span` is a whole sentence; `detail` tells the Editor what is wrong with it. */
export type Finding = { kind: keyof typeof DETECTORS; span: Span; detail: string };

/** The draft's faults in reading order. A sentence has at most one of each kind. */
export function audit(draft: string, surroundings: Surroundings): Finding[] {
  const sentences = sentencesOf(draft);
  const language = languageOf(sentences.flatMap(({ words }) => words));
  const reading = { ...surroundings, sentences, language, isName: nameTest(surroundings.names) };
  const kinds = Object.keys(DETECTORS) as Finding["kind"][];
  return kinds
    .flatMap((kind) =>
      DETECTORS[kind](reading).map(({ sentence: { start, end }, detail }) => ({
        kind,
        span: { start, end },
        detail,
      })),
    )
    .sort((one, other) => one.span.start - other.span.start);
}
