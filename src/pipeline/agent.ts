import type { ChatRequest } from "../models/chat.ts";
import type { Step } from "../story/exchange.ts";
import type { Pass, Sent } from "./events.ts";
import type { Framing } from "./prompt/script.ts";
import { problemOf, type Work } from "./work.ts";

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
