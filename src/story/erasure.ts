import { z } from "zod";
import type { Exchange } from "./exchange.ts";
import { sameName } from "./lookup.ts";
import type { Line, Message } from "./message.ts";
import { withoutId } from "./roster.ts";
import { NOBODY, type Scene } from "./scene.ts";
import { playerOf } from "./state/slots.ts";

/** How long a server's data outlasts the bot's removal from it. */
export const GRACE_DAYS = 30;

/** An erasure that has begun. It holds what could not be found out again once it is half done. */
export const erasureSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("member"),
    memberId: z.string(),
    names: z.array(z.string()),
    commandId: z.string().default("0"),
  }),
  z.object({ kind: z.literal("server"), sceneIds: z.array(z.string()), departed: z.boolean() }),
  z.object({ kind: z.literal("avatars"), hashes: z.array(z.string()) }),
]);

export type Erasure = z.infer<typeof erasureSchema>;

/** A member as one scene knows them. */
export interface Footprint {
  memberId: string;
  /** The names that they played under, and that nobody else in the scene did. */
  names: readonly string[];
  postIds: ReadonlySet<string>;
}

const isNamed = ({ names }: Footprint, name: string | undefined) =>
  name !== undefined && names.some((own) => sameName(own, name));

const othersState = <T extends { fragment: string }>(all: readonly T[], who: Footprint) =>
  all.filter(({ fragment }) => !isNamed(who, playerOf(fragment)));

function othersLines(lines: readonly Line[], who: Footprint): Line[] {
  const answersThem = ({ replyToPostId = "", replyTo, quote }: Line) =>
    who.postIds.has(replyToPostId) || (!replyTo && isNamed(who, quote?.name));
  return lines
    .filter(({ authorId }) => authorId !== who.memberId)
    .map((it) => (answersThem(it) ? { ...it, quote: undefined, replyToPostId: undefined } : it));
}

/** `heard` means that their words came before it on its branch, so models may have repeated them. */
export function messageWithout(message: Message, who: Footprint, heard: boolean): Message {
  const common = {
    changes: othersState(message.changes, who),
    snapshot: message.snapshot && othersState(message.snapshot, who),
    summary: heard ? undefined : message.summary,
  };
  if (message.kind === "round") {
    const withdrawn = message.withdrawn?.filter(({ authorId }) => authorId !== who.memberId);
    return { ...message, ...common, lines: othersLines(message.lines, who), withdrawn };
  }
  if (message.kind !== "reply") return { ...message, ...common };
  const outcomes = message.outcomes?.filter(
    (outcome) => !who.names.some((name) => outcome.includes(` for ${name}: `)),
  );
  return { ...message, ...common, outcomes, feedback: heard ? undefined : message.feedback };
}

/** Any text that a model read or wrote may repeat them. Who spoke and how the dice fell stays. */
export function exchangeWithout(exchange: Exchange, who: Footprint): Exchange {
  const { occasion, hearing, direction, steps } = exchange;
  return {
    ...exchange,
    occasion:
      occasion.kind === "retake" ? { ...occasion, instruction: "", previous: "" } : occasion,
    note: "",
    hearing: hearing && {
      ...hearing,
      situations: hearing.situations.map(() => ""),
      rulings: hearing.rulings
        .filter(({ player }) => !isNamed(who, player))
        .map((ruling) => ({ ...ruling, question: "", guidance: "", levels: undefined })),
    },
    direction: direction && {
      ...direction,
      plan: direction.plan.map((turn) => ({ ...turn, cue: "" })),
      ...{ moods: [], droppedMoods: [], fields: [], shifts: [] },
      changes: othersState(direction.changes, who),
    },
    lore: undefined,
    steps: steps.map(({ name, ms, tool, usage, problem }) => ({
      ...{ name, ms, tool, usage },
      problem: problem && { code: problem.code, text: "The details were erased." },
    })),
    skips: [],
  };
}

export function sceneWithout(scene: Scene, who: Footprint): Scene {
  const { roster, underway } = scene;
  const others = (ids: readonly string[]) => withoutId(ids, who.memberId);
  return {
    ...scene,
    arrivals: othersLines(scene.arrivals, who),
    newestPostId: who.postIds.has(scene.newestPostId ?? "") ? undefined : scene.newestPostId,
    roster: {
      ...roster,
      invited: others(roster.invited),
      // A removal stays, or erasing would be a way back into the scene.
      left: others(roster.left),
      passed: others(roster.passed),
    },
    savedState: scene.savedState.filter(({ id }) => !isNamed(who, playerOf(id))),
    heldCorrections: othersState(scene.heldCorrections, who),
    hits: scene.hits?.filter(({ memberId }) => memberId !== who.memberId),
    underway: underway && { ...underway, payers: underway.payers && others(underway.payers) },
    ...(scene.ownerId === who.memberId && {
      ownerId: NOBODY,
      note: "",
      following: false,
      heldCorrections: [],
    }),
  };
}
