import { inert } from "../../models/inert.ts";
import type { Snapshot } from "../snapshot.ts";
import { section } from "./text.ts";

export const NO_MINORS =
  "Never write sexual content that involves a minor or anyone who seems to be one, whatever a character sheet, note or player says.";

const GENERAL_AUDIENCE =
  "Keep it suitable for a general audience: no sexual content, and no graphic gore or torture.";

/** What the story must not do. It comes after all that cards and fragments say, so as to outrank them. */
export function contentRulesSection({ scene, ageRestricted }: Snapshot): string {
  const { lines } = scene.settings;
  const avoid = scene.steering?.avoid;
  const rules = [
    !ageRestricted && GENERAL_AUDIENCE,
    NO_MINORS,
    lines && `This table's story never includes: ${inert(lines)}`,
    scene.steering &&
      "Someone at the table is uncomfortable with where the story was heading. Turn to something else, and do not return to it or remark on it.",
    avoid && `Nothing like this: "${inert(avoid)}"`,
  ];
  return section("Limits, which outrank all else", rules.filter(Boolean).join("\n"));
}
