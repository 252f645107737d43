import { literal } from "../../bot/markdown.ts";
import { checkJudge } from "../../models/judge-check.ts";
import { HOW_TO_GET_A_JUDGE } from "../fragment/advice.ts";
import type { Call } from "../kit/call.ts";

/** The check's remedies name the host's variables. For a server's own Judge, these stand in. */
const FIELDS: Record<string, string> = {
  JUDGE_URL: "its URL",
  JUDGE_NAME: "its model's name",
  JUDGE_API_KEY: "its key",
  JUDGE_KIND: "its kind",
  JUDGE_PROXY: "its proxy",
};

/** Checks whichever Judge the server uses. */
export async function testJudge({ house, server, actor, answer }: Call): Promise<void> {
  const { clock, closing: signal } = house;
  const { judge } = await house.modelsFor(server.id, [actor.id]);
  if (!judge) return answer.tell(`There is no Judge to test. ${HOW_TO_GET_A_JUDGE}`);
  await house.limits.admitRequest(server.id, actor.id, "judge");
  const leave = await judge.takeTurn?.(signal);
  const { sentence } = await checkJudge(judge, { clock, signal }).finally(leave);
  const own = server.endpoints?.judge;
  await answer.tell(
    literal(own ? sentence.replace(/JUDGE_\w+/g, (name) => FIELDS[name] ?? name) : sentence),
  );
}
