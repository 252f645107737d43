import { type ChatRequest, ModelError } from "../models/chat.ts";
import type { Exchange, Problem, Step } from "../story/exchange.ts";
import type { Fragment } from "../story/fragments/fragment.ts";
import type { InScene } from "../story/fragments/in-scene.ts";
import { restLeft } from "../story/fragments/ledger.ts";
import type { Hit } from "../story/lore/scan.ts";
import type { Hearing } from "../story/rulings.ts";
import { counted } from "../story/text.ts";
import { type ExchangeEvent, type Pass, type Sent, skipped } from "./events.ts";
import type { Framing, Script } from "./prompt/script.ts";
import type { Ports, Snapshot } from "./snapshot.ts";

/** How the pipeline is entered. */
export interface Entry
  extends Pick<Exchange, "id" | "origin" | "occasion" | "note" | "hearing" | "direction"> {
  /** The turn of the plan to start at: above 0 when earlier speakers have already replied. */
  turn: number;
  /** The last of those replies was saved, and its after-reply update was not. */
  awaitsUpdate: boolean;
  /** The decisions of its earlier takes, newest first. */
  precedents: readonly Hearing[];
}

/** What every pass of one exchange works with. */
export interface Work extends Ports {
  snapshot: Snapshot;
  entry: Entry;
  script: Script;
  /** The lorebook entries that fired, in the order that they print. */
  lore: readonly Hit[];
}

export const STOPPED: Problem = { code: "stopped", text: "It was stopped." };

/** Why a model call gave nothing. Any other error is a fault of ours, and is thrown on. */
export function problemOf(error: unknown, signal: AbortSignal): Problem {
  if (signal.aborted) return STOPPED;
  if (error instanceof ModelError) return { code: error.fault, text: error.message };
  throw error;
}

/** Those of the fragments that are on and not on cooldown. The resting are reported. */
export async function* awake<F extends Fragment>(
  { snapshot }: Work,
  fragments: readonly InScene<F>[],
): Pass<InScene<F>[]> {
  const ready: InScene<F>[] = [];
  for (const fragment of fragments.filter(({ enabled }) => enabled)) {
    const left = restLeft(snapshot.ledger, fragment);
    if (left === 0) ready.push(fragment);
    else
      yield skipped(
        fragment.label,
        "resting",
        `On cooldown for ${counted(left, "exchange")}, counting this one.`,
      );
  }
  return ready;
}

export const withoutAgent = (fragments: readonly Fragment[]): ExchangeEvent[] =>
  fragments
    .filter(({ enabled }) => enabled)
    .map(({ label }) => skipped(label, "agent_off", "The Agent is off."));

/** A tool's arguments. A map, since a fragment may have an id such as "constructor". */
export type Arguments = ReadonlyMap<string, unknown>;

interface AgentCall extends Pick<Framing, "after"> {
  /** What the Inspector calls the step. */
  name: string;
  tool: string;
  task: string;
  /** The Writer's request and the draft, for a call that follows on from them. */
  extending?: Sent & { draft: string };
}

/** Has the Agent call a tool. A failure is recorded as a step and never ends the exchange. */
export async function* askAgent(
  { script, models, clock, signal }: Work,
  { name, tool, task, after, extending }: AgentCall,
): Pass<Arguments | undefined> {
  if (signal.aborted) return undefined;
  const started = clock.now();
  const step = (rest: Partial<Step>) =>
    ({
      type: "step",
      step: { name, tool, model: models.agent.name, ms: clock.now() - started, ...rest },
      sent: script.sent,
    }) as const;
  try {
    const ask = (request: ChatRequest) => models.agent.call(request, tool, signal);
    const { usage, prose, ...call } = extending
      ? await ask(script.extend(extending, task))
      : yield* script.send(task, ask, { after });
    if (call.arguments) {
      yield step({ usage, answer: JSON.stringify(call.arguments) });
      return new Map(Object.entries(call.arguments));
    }
    const problem = { code: "no_tool_call", text: "The model answered without using its tool." };
    yield step({ usage, answer: prose, problem });
  } catch (error) {
    yield step({ problem: problemOf(error, signal) });
  }
  return undefined;
}
