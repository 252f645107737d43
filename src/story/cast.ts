import { findAddressed } from "./addressing.ts";
import { type Card, isNarrator } from "./card.ts";
import { sameName } from "./lookup.ts";
import {
  isReply,
  type Message,
  NARRATOR_ID,
  type PlayerLine,
  type Reply,
  type Speaker,
} from "./message.ts";

/** A character as they appear in one scene. */
export interface CastMember {
  id: string;
  name: string;
  card: Card;
  muted: boolean;
  /** They are out of the room. */
  out: boolean;
  /** Their description here: the scene's own, or else the card's. */
  sheet: string;
  /** Set if their card is Troupe's own, or an imported set-up's, and so in no library. */
  readyMade?: "built-in" | "imported" | undefined;
}

export const NARRATOR: Speaker = { id: NARRATOR_ID, name: "Narrator", avatarUrl: "" };

export const maySpeak = ({ muted, out }: CastMember): boolean => !muted && !out;

/** Whether a character knows only what they witnessed of their own scene. A narrator witnesses everything. */
export const knowsOnlyWitnessed = (
  { knowledge }: { knowledge: "shared" | "witnessed" },
  { card }: CastMember,
): boolean => knowledge === "witnessed" && !isNarrator(card);

/** The commands that would help, if nobody in the cast may speak. Else undefined. */
export function remedyForSilence(cast: readonly CastMember[]): string | undefined {
  if (cast.some(maySpeak)) return undefined;
  return cast.some(({ muted }) => !muted) ? "`/cast enter`" : "`/cast add` or `/cast unmute`";
}

/** The first narrator who may speak. */
export const narratorOf = (cast: readonly CastMember[]): CastMember | undefined =>
  cast.find((member) => isNarrator(member.card) && maySpeak(member));

/** A passer-by is the narrator's id under another name, such as one given to `/narrate as:`. */
export const isPasserBy = ({ id, name }: Speaker): boolean =>
  id === NARRATOR.id && name !== NARRATOR.name;

/** Narration that no model can write again: the owner's, or any while the Narrator is not in the cast. */
export const isPlainNarration = (
  { narrated, speaker }: Reply,
  castIds: readonly string[],
): boolean =>
  narrated === true ||
  isPasserBy(speaker) ||
  (speaker.id === NARRATOR_ID && !castIds.includes(NARRATOR_ID));

/** Who in the cast answers for a post. For narration, that is whoever has its name, or else a narrator. */
function memberFor({ id, name }: Pick<Speaker, "id" | "name">, cast: readonly CastMember[]) {
  if (id !== NARRATOR.id) return cast.find((member) => member.id === id);
  return cast.find((member) => sameName(member.name, name)) ?? narratorOf(cast);
}

export const repliedTo = ({ replyTo, quote }: PlayerLine, cast: readonly CastMember[]) =>
  replyTo ? memberFor({ id: replyTo, name: quote?.name ?? "" }, cast) : undefined;

export const castMemberNames = ({ card }: CastMember): string[] =>
  [card.name, card.nickname].filter(Boolean);

export const speakerOf = ({ id, name, card }: CastMember): Speaker => ({
  id,
  name,
  avatarUrl: card.avatarUrl,
  portrait: card.portrait || undefined,
});

/** Whom the lines speak to, in the order they do. Replying to a post outranks naming someone. */
export function addressedBy(
  lines: readonly PlayerLine[],
  cast: readonly CastMember[],
): CastMember[] {
  const named = cast.map((member) => ({ member, names: castMemberNames(member) }));
  const addressed = lines.flatMap((line) => {
    const target = repliedTo(line, cast);
    return target ? [target] : findAddressed(line.text, named).map(({ member }) => member);
  });
  return [...new Set(addressed)].filter(maySpeak);
}

const QUESTION_MARK = /[?？؟]/;

/** Whether a line is a question for the cast: for one of them by name, or for no player. */
export function asksCast(
  line: PlayerLine,
  cast: readonly CastMember[],
  players: readonly { name: string }[],
): boolean {
  if (!QUESTION_MARK.test(line.text)) return false;
  if (addressedBy([line], cast).length > 0) return true;
  const others = [
    ...players.filter(({ name }) => name !== line.name).map(({ name }) => ({ names: [name] })),
    ...cast.map((member) => ({ names: castMemberNames(member) })),
  ];
  return line.quote === undefined && findAddressed(line.text, others).length === 0;
}

/** Of those who may speak, whoever spoke most recently, if any has. */
export function lastSpeaker(branch: readonly Message[], cast: readonly CastMember[]) {
  const speakers = branch.filter(isReply).map(({ speaker }) => memberFor(speaker, cast));
  return speakers.findLast((member) => member && maySpeak(member));
}

/** The first member who may speak, after whoever spoke last. */
export function nextInRotation(
  branch: readonly Message[],
  cast: readonly CastMember[],
): CastMember | undefined {
  const ids = cast.map(({ id }) => id);
  const last = branch
    .filter(isReply)
    .findLast((it) => it.speaker.id !== NARRATOR.id || !isPlainNarration(it, ids))?.speaker.id;
  const next = cast.findIndex(({ id }) => id === last) + 1;
  return [...cast.slice(next), ...cast.slice(0, next)].find(maySpeak);
}
