import type { Direction, Occasion } from "../../story/exchange.ts";
import type { Pass } from "../events.ts";
import { askAgent, type Work } from "../work.ts";
import { fallbackCasting, readPlan, settledCasting } from "./plan.ts";
import { directorTask } from "./task.ts";
import { DIRECT_SCENE } from "./tool.ts";

export async function* direct(work: Work, occasion: Occasion): Pass<Direction> {
  const { snapshot } = work;
  const settled = settledCasting(snapshot, occasion);
  if (settled) return settled;
  if (!snapshot.server.agent || !snapshot.server.direction) return fallbackCasting(snapshot);

  const task = directorTask(snapshot);
  const answer = yield* askAgent(work, { name: "Director", tool: DIRECT_SCENE, task });
  const plan = answer && readPlan(answer.speaking_plan, snapshot);
  return plan ? { plan, chosenBy: "director" } : fallbackCasting(snapshot);
}
