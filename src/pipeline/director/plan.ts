import { z } from "zod";
import { clip, lines, listOf, oneLine } from "../../lib/text.ts";
import { defuse } from "../../models/defuse.ts";
import { findAddressed } from "../../story/addressing.ts";
import {
  addressedBy,
  asksCast,
  type CastMember,
  castMemberNames,
  lastSpeaker,
  maySpeak,
  narratorOf,
  nextInRotation,
  repliedTo,
} from "../../story/cast.ts";
import type { Direction, ExchangeCause, SpeakerTurn } from "../../story/exchange.ts";
import { sameName } from "../../story/lookup.ts";
import { isReply, type PlayerLine, unansweredLines } from "../../story/message.ts";
import { CopyDetector } from "../../story/prose/repeats.ts";
import type { PassContext } from "../context.ts";
import { echoesPrompt } from "../echo.ts";
import { type ExchangeEvent, type Pass, skipped } from "../events.ts";
import { asList } from "../lenient.ts";
import type { Parameter } from "../prompt/schema.ts";
import type { Snapshot } from "../snapshot.ts";
import { CUE_LENGTH, planParameter } from "../tools.ts";

/** A provider may not hold a cue to its schema, so this many characters are the most that are kept. */
const LONGEST_CUE = 200;

export type SpeakerChoice = Pick<Direction, "plan" | "chosenBy">;

const turnOf = ({ id, name }: CastMember, cue = ""): SpeakerTurn => ({ speakerId: id, name, cue });

function choiceOf(chosenBy: Direction["chosenBy"], ...members: (CastMember | undefined)[]) {
  const plan = members.flatMap((member) => (member ? [turnOf(member)] : []));
  return { plan, chosenBy: plan.length > 0 ? chosenBy : "nobody" };
}

/** The speakers, if the command, the cast or the scene's settings leave the Director no choice. */
export function fixedSpeakers({ cast, history, scene }: Snapshot, occasion: ExchangeCause) {
  if ("speakerId" in occasion) {
    const member = cast.find(({ id }) => id === occasion.speakerId);
    if (occasion.kind === "retake") return choiceOf("kept", member);
    return choiceOf("floor", member?.out ? undefined : member);
  }
  const free = cast.filter(maySpeak);
  if (occasion.kind === "turns") {
    const members = occasion.speakerIds.map((id) => free.find((member) => member.id === id));
    return choiceOf("initiative", ...members);
  }
  if (free.length <= 1) return choiceOf("only_speaker", ...free);
  if (scene.settings.replies === "rotate")
    return choiceOf("rotation", nextInRotation(history, cast));
  return undefined;
}

/** A roll, or a line with an *action* in it. */
const isAction = ({ roll, text }: PlayerLine) => roll || /\*[^*]+\*/.test(text);

/**
 * The speakers without a Director: whoever was addressed, else a narrator if a player acted, else
 * whoever spoke last, since players mostly go on with them.
 * With no round to answer, the cast takes turns.
 */
export function fallbackSpeakers(
  { cast, history, recent, scene }: Snapshot,
  { kind }: ExchangeCause,
): SpeakerChoice {
  const round = unansweredLines(history);
  const addressed = addressedBy(round, cast).slice(0, scene.settings.maxReplies);
  if (addressed.length > 0) return choiceOf("addressed", ...addressed);
  const narrator = round.some(isAction) ? narratorOf(cast) : undefined;
  if (narrator) return choiceOf("narrator", narrator);
  const last = kind === "continue" && round.length === 0 ? undefined : lastSpeaker(recent, cast);
  return last ? choiceOf("spoke_last", last) : choiceOf("rotation", nextInRotation(history, cast));
}

/** The players who asked the cast something in the round. */
function askers({ cast, history, players }: Snapshot): string[] {
  const questions = unansweredLines(history).filter((it) => asksCast(it, cast, players));
  return [...new Set(questions.map(({ name }) => name))];
}

/** Whether silence would leave the players waiting: they asked for more, or asked the cast something. */
const needsReply = (snapshot: Snapshot, { kind }: ExchangeCause): boolean =>
  kind === "continue" || askers(snapshot).length > 0;

/**
 * Asks the Director who speaks or, if that is `fixed`, only for a cue. With `relays`, there are
 * decisions that the Writer learns of only through the cue, which may then be a sentence.
 */
