import { inert, inertReply } from "../../models/inert.ts";
import { estimateTokens } from "../../models/tokens.ts";
import { characterNoteOf } from "../../story/card.ts";
import type { Member } from "../../story/cast.ts";
import type { Direction } from "../../story/exchange.ts";
import type { Hearing } from "../../story/rulings.ts";
import type { State } from "../../story/state/state.ts";
import { decisionsSection } from "../judge/guidance.ts";
import { loreSection } from "../lore.ts";
import { contentRulesSection } from "../prompt/content-rules.ts";
import { currentMacros, expand } from "../prompt/expand.ts";
import { playersSection } from "../prompt/players.ts";
import { sheetOf, sheetsAreShared } from "../prompt/sheets.ts";
import { STYLE } from "../prompt/system.ts";
import { instructions, labelLines, paragraphs, section } from "../prompt/text.ts";
import { stateSection } from "../state/section.ts";
import type { PassContext } from "../work.ts";

/** A card's post-history instructions take its place, and can quote it as `{{original}}`. */
export const LENGTH_ADVICE =
  "Write one to three short paragraphs, and stop where a player could respond.";

export const replyOrder = (name: string): string => `Now write ${name}'s reply`;

export const closingTask = (name: string): string =>
  `${replyOrder(name)}, as story text only. Do not speak, act or decide for any player's character, and write no lines for other cast members. Call no tool.`;

/** What is fixed before the first reply, and holds for every speaker. */
export interface WriterInputs {
  hearing: Hearing;
  direction: Direction;
  state: State;
}

function rewriting({ occasion }: PassContext["start"]): string {
  if (occasion.kind !== "retake" || !occasion.instruction) return "";
  return paragraphs(
    section("An earlier try at this reply", inertReply(occasion.previous)),
    section("Write it again, with this change", inert(occasion.instruction)),
  );
}

/** The latest that fit a tenth of the context, so that no number of them can crowd the story out. */
function whispersTo(
  { id }: Member,
  { whispers }: PassContext["snapshot"],
  context: number,
): string[] {
  const told = whispers
    .filter((it) => it.characterId === id)
    .map((it) => labelLines(it.name, it.text));
  let tokens = 0;
  const over = told.findLastIndex((text) => {
    tokens += estimateTokens(text);
    return tokens > context / 10;
  });
  return told.slice(Math.min(over + 1, told.length - 1));
}

export function writerTask(
  { snapshot, models, start, lore }: PassContext,
  { hearing, direction, state }: WriterInputs,
  member: Member,
  cue: string,
): string {
  const { name, card } = member;
  const macros = currentMacros(snapshot);
  // A lone character's system prompt is in the prefix. In a group each holds for its own turn.
  const ownRules = snapshot.cast.length > 1 && expand(card.systemPrompt, macros, member, STYLE);
  const moods = [...direction.droppedMoods, ...direction.moods].map(({ text }) => text);
  const whispers = whispersTo(member, snapshot, models.context);
  return instructions(
    // These four open the Director's task too, so where they read the same they are already cached.
    decisionsSection(hearing, "writer"),
    playersSection(snapshot),
    loreSection(lore, member),
    stateSection(snapshot, state, "writer", direction.shifts),
    section(`${name}'s sheet`, !sheetsAreShared(snapshot) && sheetOf(member, macros)),
    section(`How to play ${name}, in place of the earlier advice on style`, ownRules),
    section(`Keep in mind about ${name}`, expand(characterNoteOf(card), macros, member)),
    section(
      `Whispered to ${name} alone. Nobody else knows, and it need not be told`,
      whispers.join("\n"),
    ),
    section("Mood", paragraphs(...moods)),
    ...direction.fields.map(({ heading, text }) => section(heading, inert(text))),
    section("The game master's note, to be followed but never mentioned", inert(start.note)),
    section(`${name}'s cue`, inert(cue)),
    rewriting(start),
    expand(card.postHistory, macros, member, LENGTH_ADVICE) || LENGTH_ADVICE,
    contentRulesSection(snapshot),
    closingTask(name),
  );
}
