import { z } from "zod";
import { type GoneWords, mayRepeat } from "./gone/words.ts";
import { sentencesOf } from "./prose/sentences.ts";

/** A reply, or with `postId` and `authorId` one player's line, that a description was drafted from. */
const sourceSchema = z.object({
  message: z.number(),
  postId: z.string().optional(),
  authorId: z.string().optional(),
});

/** A character that one scene has to itself, and that is in no library. */
export const npcSchema = z.object({
  name: z.string().min(1),
  description: z.string(),
  /** Only if a model drafted the description, which must not outlast any of these. */
  sources: z.array(sourceSchema).optional(),
});

export type Npc = z.infer<typeof npcSchema>;
export type DraftSource = z.infer<typeof sourceSchema>;

type Role = { sheet: string; npc?: Npc | undefined };

/** What the owner has added to a draft, or put in their own words. */
function ownSentences(sheet: string, draft: string): string {
  const sentences = sentencesOf(sheet);
  return sentences
    .map(({ end }, index) => sheet.slice(sentences[index - 1]?.end ?? 0, end))
    .filter((sentence) => !draft.includes(sentence.trim()))
    .join("")
    .trim();
}

/** The same list if no description has a source that `isLost`. */
function withoutDrafts<R extends Role>(
  cast: R[],
  isLost: (source: DraftSource, draft: string) => boolean,
): R[] {
  const left = cast.map((role) => {
    const { npc, sheet } = role;
    if (!npc?.sources?.some((source) => isLost(source, npc.description))) return role;
    const emptied = { name: npc.name, description: "" };
    return { ...role, npc: emptied, sheet: ownSentences(sheet, npc.description) };
  });
  return left.some((role, index) => role !== cast[index]) ? left : cast;
}

/** The cast without any description that was drafted from the story. */
export const withoutAnyDrafts = <R extends Role>(cast: R[]): R[] => withoutDrafts(cast, () => true);

/** The cast without the descriptions that were drafted from a member's lines. */
export const withoutDraftsFrom = <R extends Role>(cast: R[], memberId: string): R[] =>
  withoutDrafts(cast, ({ authorId }) => authorId === memberId);

/** The cast without the drafted descriptions that may repeat these words. */
export const withoutDraftsOf = <R extends Role>(cast: R[], gone: readonly GoneWords[]): R[] =>
  withoutDrafts(cast, ({ message, postId = "" }, draft) =>
    mayRepeat(
      draft,
      gone.filter((it) => it.message === message && (it.postIds?.includes(postId) ?? true)),
    ),
  );
