import { z } from "zod";
import { quoted, Refusal } from "../../lib/refusal.ts";
import { isObject } from "../../models/http/json.ts";
import { macrosIn, UNFILLED_MACROS } from "../../story/fragments/decision-macros.ts";
import type { Decision, Outcome } from "../../story/fragments/fragment.ts";
import { QUESTIONS } from "../../story/fragments/rules.ts";
import { keysAsWritten, orderedObject, parseJsonKeepingOrder } from "../json.ts";
import { type Item, repeatedKeys } from "./item.ts";

/** The key in a file that holds each of a decision's fields. */
export const DECISION_KEYS = {
  question: "decision_type",
  inject: "decision_inject",
  situation: "decision_state_template",
  instructions: "decision_instructions",
  outcomes: "decision_criteria",
  name: "decision_criteria",
  meaning: "decision_criteria",
  guidance: "decision_outputs",
  resolution: "decision_resolution",
  threshold: "decision_threshold",
  minConfidence: "decision_confidence_floor",
} as const;

const { outcomes: CRITERIA, guidance: OUTPUTS } = DECISION_KEYS;
const PLACEMENT = "decision_placement";

export function readDecision(item: Item) {
  const placement = item.oneOf(PLACEMENT, ["before_director", "after_director"]);
  if (placement) item.readAs(PLACEMENT, placement, "before_director");

  const situation = item.text(DECISION_KEYS.situation);
  const macros = new Set(macrosIn(situation).map(({ macro }) => macro.name));
  for (const name of UNFILLED_MACROS.filter((unfilled) => macros.has(unfilled))) {
    item.remarks.push(`Troupe has no value for \`{{${name}}}\` in a Situation`);
  }

  const question = item.oneOf(DECISION_KEYS.question, ["noul", "choice", "score"]) ?? "noul";
  const { resolutions } = QUESTIONS[question];
  const resolution = item.oneOf(DECISION_KEYS.resolution, resolutions);
  if (!resolution && question !== "noul") {
    item.fault(DECISION_KEYS.resolution, `must be given for a ${question}`);
  }
  return {
    question,
    inject: item.oneOf(DECISION_KEYS.inject, ["director", "writer", "both"]) ?? "both",
    situation,
    instructions: item.text(DECISION_KEYS.instructions),
    outcomes: readOutcomes(item, question),
    resolution: resolution ?? resolutions[0],
    threshold: item.parsed(DECISION_KEYS.threshold, z.number(), "a number") ?? null,
    minConfidence: item.parsed(DECISION_KEYS.minConfidence, z.number(), "a number") ?? null,
  };
}

function readOutcomes(item: Item, question: Decision["question"]): Outcome[] {
  const criteria = readTexts(item, CRITERIA, question === "score" ? "list" : "object");
  const outputs = readTexts(item, OUTPUTS, "object");
  if (!criteria) return [];

  const names = new Set(criteria.map(([name]) => name));
  const guidance = new Map(outputs);
  const missing = outputs && [...names].find((name) => !guidance.has(name));
  const stray = outputs?.find(([name]) => !names.has(name));
  if (missing !== undefined) item.fault(OUTPUTS, `has nothing for the outcome ${quoted(missing)}`);
  if (stray) item.fault(OUTPUTS, `has ${quoted(stray[0])}, which is not an outcome`);

  const falseFirst = question === "noul" && criteria[0]?.[0] === "false";
  return (falseFirst ? criteria.toReversed() : criteria).map(([name, meaning]) => ({
    name,
    meaning,
    guidance: guidance.get(name) ?? "",
  }));
}

/** Named texts in their authored order. A list's are named "0", "1"… */
function readTexts(item: Item, key: string, shape: "list" | "object") {
  const value = unwrapped(item.take(key));
  let entries: [string, unknown][] | undefined;
  if (shape === "list" && Array.isArray(value)) entries = Object.entries(value);
  if (shape === "object" && isObject(value)) {
    entries = keysAsWritten(value).map((name) => [name, value[name]]);
    item.remarks.push(...repeatedKeys(value).map((remark) => `in \`${key}\`, ${remark}`));
  }
  const texts = z.array(z.tuple([z.string(), z.string()])).safeParse(entries).data;
  const wanted = shape === "list" ? "a list of texts" : "an object with a text for each outcome";
  if (!texts) item.fault(key, `must be ${wanted}`);
  return texts;
}

/** Criteria and outputs may arrive as JSON within a string. */
function unwrapped(value: unknown): unknown {
  if (typeof value !== "string") return value;
  try {
    return parseJsonKeepingOrder(value);
  } catch (error) {
    if (error instanceof Refusal) return value;
    throw error;
  }
}

/** An item as it came, but with options that storing would reorder held as JSON within a string. */
export function storable(source: unknown): unknown {
  const criteria = isObject(source) && source[CRITERIA];
  if (!isObject(source) || !isObject(criteria)) return source;
  const names = keysAsWritten(criteria);
  if (names.join() === Object.keys(criteria).join()) return source;
  const pairs = names.map((name) => `${JSON.stringify(name)}:${JSON.stringify(criteria[name])}`);
  return { ...source, [CRITERIA]: `{${pairs.join(",")}}` };
}

export function writeDecision(decision: Decision): Record<string, unknown> {
  const { question, outcomes } = decision;
  return {
    [DECISION_KEYS.question]: question,
    [PLACEMENT]: "before_director",
    [DECISION_KEYS.inject]: decision.inject,
    [DECISION_KEYS.situation]: decision.situation,
    [DECISION_KEYS.instructions]: decision.instructions,
    [CRITERIA]:
      question === "score"
        ? outcomes.map(({ meaning }) => meaning)
        : orderedObject(outcomes.map(({ name, meaning }) => [name, meaning])),
    [OUTPUTS]: orderedObject(outcomes.map(({ name, guidance }) => [name, guidance])),
    [DECISION_KEYS.resolution]: decision.resolution,
    [DECISION_KEYS.threshold]: decision.threshold,
    [DECISION_KEYS.minConfidence]: decision.minConfidence,
  };
}
