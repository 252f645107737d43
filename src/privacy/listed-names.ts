import type { Scene } from "../story/scene.ts";

/**
 * Every name that a scene's own record has for a member. State may be kept under one that no line
 * has: that of a player whom the owner added, or of a persona who never wrote.
 */
export const listedNames = ({ party = [], players }: Scene) => [
  ...party.map(({ memberId, name }) => ({ authorId: memberId, name })),
  ...players.flatMap(({ memberId, name, formerNames = [] }) =>
    [name, ...formerNames].map((name) => ({ authorId: memberId, name })),
  ),
];
