import type { Clock } from "../../lib/clock.ts";
import { checkJudge } from "../../models/judge/check.ts";
import type { Judge } from "../../models/judge/types.ts";
import { type CheckResult, failure, ok } from "./result.ts";

export async function examineJudge(
  judge: Judge,
  options: { clock: Clock; signal?: AbortSignal },
): Promise<CheckResult> {
  const check = await checkJudge(judge, options);
  return check.ok ? ok(check.sentence) : failure(check.sentence);
}
