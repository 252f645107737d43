import { defuse, defuseReply } from "../../models/defuse.ts";
import { characterNoteOf } from "../../story/card.ts";
import type { CastMember } from "../../story/cast.ts";
import type { Direction } from "../../story/exchange.ts";
import type { JudgedDecisions } from "../../story/rulings.ts";
import type { State } from "../../story/state/state.ts";
import type { ExchangeStart, PassContext } from "../context.ts";
import type { Sections } from "../prompt/build.ts";
import { currentMacros, expandAuthored } from "../prompt/expand.ts";
import {
  contentRulesSection,
  decisionsSection,
  loreSection,
  playersSection,
} from "../prompt/sections.ts";
import { sheetOf, sheetsAreShared } from "../prompt/sheets.ts";
import { STYLE_ADVICE } from "../prompt/system.ts";
import { labelLines, paragraphs, section } from "../prompt/text.ts";
import { stateSection } from "../state/section.ts";

/** A card's post-history instructions replace this advice, and can quote it as `{{original}}`. */
export const LENGTH_ADVICE =
  "Write one to three short paragraphs, and stop where a player could respond.";

export const askForReply = (name: string): string => `Now write ${name}'s reply`;

export const closingTask = (name: string): string =>
  `${askForReply(name)}, as story text only. Do not speak, act or decide for any player's character, and write no lines for other cast members. Call no tool.`;

/** What is fixed before the first reply, and holds for every speaker. */
export interface WriterInputs {
  judged: JudgedDecisions;
  direction: Direction;
  state: State;
}

function retakeSection({ occasion }: ExchangeStart): string {
  if (occasion.kind !== "retake" || !occasion.instruction) return "";
  return paragraphs(
    section("An earlier try at this reply", defuseReply(occasion.previous)),
    section("Write it again, with this change", defuse(occasion.instruction)),
  );
}

export function writerSections(
  { snapshot, start, lore }: PassContext,
  { judged, direction, state }: WriterInputs,
  member: CastMember,
  cue: string,
): Sections {
  const { name, card } = member;
  const macros = currentMacros(snapshot);
  // A lone character's system prompt is in the prefix. In a group, it goes in their own call.
  const ownRules =
    snapshot.cast.length > 1 && expandAuthored(card.systemPrompt, macros, member, STYLE_ADVICE);
  const note = expandAuthored(characterNoteOf(card), macros, member);
  const fields = direction.fields.map(({ heading, text }) => section(heading, defuse(text)));
  const moods = [...direction.droppedMoods, ...direction.moods].map(({ text }) => text);
  const whispers = snapshot.whispers.filter((it) => it.characterId === member.id);
  return {
    decisions: decisionsSection(judged, "writer"),
    players: playersSection(snapshot),
    lore: loreSection(lore, member),
    state: stateSection(snapshot, state, "writer", direction.shifts),
    sheet: section(`${name}'s sheet`, !sheetsAreShared(snapshot) && sheetOf(member, macros)),
    cardStyle: section(`How to play ${name}, in place of the earlier advice on style`, ownRules),
    characterNote: section(`Keep in mind about ${name}`, note),
    whispers: {
      heading: `Whispered to ${name} alone. Nobody else knows, and it need not be told`,
      items: whispers.map((it) => labelLines(it.name, it.text)),
    },
    moods: section("Mood", paragraphs(...moods)),
    directorFields: paragraphs(...fields),
    ownerNote: section(
      "The game master's note, to be followed but never mentioned",
      defuse(start.note),
    ),
    cue: section(`${name}'s cue`, defuse(cue)),
    retake: retakeSection(start),
    length: expandAuthored(card.postHistory, macros, member, LENGTH_ADVICE) || LENGTH_ADVICE,
    contentRules: contentRulesSection(snapshot),
    task: closingTask(name),
  };
}
