import { counted, formatNumber } from "../../lib/text.ts";
import { whyNotWarmed } from "../../models/chat/warm.ts";
import { isLocal, LOCAL_SERVERS, type ServerFacts } from "../../models/providers.ts";
import { type CheckResult, ok, warning } from "./result.ts";

/** A smaller context leaves room for only a round or two beside the cast and state. */
const COMFORTABLE_CONTEXT = 8192;

const HOW_TO_RAISE: Record<keyof typeof LOCAL_SERVERS, string> = {
  "llama.cpp": "start llama-server with a larger -c",
  ollama: "start Ollama with a larger OLLAMA_CONTEXT_LENGTH",
  koboldcpp: "start KoboldCpp with a larger --contextsize",
  "lm-studio": "load the model in LM Studio with a larger Context Length",
};

/** Reports what a model's server says of itself. `allowed` is MODEL_CONTEXT. */
export function describeServer(title: string, facts: ServerFacts, allowed: number): CheckResult[] {
  const { provider, slots } = facts;
  const server = `The ${title}'s server${isLocal(provider) ? `, ${LOCAL_SERVERS[provider]},` : ""}`;
  const atOnce = slots
    ? `answers ${counted(slots, "request")} at once, and further scenes wait their turn`
    : "does not say how many requests it answers at once";
  return [contextOf(server, facts, allowed), ok(`It ${atOnce}.`)];
}

/** Says whether Troupe warms the cache of the endpoint at `url`. `warms` is MODEL_WARM. */
export function describeWarming(url: string, facts: ServerFacts, warms: boolean): CheckResult {
  const why = warms ? whyNotWarmed(url, facts) : "MODEL_WARM is off";
  return ok(
    why
      ? `Warming is off for it, because ${why}.`
      : "Warming is on: it reads each scene's next prompt while people read and type.",
  );
}

function contextOf(server: string, { provider, context }: ServerFacts, allowed: number) {
  const setting = `MODEL_CONTEXT, ${formatNumber(allowed)}`;
  if (!context) {
    return ok(`${server} does not give its context size, so Troupe goes by ${setting}.`);
  }
  const holds = `${server} holds ${formatNumber(context)} tokens`;
  if (context > allowed) {
    return ok(`${holds}. Troupe keeps to ${setting}: raise that for a longer memory.`);
  }
  if (context >= COMFORTABLE_CONTEXT) return ok(`${holds}, and Troupe keeps to that.`);
  const remedy = isLocal(provider) ? HOW_TO_RAISE[provider] : "choose a model with more";
  return warning(
    `${holds}. Troupe keeps to that, so the cast will recall only a few rounds word for word: ${remedy}, such as 16384, and set MODEL_CONTEXT to match.`,
  );
}
