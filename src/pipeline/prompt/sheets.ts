import type { CastMember } from "../../story/cast.ts";
import type { Snapshot } from "../snapshot.ts";
import { expandAuthored, type MacroContext } from "./expand.ts";
import { paragraphs } from "./text.ts";

export const sheetsAreShared = ({ scene, cast }: Snapshot): boolean =>
  scene.settings.context === "shared" || cast.length === 1;

export const SHEET_LABELS = {
  personality: "Personality: ",
  scenario: "Scenario: ",
  examples: "Samples of their voice, which are not part of this story:\n",
};

/** All that the Writer needs to play a character. */
export function sheetOf(member: CastMember, macros: MacroContext): string {
  const { card } = member;
  const part = (heading: string, text: string) => {
    const body = expandAuthored(text, macros, member);
    return body && heading + body;
  };
  return paragraphs(
    part("", member.sheet),
    part(SHEET_LABELS.personality, card.personality),
    part(SHEET_LABELS.scenario, card.scenario),
    part(
      SHEET_LABELS.examples,
      card.examples.replace(/^\s*<START>[ \t]*\n?/i, "").replace(/<START>/gi, "---"),
    ),
  );
}

/** A character's public profile. The description can hold secrets, so it is never used for this. */
export function profileOf(member: CastMember, macros: MacroContext): string {
  return expandAuthored(member.card.profile, macros, member);
}
