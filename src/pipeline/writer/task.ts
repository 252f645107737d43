import type { Member } from "../../story/cast.ts";
import { playersSection } from "../prompt/players.ts";
import { atTable, expand, sheetOf, sheetsAreShared } from "../prompt/sheets.ts";
import { inert, instructions, section } from "../prompt/text.ts";
import type { Snapshot } from "../snapshot.ts";

/** A card's post-history instructions take its place, and can quote it as `{{original}}`. */
const LENGTH = "Write one to three short paragraphs, and stop where a player could respond.";

export function writerTask(snapshot: Snapshot, member: Member, cue: string): string {
  const { name, card } = member;
  const company = atTable(snapshot);
  // A lone character's system prompt is in the prefix. In a group each holds for its own turn.
  const ownRules = snapshot.cast.length > 1 && expand(card.systemPrompt, company, member);
  return instructions(
    playersSection(snapshot),
    section(`${name}'s sheet`, !sheetsAreShared(snapshot) && sheetOf(member, company)),
    section(`How to play ${name}`, ownRules),
    section(`${name}'s cue`, inert(cue)),
    expand(card.postHistory, company, member, LENGTH) || LENGTH,
    `Now write ${name}'s reply, as story text only. Write no lines for the players or for other cast members. Call no tool.`,
  );
}
