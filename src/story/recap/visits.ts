import { runsOf } from "../../lib/groups.ts";
import type { ExchangeOutline } from "./outline.ts";

/** A stretch of one scene that a player's character was there for. */
export interface Visit {
  sceneId: string;
  exchanges: ExchangeOutline[];
}

/** One scene's active branch, oldest first. */
export interface SceneOutline {
  sceneId: string;
  exchanges: ExchangeOutline[];
  /** How many of the exchanges come before any player wrote: its greetings and first narration. */
  opening: number;
}

/**
 * Where a character has been, in order of time. A visit runs from a line of theirs to the answer to
 * the last that they wrote before writing in another scene. So a silence between two of their lines is
 * part of it, and what the rest of a split party did meanwhile is not.
 */
export function visitsIn(scenes: readonly SceneOutline[]): Visit[] {
  const written = scenes
    .flatMap((scene) =>
      scene.exchanges.flatMap(({ wrote, at }, index) => (wrote ? { scene, index, at } : [])),
    )
    .sort((a, b) => a.at - b.at);
  return runsOf(written, (a, b) => a.scene === b.scene && a.index < b.index).flatMap((run) => {
    const [first, last] = [run[0], run.at(-1)];
    if (!first || !last) return [];
    const { sceneId, exchanges, opening } = first.scene;
    const from = first.index === opening ? 0 : first.index;
    return { sceneId, exchanges: exchanges.slice(from, last.index + 1) };
  });
}
