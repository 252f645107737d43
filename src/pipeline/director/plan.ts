import { z } from "zod";
import { clip, oneLine } from "../../lib/text.ts";
import { findAddressed } from "../../story/addressing.ts";
import {
  addressedBy,
  asksCast,
  type CastMember,
  castMemberNames,
  nextInRotation,
} from "../../story/cast.ts";
import type { Direction, ExchangeCause, SpeakerTurn } from "../../story/exchange.ts";
import { sameName } from "../../story/lookup.ts";
import { currentRequest, isReply } from "../../story/message.ts";
import { CopyDetector } from "../../story/prose/repeats.ts";
import type { PassContext } from "../context.ts";
import { type ExchangeEvent, skipped } from "../events.ts";
import { asList } from "../lenient.ts";
import type { Snapshot } from "../snapshot.ts";

const CUE_LIMIT = 600;

export type SpeakerChoice = Pick<Direction, "plan" | "chosenBy">;

const turnOf = ({ id, name }: CastMember, cue = ""): SpeakerTurn => ({ speakerId: id, name, cue });

const choiceOf = (
  chosenBy: SpeakerChoice["chosenBy"],
  ...members: (CastMember | undefined)[]
): SpeakerChoice => {
  const plan = members.flatMap((member) => (member ? [turnOf(member)] : []));
  return { plan, chosenBy: plan.length > 0 ? chosenBy : "nobody" };
};

/** The speakers, if the command, the cast or the scene's settings leave the Director no choice. */
export function fixedSpeakers(
  snapshot: Snapshot,
  occasion: ExchangeCause,
): SpeakerChoice | undefined {
  const { cast, history, scene } = snapshot;
  if ("speakerId" in occasion) {
    return choiceOf(
      occasion.kind === "floor" ? "floor" : "kept",
      cast.find(({ id }) => id === occasion.speakerId),
    );
  }
  const free = cast.filter(({ muted }) => !muted);
  if (free.length <= 1) return choiceOf("only_speaker", ...free);
  if (scene.settings.replies === "rotate")
    return choiceOf("rotation", nextInRotation(history, cast));
  return undefined;
}

/** The speakers without a Director: whoever was addressed, else the next in rotation. */
export function fallbackSpeakers({ cast, history, scene }: Snapshot): SpeakerChoice {
  const addressed = addressedBy(currentRequest(history), cast).slice(0, scene.settings.maxReplies);
  return addressed.length > 0
    ? choiceOf("addressed", ...addressed)
    : choiceOf("rotation", nextInRotation(history, cast));
}

/** Whether silence would leave the players waiting: they asked for more, or asked the cast something. */
export function needsReply({ cast, history, players }: Snapshot, { kind }: ExchangeCause): boolean {
  return kind === "continue" || currentRequest(history).some((it) => asksCast(it, cast, players));
}

const looseTurn = z.union([
  z.object({ speaker: z.string(), cue: z.string().catch("") }),
  z.string().transform((speaker) => ({ speaker, cue: "" })),
]);

function memberCalled(name: string, cast: readonly CastMember[]): CastMember | undefined {
  const named = cast.map((member) => ({ member, names: castMemberNames(member) }));
  const exact =
    named.find(({ member }) => sameName(member.name, name)) ??
    named.find(({ names }) => names.some((own) => sameName(own, name)));
  return (exact ?? findAddressed(name, named)[0])?.member;
}

/** The Director's plan. Empty is silence; undefined means that it named nobody who can speak. */
export function readPlan(
  value: unknown,
  { snapshot, start }: PassContext,
): SpeakerTurn[] | undefined {
  const { cast, scene } = snapshot;
  const items = asList(value);
  const turns = new Map<string, SpeakerTurn>();
  for (const item of items) {
    const turn = looseTurn.safeParse(item).data;
    const member = turn && memberCalled(turn.speaker, cast);
    if (!member || member.muted || turns.has(member.id)) continue;
    turns.set(member.id, turnOf(member, clip(oneLine(turn.cue), CUE_LIMIT)));
  }
  const silence = items.length === 0 && !needsReply(snapshot, start.occasion);
  if (turns.size === 0 && !silence) return undefined;
  return [...turns.values()].slice(0, scene.settings.maxReplies);
}

/** Why each speaker whom the Director named is not in the plan. */
export function skippedSpeakers(value: unknown, plan: readonly SpeakerTurn[], { cast }: Snapshot) {
  return asList(value).flatMap((item): ExchangeEvent | [] => {
    const name = oneLine(looseTurn.safeParse(item).data?.speaker ?? "");
    const member = memberCalled(name, cast);
    if (!name || plan.some(({ speakerId }) => speakerId === member?.id)) return [];
    if (!member) return skipped(clip(name, 80), "unknown_speaker", "Chosen, but not in the cast.");
    return member.muted
      ? skipped(member.name, "muted", "Chosen, but muted.")
      : skipped(member.name, "over_max_replies", "Chosen, but past this scene's max-replies.");
  });
}

/** Adds the Director's cues to speakers that it did not choose. */
export function withCues(choice: SpeakerChoice, cues: readonly SpeakerTurn[]): SpeakerChoice {
  const cued = (turn: SpeakerTurn) =>
    cues.find(({ speakerId }) => speakerId === turn.speakerId) ?? turn;
  return { ...choice, plan: choice.plan.map(cued) };
}

/** A weak model fills a cue with its own task or an earlier reply, which the Writer then copies. */
export function withoutCopiedCues(choice: SpeakerChoice, { history }: Snapshot): SpeakerChoice {
  const replies = new CopyDetector(history.filter(isReply).slice(-4));
  const isCopied = (cue: string) => cue.startsWith("speaking_plan") || replies.copiedBy(cue);
  const plan = choice.plan.map((turn) => (isCopied(turn.cue) ? { ...turn, cue: "" } : turn));
  return { ...choice, plan };
}

/** Whether it is the Director who chooses the speakers of this scene's rounds. */
export const directorChooses = ({ cast, scene }: Snapshot): boolean =>
  scene.settings.replies === "director" && cast.filter(({ muted }) => !muted).length > 1;
