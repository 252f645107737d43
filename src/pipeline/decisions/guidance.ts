import { inert } from "../../models/inert.ts";
import type { Hearing } from "../../story/rulings.ts";
import { section } from "../prompt/text.ts";

/** The outcomes' guidance for one reader, or nothing. */
export function decisionsSection({ rulings }: Hearing, reader: "director" | "writer"): string {
  const lines = rulings
    .filter(({ inject, guidance }) => guidance && (inject === reader || inject === "both"))
    .map(
      ({ heading, player, guidance }) =>
        `- ${heading}${player ? `, for ${inert(player)}` : ""}: ${guidance}`,
    );
  const lead = "These are settled. The story must follow them, without mentioning them.";
  return section("Major Decisions", lines.length > 0 && [lead, ...lines].join("\n"));
}
