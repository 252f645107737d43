import type { Member } from "../../story/cast.ts";
import type { InScene } from "../../story/fragments/in-scene.ts";
import { expandMacros } from "../../story/macros.ts";
import { listOf } from "../../story/text.ts";
import type { Snapshot } from "../snapshot.ts";
import { passagesOf } from "./history.ts";
import { paragraphs } from "./text.ts";

/** Stands for `{{user}}` in the prefix, which must not change as people come and go. */
export const ANY_PLAYER = "the player";

/** Whose names authored text is filled with. */
export interface Company extends Pick<Snapshot, "scene" | "cast"> {
  user: string;
  lastMessage?: string;
}

export const inPrefix = ({ scene, cast }: Snapshot): Company => ({
  scene,
  cast,
  user: ANY_PLAYER,
  lastMessage: "the latest message",
});

export const atTable = ({ scene, cast, players, history }: Snapshot): Company => ({
  scene,
  cast,
  user: listOf(players.map(({ name }) => name)) || ANY_PLAYER,
  // Two, since the last may be a silence.
  lastMessage: passagesOf(history.slice(-2)).at(-1)?.text ?? "",
});

export const sheetsAreShared = ({ scene, cast }: Snapshot): boolean =>
  scene.settings.context === "shared" || cast.length === 1;

/** The character that authored text is about: the one whose card it is on, or the only one. */
export const subjectOf = ({ cast }: Company, owner: Member | undefined): Member | undefined =>
  owner ?? (cast.length === 1 ? cast[0] : undefined);

export function namesFor(company: Company, owner: Member | undefined) {
  const { scene, cast, user } = company;
  const subject = subjectOf(company, owner);
  const char = subject ? subject.card.nickname || subject.name : scene.title;
  return { user, char, cast: listOf(cast.map(({ name }) => name)) };
}

/**
 * Expands authored text, as part of `owner`'s card if given. Dice and clock are pinned to the
 * scene, so the same text reads the same in every call.
 */
export function expand(text: string, company: Company, owner?: Member, original = ""): string {
  const subject = subjectOf(company, owner);
  return expandMacros(text, {
    values: {
      ...namesFor(company, owner),
      description: subject?.sheet,
      personality: subject?.card.personality,
      original,
      lastmessage: company.lastMessage ?? "",
    },
    seed: `${company.scene.seed}/${text}`,
    now: new Date(company.scene.startedAt),
  }).trim();
}

/** All that the Writer needs to play a character. */
export function sheetOf(member: Member, company: Company): string {
  const { card } = member;
  const part = (heading: string, text: string) => {
    const body = expand(text, company, member);
    return body && heading + body;
  };
  return paragraphs(
    part("", member.sheet),
    part("Personality: ", card.personality),
    part("Scenario: ", card.scenario),
    part(
      "Samples of their voice, which are not part of this story:\n",
      card.examples.replace(/^\s*<START>[ \t]*\n?/i, "").replace(/<START>/gi, "---"),
    ),
  );
}

/** What the rest of the cast may know. A description can hold secrets, so it is never used. */
export function profileOf(member: Member, company: Company): string {
  return expand(member.card.profile, company, member);
}

/** What a fragment is for, as its author told it to the model. */
export function describe(fragment: InScene, snapshot: Snapshot): string {
  return expand(fragment.description || fragment.label, atTable(snapshot), fragment.owner);
}
