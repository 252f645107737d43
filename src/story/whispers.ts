import { z } from "zod";

export const WHISPER_LIMIT = 1000;

/** How many whispers a character keeps in mind from each player. */
export const WHISPERS_KEPT = 5;

/** Whispers are stored apart from the tree, so that nothing made from the story can hold one. */
export const whisperSchema = z.object({
  authorId: z.string(),
  name: z.string(),
  characterId: z.string(),
  text: z.string(),
});

export type Whisper = z.infer<typeof whisperSchema>;

export function withWhisper(all: readonly Whisper[], whisper: Whisper): Whisper[] {
  const alike = all.filter(
    (it) => it.authorId === whisper.authorId && it.characterId === whisper.characterId,
  );
  const forgotten = alike.slice(0, Math.max(0, alike.length + 1 - WHISPERS_KEPT));
  return [...all.filter((it) => !forgotten.includes(it)), whisper];
}
