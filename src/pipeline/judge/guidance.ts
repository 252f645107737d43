import { inert } from "../../models/inert.ts";
import type { Hearing } from "../../story/rulings.ts";
import { section } from "../prompt/text.ts";

export const HOW_TO_FOLLOW =
  "These are settled. The story must follow them, without mentioning them.";

/** The outcomes' guidance for one reader, or nothing. */
export function decisionsSection({ rulings }: Hearing, reader: "director" | "writer"): string {
  const lines = rulings
    .filter(({ inject, guidance }) => guidance && (inject === reader || inject === "both"))
    .map(
      ({ heading, player, guidance }) =>
        `- ${heading}${player ? `, for ${inert(player)}` : ""}: ${guidance}`,
    );
  return section("Major Decisions", lines.length > 0 && [HOW_TO_FOLLOW, ...lines].join("\n"));
}
