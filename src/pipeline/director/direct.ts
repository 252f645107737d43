import { type Direction, type FragmentNote, UNDIRECTED } from "../../story/exchange.ts";
import { cooldownKeys } from "../../story/fragments/cooldowns.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import type { JudgedDecisions } from "../../story/rulings.ts";
import { askAgent, type ToolArguments } from "../agent.ts";
import { offCooldown, type PassContext } from "../context.ts";
import { type Pass, skipped } from "../events.ts";
import { passOf } from "../fragment-passes.ts";
import { decisionsSection } from "../prompt/sections.ts";
import { isDirected } from "../snapshot.ts";
import { updateBeforeWriter } from "../state/before.ts";
import { type DirectorArgument, directorCalls } from "./arguments.ts";
import { readField, readMoods } from "./notes.ts";
import {
  fallbackSpeakers,
  fixedSpeakers,
  readPlan,
  type SpeakerChoice,
  skippedSpeakers,
  withCues,
  withoutCopiedCues,
} from "./plan.ts";
import { directorSchema, directorSections, directorTask } from "./task.ts";
import { DIRECT_SCENE } from "./tool.ts";

/** The direction when there is no Director: speakers, and nothing else. */
export const defaultDirection = ({ snapshot, start }: PassContext): Direction => ({
  ...(fixedSpeakers(snapshot, start.occasion) ?? fallbackSpeakers(snapshot)),
  ...UNDIRECTED,
});

export async function* runDirector(context: PassContext, judged: JudgedDecisions): Pass<Direction> {
  const { snapshot, start } = context;
  const fixed = fixedSpeakers(snapshot, start.occasion);
  if (fixed?.plan.length === 0) return { ...fixed, ...UNDIRECTED };

  const { fragments } = snapshot;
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
  const kept = yield* offCooldown(context, early);
  const decisions = decisionsSection(judged, "director");
  const calls = directorCalls(context, { fixed, moods, fields, kept, decisions });

  const answer = yield* askDirector(context, calls, fixed, decisions);
  if (context.signal.aborted) return { plan: [], chosenBy: "nobody", ...UNDIRECTED };
  const choice = withoutCopiedCues(yield* readSpeakers(context, answer, fixed), snapshot);
  if (choice.plan.length === 0) return { ...choice, ...UNDIRECTED };

  const mood = yield* readMoods(snapshot, moods, answer.get("moods"));
  const notes: FragmentNote[] = [];
  for (const field of fields) {
    notes.push(...(yield* readField(snapshot, field, answer.get(field.id))));
  }
  const known = directorSections(context, decisions, answer);
  const state = yield* updateBeforeWriter(context, kept, answer, known);
  const acted = cooldownKeys([
    ...moods.filter(({ id }) => mood.moods.some((note) => note.id === id)),
    ...fields.filter(({ id }) => notes.some((note) => note.id === id)),
  ]);
  return { ...choice, ...mood, ...state, fields: notes, acted: [...acted, ...state.acted] };
}

/** Makes the calls in order, and keeps from each answer only what that call asked for. */
async function* askDirector(
  context: PassContext,
  calls: DirectorArgument[][],
  fixed: SpeakerChoice | undefined,
  decisions: string,
): Pass<ToolArguments> {
  const answers = new Map<string, unknown>();
  for (const wanted of calls) {
    const name = wanted[0]?.label ? `Director: ${wanted[0].label}` : "Director";
    const sections = {
      ...directorSections(context, decisions, answers),
      task: directorTask(wanted),
    };
    const schema = directorSchema(wanted);
    const answer = yield* askAgent(context, { name, tool: DIRECT_SCENE, sections, schema });
    for (const { key } of wanted) if (answer?.has(key)) answers.set(key, answer.get(key));
    const silence = !fixed && readPlan(answers.get("speaking_plan"), context)?.length === 0;
    if (silence) break;
  }
  return answers;
}

async function* readSpeakers(
  context: PassContext,
  answer: ToolArguments,
  fixed: SpeakerChoice | undefined,
): Pass<SpeakerChoice> {
  const plan = readPlan(answer.get("speaking_plan"), context);
  if (fixed) return withCues(fixed, plan ?? []);
  yield* skippedSpeakers(answer.get("speaking_plan"), plan ?? [], context.snapshot);
  if (plan) return { plan, chosenBy: "director" };
  yield skipped("Speaking plan", "useless_plan", "The Director named nobody who can speak.");
  return fallbackSpeakers(context.snapshot);
}
