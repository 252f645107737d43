import { defuse } from "../../models/defuse.ts";
import { type Direction, UNDIRECTED } from "../../story/exchange.ts";
import { cooldownKeys } from "../../story/fragments/cooldowns.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import type { JudgedDecisions } from "../../story/rulings.ts";
import { askAgent, type ToolArguments } from "../agent.ts";
import { offCooldown, type PassContext } from "../context.ts";
import { type Pass, skipped } from "../events.ts";
import { passOf } from "../fragment-passes.ts";
import { DIRECT_SCENE } from "../prompt/agent-tasks.ts";
import { longestText } from "../prompt/answer-size.ts";
import type { Sections } from "../prompt/build.ts";
import { planTokens } from "../prompt/layout.ts";
import type { Parameter } from "../prompt/schema.ts";
import { decisionsSection, limitsSection } from "../prompt/sections.ts";
import { paragraphs, section } from "../prompt/text.ts";
import { turnSection } from "../prompt/turns.ts";
import { sharedNotes } from "../shared-notes.ts";
import { isDirected, type Snapshot } from "../snapshot.ts";
import { hasSlots, valueParameter } from "../state/request.ts";
import { updateBeforeWriter } from "../state/update.ts";
import { CUE_LENGTH, planParameter } from "../tools.ts";
import { fieldParameter, moodsParameter, readFields, readMoods } from "./notes.ts";
import {
  directorChooses,
  fallbackSpeakers,
  fixedSpeakers,
  readPlan,
  readSpeakers,
  type SpeakerChoice,
  speakersParameter,
} from "./plan.ts";

/** The tool's schema requires a plan, so a call about something else asks for an empty one. */
const EMPTY_PLAN = { ...planParameter([], 0), text: "[]" };

/** The direction when there is no Director: speakers, and nothing else. */
export const defaultDirection = ({ snapshot, start }: PassContext): Direction => ({
  ...(fixedSpeakers(snapshot, start.occasion) ?? fallbackSpeakers(snapshot, start.occasion)),
  ...UNDIRECTED,
});

/** Whether the next round will most likely begin with a call of the Director. */
export const willDirect = (snapshot: Snapshot): boolean =>
  isDirected(snapshot) &&
  (directorChooses(snapshot) ||
    snapshot.fragments.some(
      (it) => it.enabled && ["director", "stateBefore"].includes(passOf(it)),
    ));

export async function* runDirector(context: PassContext, judged: JudgedDecisions): Pass<Direction> {
  const { snapshot, start } = context;
  const fixed = fixedSpeakers(snapshot, start.occasion);
  if (fixed?.plan.length === 0) return defaultDirection(context);

  const { fragments, server } = snapshot;
  const early = ofType(fragments, "state").filter(({ update }) => update === "before_writer");
  if (!isDirected(snapshot)) {
    const own = fragments.filter((it) => passOf(it) === "director");
    for (const { label, enabled } of [...own, ...early]) {
      if (enabled) yield skipped(label, "director_off", "The Agent or Direction is off.");
    }
    return defaultDirection(context);
  }

  const moods = yield* offCooldown(context, ofType(fragments, "mood"));
  const fields = yield* offCooldown(context, ofType(fragments, "string", "array"));
  const kept = (yield* offCooldown(context, early)).filter((it) => hasSlots(snapshot, it));
  const relays = judged.rulings.some(({ inject, guidance }) => guidance && inject === "director");
  const general: Parameter[] = [speakersParameter(context, fixed, relays)];
  if (moods.length > 0) general.push(moodsParameter(snapshot, moods));
  const own = [
    ...fields.map((field) => fieldParameter(snapshot, field)),
    ...kept
      .filter(({ mode }) => mode !== "entries")
      .map((value) => valueParameter(snapshot, value)),
  ];
  const calls = server.individual ? [general, ...own.map((it) => [it])] : [[...general, ...own]];
  const known = directorSections(context, judged);
  // A call that could only confirm a fixed speaker is skipped, unless a new take needs a new cue.
  const needsCue = start.occasion.kind === "retake" && directorChooses(snapshot);
  if (fixed && calls[0]?.length === 1 && !known.decisions && !needsCue) calls.shift();

  const answer = yield* askDirector(context, calls, fixed, known);
  if (context.signal.aborted) return { plan: [], chosenBy: "nobody", ...UNDIRECTED };
  const choice = yield* readSpeakers(context, answer.get("speaking_plan"), fixed);
  if (choice.plan.length === 0) return { ...choice, ...UNDIRECTED };

  const mood = yield* readMoods(snapshot, moods, answer.get("moods"));
  const notes = yield* readFields(snapshot, fields, answer);
  const state = yield* updateBeforeWriter(context, kept, answer, withDecided(known, answer));
  const acted = cooldownKeys([
    ...moods.filter(({ id }) => mood.moods.some((note) => note.id === id)),
    ...fields.filter(({ id }) => notes.some((note) => note.id === id)),
  ]);
  return { ...choice, ...mood, ...state, fields: notes, acted: [...acted, ...state.acted] };
}

/** The cap on a call for nothing but a plan with short cues. */
function capOnPlan([plan, ...others]: readonly Parameter[]): number | undefined {
  if (plan?.key !== EMPTY_PLAN.key || plan.schema.type !== "array" || others.length > 0) return;
  return longestText(plan.schema) > CUE_LENGTH ? undefined : planTokens(plan.schema.maxItems);
}

/** Makes the calls in order, and keeps from each answer only what that call asked for. */
async function* askDirector(
  context: PassContext,
  calls: Parameter[][],
  fixed: SpeakerChoice | undefined,
  known: Sections,
): Pass<ToolArguments> {
  const answers = new Map<string, unknown>();
  for (const wanted of calls) {
    const answer = yield* askAgent(context, {
      name: wanted[0]?.label ? `Director: ${wanted[0].label}` : "Director",
      tool: DIRECT_SCENE,
      sections: withDecided(known, answers),
      maxTokens: capOnPlan(wanted),
      parameters: wanted[0]?.key === EMPTY_PLAN.key ? wanted : [EMPTY_PLAN, ...wanted],
    });
    for (const { key } of wanted) if (answer?.has(key)) answers.set(key, answer.get(key));
    const silence = !fixed && readPlan(answers.get("speaking_plan"), context)?.length === 0;
    if (silence) break;
  }
  return answers;
}

/** What the Director knows beyond the story. */
function directorSections(context: PassContext, judged: JudgedDecisions) {
  const { snapshot, start } = context;
  const { occasion, note } = start;
  const steer = occasion.kind === "retake" ? occasion.instruction : "";
  return {
    ...sharedNotes(context, snapshot.state),
    initiative: turnSection(snapshot),
    decisions: decisionsSection(judged, "director"),
    limits: limitsSection(snapshot),
    ownerNote: section("The game master's note, to be followed", defuse(paragraphs(note, steer))),
  };
}

function withDecided(known: Sections, answers: ToolArguments): Sections {
  const decided = [...answers].map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  return { ...known, alreadyDecided: section("Already decided", defuse(decided.join("\n"))) };
}
