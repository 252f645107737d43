import { z } from "zod";
import type { ErasedMember } from "../erased-member.ts";
import { isReply, isRound, type Message, type PlayerLine, type Reply, ROOT } from "../message.ts";
import { postIdsOf } from "../rounds.ts";
import type { Scene } from "../scene.ts";
import { witnessesSchema } from "../witnesses.ts";

export const PIN_TEXT_LIMIT = 500;
export const PINS_PER_SCENE = 200;
/** For each player who is no owner, so that one cannot fill the scene's list. */
export const PINS_PER_PLAYER = 20;

const common = {
  /** Counts up within a scene, and is never used again, so that old references find no new pin. */
  id: z.number(),
  /** Who made the pin, and the name that the story knew them by. */
  authorId: z.string(),
  name: z.string(),
  at: z.number(),
  /** The pin counts on every branch that has this message. */
  message: z.number(),
};

/** A pin that was typed into `/memory add`. */
const typedPinSchema = z.object({
  ...common,
  kind: z.literal("typed"),
  /** Empty once an X-card has struck the reply that it repeated. */
  text: z.string(),
  /** An owner typed it, so prompts give it as the game master's word and not as a player's claim. */
  byOwner: z.boolean().optional(),
  /** The only character who knows it. The name is for when they have left the cast. */
  character: z.object({ id: z.string(), name: z.string() }).optional(),
  always: z.boolean().optional(),
  /** Who was in the room when it was typed. A note for one character, or with `always`, has none. */
  witnesses: witnessesSchema,
  /** The highest id of a message that its author can have read, on any branch. */
  lastRead: z.number(),
  /** An X-card has struck a reply that it may be about, so it is only listed. */
  struck: z.boolean().optional(),
});

/** A pin that Remember made. It holds none of its message's words. */
const postPinSchema = z.object({
  ...common,
  kind: z.literal("post"),
  /** In a round: the line's post, or its index if it was imported and so has none. */
  line: z.union([z.string(), z.number()]).optional(),
});

/** A scene's pins on all its branches, oldest first. */
export const scenePinsSchema = z.object({
  lastId: z.number(),
  pins: z.array(z.discriminatedUnion("kind", [typedPinSchema, postPinSchema])),
  /**
   * Which of the pins' messages are on the branch that ends at `leaf`, a recent head. From there the
   * same is soon worked out for today's head, with no walk back to the oldest pin.
   */
  branch: z.object({ leaf: z.number(), has: z.array(z.number()) }),
});

export type TypedPin = z.infer<typeof typedPinSchema>;
export type PostPin = z.infer<typeof postPinSchema>;
export type Pin = TypedPin | PostPin;
export type ScenePins = z.infer<typeof scenePinsSchema>;

/** Remember's pin, with its message as that reads today. */
export interface PinnedPost {
  pin: PostPin;
  message: Message;
}

export const NO_PINS: ScenePins = { lastId: 0, pins: [], branch: { leaf: ROOT, has: [] } };

/** The pins, noting which of their messages are on the branch that ends at `leaf`. */
export function withBranch(
  all: Omit<ScenePins, "branch">,
  leaf: number,
  onBranch: (id: number) => boolean,
): ScenePins {
  const has = [...new Set(all.pins.map(({ message }) => message))].filter(onBranch);
  return { ...all, branch: { leaf, has } };
}

/** Whether a pin is meant for a character. With no character, whether the whole table may know it. */
export const knowsPin = (characterId: string | undefined, pin: Pin): boolean =>
  pin.kind === "post" || !pin.character || pin.character.id === characterId;

/** Why a typed pin is neither recalled nor found, even on its own branch. */
export function whySetAside(pin: Pin, { roster }: Scene): "struck" | "removed" | undefined {
  if (pin.kind === "post") return undefined;
  if (pin.struck) return "struck";
  return roster.removed.includes(pin.authorId) ? "removed" : undefined;
}

/** Where in its round the line stands that Remember points to: -1 if it is gone, and undefined for a reply. */
export const pinnedLineIndex = (message: Message, { line }: Pick<PostPin, "line">) =>
  isRound(message)
    ? message.lines.findIndex((it, index) =>
        typeof line === "string" ? postIdsOf(it).includes(line) : index === line,
      )
    : undefined;

/** What Remember points to in a message, or undefined if that has been deleted or struck. */
export function pinnedIn(
  message: Message,
  pin: Pick<PostPin, "line">,
): PlayerLine | Reply | undefined {
  if (!isRound(message)) return isReply(message) ? message : undefined;
  return message.lines[pinnedLineIndex(message, pin) ?? -1];
}

/** The pins without those that a member made, and those of their lines. */
export const pinsAfterErasing = (pins: readonly Pin[], { memberId, postIds }: ErasedMember) =>
  pins.filter(
    (pin) => pin.authorId !== memberId && !(pin.kind === "post" && postIds.has(String(pin.line))),
  );

/** The pins for a checkpoint, which has one branch and numbers its own messages on from `head`. */
export function pinsForCopy(all: ScenePins, onBranch: (id: number) => boolean, head: number) {
  const pins = all.pins
    .filter(({ message }) => onBranch(message))
    .map((pin) => (pin.kind === "post" ? pin : { ...pin, lastRead: Math.min(pin.lastRead, head) }));
  return withBranch({ ...all, pins }, head, onBranch);
}
