import { clip, counted, lines, oneLine } from "../../lib/text.ts";
import { defuse } from "../../models/defuse.ts";
import type { Capacity } from "../../models/model.ts";
import { estimateTokens } from "../../models/tokens.ts";
import type { CastMember } from "../../story/cast.ts";
import { isReply, ROOT } from "../../story/message.ts";
import { type Aside, answersBy, type Whisper } from "../../story/whispers.ts";
import { lengthToFit } from "../prompt/budget.ts";
import { capOf } from "../prompt/layout.ts";
import { labelLines, section } from "../prompt/text.ts";
import type { Snapshot } from "../snapshot.ts";

// What a character is told of whispers: those that they remember, and one that they are to answer.

const ALREADY_ANSWERED =
  "(That was in private and is already answered. Do not answer it again, or repeat it before the others.)";

const ANSWER_IN_PRIVATE =
  "The last line above is a whisper, and your reply is as private: nobody else at the table will read it. Answer that whisper alone. Leave the other lines for later, and let nothing happen that others would notice.";

/** Takes the place of a narrator's usual task, which is about the whole table. */
export const NARRATE_ASIDE =
  "Tell only that player what they notice, know or bring about, and leave their next move to them.";

/** For finding copies of these instructions in a reply. */
export const ASIDE_WORDING = lines(ALREADY_ANSWERED, ANSWER_IN_PRIVATE, NARRATE_ASIDE);

/** A whisper that is to be answered, as the last line of the round. */
export const asWhispered = (text: string, to: CastMember): string =>
  `(whispering to ${to.name} alone) ${text}`;

export const asideSection = (playerName: string): string =>
  section(`An aside, for ${defuse(playerName)} alone`, ANSWER_IN_PRIVATE);

/** It counts replies and not rounds, so that a prompt which was warmed holds when the round closes. */
function howLongAgo({ lastMessage }: Aside, { recent }: Snapshot): string {
  if ((recent[0]?.id ?? ROOT) > lastMessage) return "long ago";
  const since = recent.filter((it) => isReply(it) && it.id > lastMessage).length;
  return since === 0 ? "a moment ago" : `${counted(since, "reply", "replies")} ago`;
}

/** A remembered answer is never cut shorter than this. The oldest whispers give way instead. */
const SHORTEST_ANSWER = 200;

/** The whispers that a character remembers. Long answers are cut, so that one cannot crowd out the rest. */
export function whispersSection(snapshot: Snapshot, { id, name }: CastMember, capacity: Capacity) {
  const itemOf = ({ name: player, text, aside }: Whisper, length: number) => {
    if (!aside) return labelLines(player, text);
    const answer = clip(oneLine(aside.answer), length);
    // Cleaning knows a name with brackets after it for a label, so a reply that copies one is caught.
    return lines(
      labelLines(`${player} (in private, ${howLongAgo(aside, snapshot)})`, text),
      labelLines(`${name} (to ${player} alone)`, answer),
      ALREADY_ANSWERED,
    );
  };
  const whispers = snapshot.whispers.filter(({ characterId }) => characterId === id);
  const taken = whispers.reduce((sum, it) => sum + estimateTokens(itemOf(it, 1)), 0);
  const fitting = lengthToFit(answersBy(whispers, id), capOf("whispers", capacity) - taken);
  return {
    heading: `Whispered to ${name} alone. Nobody else knows, and it need not be told`,
    items: whispers.map((it) => itemOf(it, Math.max(fitting, SHORTEST_ANSWER))),
  };
}
