import type { Judge } from "../../models/judge/types.ts";
import { type ChatModel, ModelError, type OnWait, type Usage } from "../../models/model.ts";
import { estimatePrompt, estimateTokens } from "../../models/tokens.ts";

/** What stands between one piece of work and the host's models. */
export interface UsageMeter {
  waitForSlot(signal: AbortSignal, onWait?: OnWait): Promise<() => void>;
  /** Throws a `ModelError` if nothing more may be spent. */
  check(): Promise<void>;
  /** Never rejects. */
  charge(tokens: number): Promise<void>;
}

const CACHED_SHARE = 0.1;

/** What a call counts as. The estimates stand in for counts that the provider left out. */
export function costOf(usage: Usage, estimate: { prompt: number; completion: number }): number {
  const prompt = usage.prompt || estimate.prompt;
  const cached = Math.min(usage.cached ?? 0, prompt);
  const completion = usage.completion || estimate.completion;
  return Math.ceil(prompt - cached + cached * CACHED_SHARE + completion);
}

/** Whether a provider is likely to bill a call that ended in this error. */
const wasBilled = (error: unknown) =>
  !(error instanceof ModelError) || error.fault === "timeout" || error.fault === "bad_response";

/** One call on its way to being charged. */
class Tab {
  usage: Usage = {};
  answer = "";
  #free = false;

  failed(error: unknown): never {
    this.#free = this.answer === "" && !wasBilled(error);
    throw error;
  }

  /** The answer does not wait for the charge to be saved. Whoever has the next turn does. */
  settle(meter: UsageMeter, prompt: number, leave = () => {}): void {
    const cost = costOf(this.usage, { prompt, completion: estimateTokens(this.answer) });
    if (this.#free) leave();
    else void meter.charge(cost).then(leave);
  }
}

/** The budget is checked after the wait, in which others may have spent it. */
async function enter(
  meter: UsageMeter,
  signal: AbortSignal,
  onWait: OnWait | undefined,
): Promise<() => void> {
  const leave = await meter.waitForSlot(signal, onWait);
  try {
    await meter.check();
    signal.throwIfAborted();
    return leave;
  } catch (error) {
    leave();
    throw error;
  }
}

/** A client's time-outs start with its request, and so after the wait for a turn. */
export function meteredChat(model: ChatModel, meter: UsageMeter): ChatModel {
  return {
    ...model,
    async *write(request, signal) {
      const leave = await enter(meter, signal, request.onWait);
      const tab = new Tab();
      try {
        for await (const event of model.write(request, signal)) {
          if (event.type === "text") tab.answer += event.text;
          if (event.type === "done") tab.usage = event.usage;
          yield event;
        }
      } catch (error) {
        tab.failed(error);
      } finally {
        tab.settle(meter, estimatePrompt(request), leave);
      }
    },
    async call(request, tool, signal) {
      const leave = await enter(meter, signal, request.onWait);
      const tab = new Tab();
      try {
        const answer = await model.call(request, tool, signal);
        tab.usage = answer.usage;
        tab.answer = answer.prose + JSON.stringify(answer.arguments ?? {});
        return answer;
      } catch (error) {
        return tab.failed(error);
      } finally {
        tab.settle(meter, estimatePrompt(request), leave);
      }
    },
  };
}

export function meteredJudge(judge: Judge, meter: UsageMeter): Judge {
  return {
    ...judge,
    get pace() {
      return judge.pace;
    },
    async waitForSlot(signal, onWait) {
      const leaveMeter = await meter.waitForSlot(signal, onWait);
      const leaveServer = await judge.waitForSlot?.(signal, onWait).catch((error: unknown) => {
        leaveMeter();
        throw error;
      });
      return () => {
        leaveServer?.();
        leaveMeter();
      };
    },
    async ask(situation, questions, signal) {
      await meter.check();
      const tab = new Tab();
      try {
        const judgement = await judge.ask(situation, questions, signal);
        tab.usage = judgement.usage;
        return judgement;
      } catch (error) {
        return tab.failed(error);
      } finally {
        tab.settle(meter, estimateTokens(situation + JSON.stringify(questions)));
      }
    },
  };
}
