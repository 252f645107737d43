import { z } from "zod";
import { ledgerSchema } from "./fragments/ledger.ts";

/** One thing a player wrote. */
const lineSchema = z.object({
  /** The channel post it came from. */
  postId: z.string(),
  authorId: z.string(),
  /** The name it was written under, which a later change of persona leaves alone. */
  name: z.string(),
  text: z.string(),
  at: z.number(),
  /** The character whose post it replied to. */
  replyTo: z.string().optional(),
});

const speakerSchema = z.object({ id: z.string(), name: z.string(), avatarUrl: z.string() });

const node = {
  /** Counts up within a scene, so a parent's id is always below its children's. */
  id: z.number(),
  parent: z.number().nullable(),
  /** The takes that follow this message, oldest first. */
  children: z.array(z.number()),
  /** Prompts on this branch leave out the messages whose id is below this. */
  horizon: z.number(),
  at: z.number(),
};

/** Every story has one root, so that openings are takes like any other. */
const rootSchema = z.object({ ...node, kind: z.literal("root") });

const roundSchema = z.object({ ...node, kind: z.literal("round"), lines: z.array(lineSchema) });

const replySchema = z.object({
  ...node,
  kind: z.literal("reply"),
  speaker: speakerSchema,
  text: z.string(),
  /** Null for a greeting, which no exchange wrote. */
  exchange: z.number().nullable(),
  /** Its place in the exchange's speaking plan, from 0. */
  turn: z.number(),
  ledger: ledgerSchema,
});

/** Marks a round as answered although nobody spoke. */
const silenceSchema = z.object({ ...node, kind: z.literal("silence"), exchange: z.number() });

export const messageSchema = z.discriminatedUnion("kind", [
  rootSchema,
  roundSchema,
  replySchema,
  silenceSchema,
]);

export const arrivalsSchema = z.array(lineSchema);

export type Line = z.infer<typeof lineSchema>;
export type Speaker = z.infer<typeof speakerSchema>;
export type Round = z.infer<typeof roundSchema>;
export type Reply = z.infer<typeof replySchema>;
export type Message = z.infer<typeof messageSchema>;

type Content<M> = M extends Message ? Omit<M, keyof typeof node> : never;

/** A message before it has a place in the tree. */
export type NewMessage = Content<Message>;

export const ROOT = 0;

export const isReply = (message: Message): message is Reply => message.kind === "reply";
export const isRound = (message: Message): message is Round => message.kind === "round";

/** What the players wrote since the last exchange. It spans rounds when one went unanswered. */
export function currentRequest(branch: readonly Message[]): Line[] {
  const answered = branch.findLastIndex((message) => !isRound(message));
  return branch
    .slice(answered + 1)
    .filter(isRound)
    .flatMap((round) => round.lines);
}
