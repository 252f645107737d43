import { z } from "zod";
import { bold, literal } from "../../bot/markdown.ts";
import { percent } from "../../lib/text.ts";
import { GATE_TOOL_NAME } from "../../pipeline/editor/gate.ts";
import type { ModelStep } from "../../story/exchange.ts";

const Verdict = z.object({ question: z.string(), fired: z.number(), probability: z.number() });

/** A gate's verdict in words. Empty for any other step, or if the Judge gave none. */
export function gateBlock({ tool, answer }: ModelStep): string {
  if (tool !== GATE_TOOL_NAME || !answer) return "";
  const { data } = Verdict.safeParse(JSON.parse(answer));
  if (!data) return "";
  const result = data.fired ? "ran" : "was skipped";
  return `${bold("Run only when")}: ${literal(data.question)}\nThe Judge put yes at ${percent(data.probability)}, so the edit ${result}.`;
}
