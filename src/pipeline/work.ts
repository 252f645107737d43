import { ModelError } from "../models/chat.ts";
import type { Step } from "../story/exchange.ts";
import type { Pass } from "./events.ts";
import type { Script } from "./prompt/script.ts";
import type { Ports, Snapshot } from "./snapshot.ts";

/** What every pass of one exchange works with. */
export interface Work extends Ports {
  snapshot: Snapshot;
  script: Script;
}

type Problem = NonNullable<Step["problem"]>;

export const STOPPED: Problem = { code: "stopped", text: "It was stopped." };

/** Why a model call gave nothing. Any other error is a fault of ours, and is thrown on. */
export function problemOf(error: unknown, signal: AbortSignal): Problem {
  if (signal.aborted) return STOPPED;
  if (error instanceof ModelError) return { code: error.fault, text: error.message };
  throw error;
}

/** Has the Agent call a tool. A failure is recorded as a step and never ends the exchange. */
export async function* askAgent(
  { script, models, clock, signal }: Work,
  call: { name: string; tool: string; task: string },
): Pass<Record<string, unknown> | undefined> {
  const started = clock.now();
  const step = (rest: Partial<Step>) =>
    ({ type: "step", step: { name: call.name, ms: clock.now() - started, ...rest } }) as const;
  try {
    const answer = yield* script.send(call.task, (request) =>
      models.agent.call(request, call.tool, signal),
    );
    const problem = { code: "no_tool_call", text: `The model did not call ${call.tool}.` };
    yield step({ usage: answer.usage, ...(answer.arguments ? {} : { problem }) });
    return answer.arguments;
  } catch (error) {
    yield step({ problem: problemOf(error, signal) });
    return undefined;
  }
}
