import { type Direction, type FragmentNote, UNDIRECTED } from "../../story/exchange.ts";
import { cooldownKeys } from "../../story/fragments/cooldowns.ts";
import { ofType } from "../../story/fragments/in-scene.ts";
import type { Hearing } from "../../story/rulings.ts";
import { type Arguments, askAgent } from "../agent.ts";
import { type Pass, skipped } from "../events.ts";
import { decisionsSection } from "../judge/guidance.ts";
import { isDirected } from "../snapshot.ts";
import { updateBeforeWriter } from "../state/before.ts";
import { awake, type Work } from "../work.ts";
import { type Ask, callsFor } from "./asks.ts";
import { readField, readMoods } from "./notes.ts";
import {
  type Casting,
  fallbackCasting,
  passedOver,
  readPlan,
  settledCasting,
  withCues,
  withoutCopiedCues,
} from "./plan.ts";
import { directorBrief, directorSchema, directorTask } from "./task.ts";
import { DIRECT_SCENE } from "./tool.ts";

/** The speakers that there are without a Director. */
export const undirected = ({ snapshot, entry }: Work): Direction => ({
  ...(settledCasting(snapshot, entry.occasion) ?? fallbackCasting(snapshot)),
  ...UNDIRECTED,
});

export async function* direct(work: Work, hearing: Hearing): Pass<Direction> {
  const { snapshot, entry } = work;
  const settled = settledCasting(snapshot, entry.occasion);
  if (settled?.plan.length === 0) return { ...settled, ...UNDIRECTED };

  const { fragments } = snapshot;
  const early = ofType(fragments, "state").filter(({ update }) => update === "before_writer");
  if (!isDirected(snapshot)) {
    for (const { label, enabled } of [...ofType(fragments, "mood", "string", "array"), ...early]) {
      if (enabled) yield skipped(label, "director_off", "The Agent or Direction is off.");
    }
    return undirected(work);
  }

  const moods = yield* awake(work, ofType(fragments, "mood"));
  const fields = yield* awake(work, ofType(fragments, "string", "array"));
  const kept = yield* awake(work, early);
  const decisions = decisionsSection(hearing, "director");
  const calls = callsFor(work, { settled, moods, fields, kept, decisions });

  const answer = yield* askDirector(work, calls, settled, decisions);
  if (work.signal.aborted) return { plan: [], chosenBy: "nobody", ...UNDIRECTED };
  const casting = withoutCopiedCues(yield* castFrom(work, answer, settled), snapshot);
  if (casting.plan.length === 0) return { ...casting, ...UNDIRECTED };

  const mood = yield* readMoods(snapshot, moods, answer.get("moods"));
  const notes: FragmentNote[] = [];
  for (const field of fields) {
    notes.push(...(yield* readField(snapshot, field, answer.get(field.id))));
  }
  const brief = directorBrief(work, decisions, answer);
  const state = yield* updateBeforeWriter(work, kept, answer, brief);
  const acted = cooldownKeys([
    ...moods.filter(({ id }) => mood.moods.some((note) => note.id === id)),
    ...fields.filter(({ id }) => notes.some((note) => note.id === id)),
  ]);
  return { ...casting, ...mood, ...state, fields: notes, acted: [...acted, ...state.acted] };
}

/** Makes the calls in turn, and keeps from each only what it was asked for. */
async function* askDirector(
  work: Work,
  calls: Ask[][],
  settled: Casting | undefined,
  decisions: string,
): Pass<Arguments> {
  const answers = new Map<string, unknown>();
  for (const asks of calls) {
    const name = asks[0]?.label ? `Director: ${asks[0].label}` : "Director";
    const task = directorTask(directorBrief(work, decisions, answers), asks);
    const schema = directorSchema(asks);
    const answer = yield* askAgent(work, { name, tool: DIRECT_SCENE, task, schema });
    for (const { key } of asks) if (answer?.has(key)) answers.set(key, answer.get(key));
    const silence = !settled && readPlan(answers.get("speaking_plan"), work)?.length === 0;
    if (silence) break;
  }
  return answers;
}

async function* castFrom(
  work: Work,
  answer: Arguments,
  settled: Casting | undefined,
): Pass<Casting> {
  const plan = readPlan(answer.get("speaking_plan"), work);
  if (settled) return withCues(settled, plan ?? []);
  yield* passedOver(answer.get("speaking_plan"), plan ?? [], work.snapshot);
  if (plan) return { plan, chosenBy: "director" };
  yield skipped("Speaking plan", "useless_plan", "The Director named nobody who can speak.");
  return fallbackCasting(work.snapshot);
}
