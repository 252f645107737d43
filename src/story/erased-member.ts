import { sameName } from "./lookup.ts";
import { playerOf } from "./state/slots.ts";

/** What identifies, in one scene, the member who is being erased. */
export interface ErasedMember {
  memberId: string;
  /** The names that they played under, and that nobody else in the scene did. */
  names: readonly string[];
  postIds: ReadonlySet<string>;
}

export const isTheirName = ({ names }: ErasedMember, name: string | undefined): boolean =>
  name !== undefined && names.some((own) => sameName(own, name));

/** Saved state, or changes to it, without what is kept for the member as a player. */
export const othersState = <T extends { fragment: string }>(all: readonly T[], who: ErasedMember) =>
  all.filter(({ fragment }) => !isTheirName(who, playerOf(fragment)));
