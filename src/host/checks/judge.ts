import { checkJudge } from "../../models/judge-check.ts";
import { createJudge, type JudgeConfig } from "../../models/judge-client.ts";
import type { Clock } from "../../story/clock.ts";
import { type Finding, failure, ok } from "./finding.ts";

export async function examineJudge(
  config: JudgeConfig,
  options: { clock: Clock; signal?: AbortSignal },
): Promise<Finding> {
  const check = await checkJudge(createJudge(config, options), options);
  return check.ok ? ok(check.sentence) : failure(check.sentence);
}
