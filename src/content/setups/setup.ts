import type { z } from "zod";
import { type Card, cardSchema } from "../../story/card.ts";
import { type Fragment, fragmentSchema } from "../../story/fragments/fragment.ts";
import type { SceneSettings } from "../../story/scene.ts";

/**
 * A ready-made story. A scene names it, and nothing of it enters the server's library or fragments.
 * Saved scenes and files hold its id, and those of its cast and fragments, so never change one.
 */
export interface Setup {
  id: string;
  /** What sort of story it is, in a few words. */
  pitch: string;
  title: string;
  premise: string;
  settings: Partial<SceneSettings>;
  /** The first member greets. Descriptions can hold secrets, since only the owner may read them. */
  cast: { id: string; card: Card }[];
  /** Authors can read the fragments, so secrets belong in what the owner's state starts as. */
  fragments: Fragment[];
  /** Told to the owner as the scene starts: what its fragments do, and what differs without a Judge. */
  briefing: string;
  withoutJudge: string;
}

interface SetupSource extends Omit<Setup, "cast" | "fragments"> {
  cast: Record<string, z.input<typeof cardSchema>>;
  /** A state fragment starts out holding its `opening` texts. */
  fragments: (z.input<typeof fragmentSchema> & { opening?: string[] })[];
}

export const defineSetup = (source: SetupSource): Setup => ({
  ...source,
  cast: Object.entries(source.cast).map(([key, card]) => ({
    id: `${source.id}-${key}`,
    card: cardSchema.parse(card),
  })),
  fragments: source.fragments.map(({ opening = [], ...fragment }) =>
    fragmentSchema.parse({ ...fragment, startsAs: opening.join("\n") }),
  ),
});
