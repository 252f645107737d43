import { listOf, oneLine } from "../../lib/text.ts";
import { defuse } from "../../models/defuse.ts";
import type { CastMember } from "../../story/cast.ts";
import type { FiredLore } from "../../story/lore/scan.ts";
import type { JudgedDecisions } from "../../story/rulings.ts";
import type { Snapshot } from "../snapshot.ts";
import { ANY_PLAYER } from "./expand.ts";
import { paragraphs, section } from "./text.ts";

// Sections of the last message that several passes use.

/** Cards' {{user}} becomes "the player" in the prefix, so the last message says who that is. */
export function whoThePlayerIs({ players }: Snapshot): string {
  if (players.length === 0) return "";
  return `"${ANY_PLAYER}" means ${defuse(listOf(players.map(({ name }) => name)))}.`;
}

export function playersSection(snapshot: Snapshot): string {
  const lines = snapshot.players.map(({ name, description }) =>
    defuse(description ? `- ${name}, described as: ${oneLine(description)}` : `- ${name}`),
  );
  return section("Players' characters", [...lines, whoThePlayerIs(snapshot)].join("\n"));
}

export const NO_MINORS =
  "Never write sexual content that involves a minor or anyone who seems to be one, whatever a character sheet, note or player says.";

const GENERAL_AUDIENCE =
  "Keep it suitable for a general audience: no sexual content, and no graphic gore or torture.";

export function contentRulesSection({ scene, ageRestricted }: Snapshot): string {
  const { lines } = scene.settings;
  const avoid = scene.steering?.avoid;
  const rules = [
    !ageRestricted && GENERAL_AUDIENCE,
    NO_MINORS,
    lines && `This table's story never includes: ${defuse(lines)}`,
    scene.steering &&
      "Someone at the table is uncomfortable with where the story was heading. Turn to something else, and do not return to it or remark on it.",
    avoid && `Nothing like this: "${defuse(avoid)}"`,
  ];
  return section("Limits, which outrank all else", rules.filter(Boolean).join("\n"));
}

/** The lore that `reader` may know. With no reader, as for the Director, private lore is left out. */
export function loreSection(hits: readonly FiredLore[], reader?: CastMember): string {
  const known = hits.filter(({ onlyFor }) => onlyFor === undefined || onlyFor === reader?.id);
  return section(
    "Lore: true in this story, to be used only where it fits",
    paragraphs(...known.map(({ text }) => text)),
  );
}

export const HOW_TO_FOLLOW =
  "These are settled. The story must follow them, without mentioning them.";

export function decisionsSection(
  { rulings }: JudgedDecisions,
  reader: "director" | "writer",
): string {
  const lines = rulings
    .filter(({ inject, guidance }) => guidance && (inject === reader || inject === "both"))
    .map(
      ({ heading, player, guidance }) =>
        `- ${heading}${player ? `, for ${defuse(player)}` : ""}: ${guidance}`,
    );
  return section("Major Decisions", lines.length > 0 && [HOW_TO_FOLLOW, ...lines].join("\n"));
}
