import { type Decision, type Fragment, fragmentSchema, type Outcome } from "./fragment.ts";
import { QUESTIONS } from "./rules.ts";

const EVEN_ODDS = 0.5;

/** A decision is valid only with all of these. Without guidance, it changes no story yet. */
const FIRST_DECISION = {
  situation: "{{recent_history}}\n\n{{last_message}}",
  instructions: "Does what {{user}} attempts succeed?",
  outcomes: [
    { name: "true", meaning: "It succeeds.", guidance: "" },
    { name: "false", meaning: "It fails.", guidance: "" },
  ],
  resolution: "threshold",
  threshold: EVEN_ODDS,
} satisfies Partial<Decision>;

export const newFragment = (type: Fragment["type"], id: string, label: string): Fragment =>
  fragmentSchema.parse({ ...FIRST_DECISION, type, id, label });

/** Keeps the fields that both types have, except Inject, whose choices differ. */
export function withType(fragment: Fragment, type: Fragment["type"]): Fragment {
  if (type === fragment.type) return fragment;
  return fragmentSchema.parse({ ...FIRST_DECISION, ...fragment, inject: undefined, type });
}

export const withResolution = (
  decision: Decision,
  resolution: Decision["resolution"],
): Decision => ({
  ...decision,
  resolution,
  threshold: resolution === "threshold" ? (decision.threshold ?? EVEN_ODDS) : null,
});

/** A score's levels are named by their place. */
export const withOutcomes = (decision: Decision, outcomes: readonly Outcome[]): Decision => ({
  ...decision,
  outcomes: outcomes.map((outcome, at) =>
    decision.question === "score" ? { ...outcome, name: String(at) } : outcome,
  ),
});

/** Keeps the outcomes that the new question has room for, and draws by odds if the old one did. */
export function withQuestion(decision: Decision, question: Decision["question"]): Decision {
  if (question === decision.question) return decision;
  const { resolutions, mostOutcomes } = QUESTIONS[question];
  const drawn = ["roll", "weighted", "gated"].includes(decision.resolution);
  const byOdds = question === "noul" ? "roll" : "weighted";
  const minConfidence = question === "noul" ? null : decision.minConfidence;
  return withOutcomes(
    withResolution({ ...decision, question, minConfidence }, drawn ? byOdds : resolutions[0]),
    outcomesAs(decision, question).slice(0, mostOutcomes),
  );
}

/** Yes is the top of a scale and No its bottom. */
function outcomesAs({ question: from, outcomes }: Decision, to: Decision["question"]): Outcome[] {
  const named = (list: Outcome[], name: (at: number) => string) =>
    list.map((outcome, at) => ({ ...outcome, name: name(at) }));
  if (to === "score") return from === "noul" ? outcomes.toReversed() : outcomes;
  if (to === "choice") {
    return named(outcomes, (at) => (from === "score" ? `level_${at}` : at === 0 ? "yes" : "no"));
  }
  const [first, second] = outcomes.map(({ name }) => name.toLowerCase());
  const noFirst = first === "no" || first === "false" || second === "yes" || second === "true";
  const pair =
    from === "score" ? [...outcomes.slice(0, 1), ...outcomes.slice(-1)] : outcomes.slice(0, 2);
  return named(from === "score" || noFirst ? pair.toReversed() : pair, (at) => String(at === 0));
}

/** The texts that a change of type or question would drop, other than those Troupe filled in. */
export function textLost(before: Fragment, after: Fragment): string[] {
  const spared = new Set(["", ...textsOf(after), ...textsOf(newFragment("decision", "", ""))]);
  return textsOf(before).filter((text) => !spared.has(text));
}

function textsOf(fragment: Fragment): string[] {
  if (fragment.type === "post_processing") return [fragment.gate];
  if (fragment.type !== "decision") return [];
  const ownName = (name: string) =>
    fragment.question === "choice" && !/^(yes|no|level_\d)$/.test(name) ? name : "";
  return [
    fragment.situation,
    fragment.instructions,
    ...fragment.outcomes.flatMap((one) => [ownName(one.name), one.meaning, one.guidance]),
  ];
}
