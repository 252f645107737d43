import { inert } from "../../models/inert.ts";
import type { ToolArguments } from "../agent.ts";
import type { PassContext } from "../context.ts";
import type { Sections } from "../prompt/build.ts";
import { type ObjectSchema, objectSchema } from "../prompt/schema.ts";
import { contentRulesSection, loreSection, playersSection } from "../prompt/sections.ts";
import { paragraphs, section } from "../prompt/text.ts";
import { stateSection } from "../state/section.ts";
import type { DirectorArgument } from "./arguments.ts";
import { DIRECT_SCENE, planShape } from "./tool.ts";

/** What the Director knows beyond the story. `earlier` is what it has answered in other calls. */
export function directorSections(
  { snapshot, start, lore }: PassContext,
  decisions: string,
  earlier: ToolArguments,
): Sections {
  const { occasion, note } = start;
  const decided = [...earlier].map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const steer = occasion.kind === "retake" ? occasion.instruction : "";
  return {
    decisions,
    players: playersSection(snapshot),
    lore: loreSection(lore),
    state: stateSection(snapshot, snapshot.state, "director"),
    ownerNote: section("The game master's note, to be followed", inert(paragraphs(note, steer))),
    contentRules: contentRulesSection(snapshot),
    alreadyDecided: section("Already decided", inert(decided.join("\n"))),
  };
}

const asksForPlan = (wanted: readonly DirectorArgument[]) =>
  wanted.some(({ key }) => key === "speaking_plan");

/** The tool's schema requires a plan, so a call about something else asks for an empty one. */
const EMPTY_PLAN = { key: "speaking_plan", schema: planShape([], 0), required: true };

export const directorSchema = (wanted: readonly DirectorArgument[]): ObjectSchema =>
  objectSchema(asksForPlan(wanted) ? wanted : [EMPTY_PLAN, ...wanted]);

export function directorTask(wanted: readonly DirectorArgument[]): string {
  return paragraphs(
    `You are the Director. Write no story, and decide nothing for any player's character. Call ${DIRECT_SCENE} with these arguments and no others:`,
    !asksForPlan(wanted) && "speaking_plan: []",
    ...wanted.map(({ key, text }) => `${key}: ${text}`),
  );
}
