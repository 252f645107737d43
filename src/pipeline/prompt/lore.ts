import type { Member } from "../../story/cast.ts";
import type { Hit } from "../../story/lore/scan.ts";
import { paragraphs, section } from "./text.ts";

/** What `reader` may know. The Director, who is nobody, gets no character's private lore. */
export function loreSection(hits: readonly Hit[], reader?: Member): string {
  const known = hits.filter(({ onlyFor }) => onlyFor === undefined || onlyFor === reader?.id);
  return section(
    "Lore: true in this story, to be used only where it fits",
    paragraphs(...known.map(({ text }) => text)),
  );
}