export function speakersParameter(
  { snapshot, start }: PassContext,
  fixed: SpeakerChoice | undefined,
  relays: boolean,
): Parameter {
  const { cast, scene, history } = snapshot;
  const cueLength = relays ? LONGEST_CUE : CUE_LENGTH;
  const relay = relays && "The cast does not know the Major Decisions, so a cue must say them.";
  const given = fixed?.plan.map(({ name }) => name) ?? [];
  if (given.length > 0) {
    const text = lines(`${given.join(", then ")}.`, relay);
    return { ...planParameter(given, given.length, given.length, cueLength), text };
  }

  const names = cast.filter(maySpeak).map(({ name }) => name);
  const most = Math.min(scene.settings.maxReplies, names.length);
  const needed = needsReply(snapshot, start.occasion);
  const asking = askers(snapshot);
  const replies = unansweredLines(history).flatMap((line) => {
    const target = repliedTo(line, cast);
    return target ? [`${defuse(line.name)} is replying to ${target.name}.`] : [];
  });
  const from = names.length < cast.length ? names.join(", ") : "the cast";
  const text = lines(
    `${needed ? "at least one and " : ""}at most ${most} of ${from}.`,
    !needed && "Use [] only if nobody would react.",
    asking.length > 0 && `${defuse(listOf(asking))} asked something.`,
    ...new Set(replies),
    relay,
  );
  return { ...planParameter(names, most, needed ? 1 : 0, cueLength), text };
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
export function readPlan(value: unknown, { snapshot, start }: PassContext) {
  const { cast, scene, history } = snapshot;
  const replies = new CopyDetector(history.filter(isReply).slice(-4));
  const items = asList(value);
  const turns = new Map<string, SpeakerTurn>();
  for (const item of items) {
    const turn = looseTurn.safeParse(item).data;
    const member = turn && memberCalled(turn.speaker, cast);
    if (!member || !maySpeak(member) || turns.has(member.id)) continue;
    const cue = clip(oneLine(turn.cue), LONGEST_CUE);
    // A weak model fills a cue with its own task or an earlier reply, which the Writer then copies.
    const isCopied = echoesPrompt(cue, [], []) || replies.copiedBy(cue);
    turns.set(member.id, turnOf(member, isCopied ? "" : cue));
  }
  const silence = items.length === 0 && !needsReply(snapshot, start.occasion);
  if (turns.size === 0 && !silence) return undefined;
  return [...turns.values()].slice(0, scene.settings.maxReplies);
}

function skippedSpeakers(value: unknown, plan: readonly SpeakerTurn[], { cast }: Snapshot) {
  return asList(value).flatMap((item): ExchangeEvent | [] => {
    const name = oneLine(looseTurn.safeParse(item).data?.speaker ?? "");
    const member = memberCalled(name, cast);
    if (!name || plan.some(({ speakerId }) => speakerId === member?.id)) return [];
    if (!member) return skipped(clip(name, 80), "unknown_speaker", "Chosen, but not in the cast.");
    if (member.out) return skipped(member.name, "out", "Chosen, but out of the room.");
    return member.muted
      ? skipped(member.name, "muted", "Chosen, but muted.")
      : skipped(member.name, "over_max_replies", "Chosen, but past this scene's max-replies.");
  });
}

/** The speakers, given the Director's answer. If they are `fixed`, only its cues are used. */
export async function* readSpeakers(
  context: PassContext,
  value: unknown,
  fixed?: SpeakerChoice,
): Pass<SpeakerChoice> {
  const plan = readPlan(value, context);
  const cued = (turn: SpeakerTurn) => plan?.find((it) => it.speakerId === turn.speakerId) ?? turn;
  if (fixed) return { ...fixed, plan: fixed.plan.map(cued) };
  yield* skippedSpeakers(value, plan ?? [], context.snapshot);
  if (plan) return { plan, chosenBy: "director" };
  yield skipped("Speaking plan", "useless_plan", "The Director named nobody who can speak.");
  return fallbackSpeakers(context.snapshot, context.start.occasion);
}

/** Whether it is the Director who chooses the speakers of this scene's rounds. */
export const directorChooses = ({ cast, scene }: Snapshot): boolean =>
  scene.settings.replies === "director" && cast.filter(maySpeak).length > 1;
