import type { CastMember } from "../cast.ts";
import type { Scene } from "../scene.ts";
import { type Fragment, keyOf } from "./fragment.ts";
import { mergeFragments } from "./lists.ts";

/** A fragment in one scene. Its `enabled` takes the scene's own switches into account. */
export type InScene<F extends Fragment = Fragment> = F & {
  /** The cast member whose card holds the fragment. */
  owner?: CastMember;
  /** Whether the fragment comes from the scene's set-up, or from one of its cards. */
  readyMade?: true;
};

export interface SceneFragments {
  /** Every fragment, on or off, in run order: the server's, the set-up's, then each card's. */
  defined: InScene[];
  /** Cards' fragments whose id was already taken. */
  shadowed: InScene[];
}

/**
 * Gathers a scene's fragments. Where ids clash, a set-up's replaces the server's, and either beats
 * a card's, even when off. Among cards, the first that is on wins.
 */
export function fragmentsInScene(
  own: readonly Fragment[],
  cast: readonly CastMember[],
  fromSetup: readonly Fragment[],
  switches: Scene["fragments"],
): SceneFragments {
  const readyMade = fromSetup.map((fragment) => ({ ...fragment, readyMade: true }));
  // A set-up keeps its own order, so that it runs alike on every server.
  const loose = readyMade.length > 0 ? mergeFragments(own, readyMade) : own;
  const winners = new Map<string, InScene>(loose.map((fragment) => [keyOf(fragment), fragment]));
  const shadowed: InScene[] = [];
  for (const owner of cast) {
    for (const fragment of owner.card.fragments) {
      const rival = winners.get(keyOf(fragment));
      if (!rival || (rival.owner && !rival.enabled && fragment.enabled)) {
        winners.set(keyOf(fragment), {
          ...fragment,
          owner,
          ...(owner.readyMade && { readyMade: true }),
        });
      } else if (fragment.enabled) {
        shadowed.push({ ...fragment, owner });
      }
    }
  }
  const defined = [...winners].map(([key, fragment]) => ({
    ...fragment,
    enabled: switches[key] ?? fragment.enabled,
  }));
  return { defined, shadowed };
}

export function ofType<T extends Fragment["type"]>(fragments: readonly InScene[], ...types: T[]) {
  return fragments.filter((fragment): fragment is InScene<Fragment & { type: T }> =>
    types.some((type) => type === fragment.type),
  );
}

/** Authors can read a set-up's fragments, but what its hidden state starts as may give the story away. */
export const hasSecretStart = (fragment: InScene): boolean =>
  fragment.readyMade === true &&
  fragment.type === "state" &&
  fragment.visibility === "owner" &&
  fragment.startsAs !== "";
