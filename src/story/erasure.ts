import { z } from "zod";
import { type ErasedMember, isTheirName, othersState } from "./erased-member.ts";
import type { Exchange } from "./exchange.ts";
import { COMMON_RULES, eraseFields, othersLines, RULES_BY_KIND } from "./field-rules.ts";
import { exchangeWithoutTexts } from "./gone/remove.ts";
import { initiativeWithout } from "./initiative/record.ts";
import type { Message } from "./message.ts";
import { withoutDraftsFrom } from "./npc.ts";
import { notesBy, wasEverOwner } from "./owners.ts";
import { withoutId } from "./roster.ts";
import { NO_OWNER, type Scene } from "./scene.ts";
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
  z.object({ kind: z.literal("scene"), sceneId: z.string() }),
  z.object({ kind: z.literal("avatars"), hashes: z.array(z.string()) }),
]);

export type Erasure = z.infer<typeof erasureSchema>;

/** A message with the member erased. `theirLatest` is the last that has their words, up to this one. */
export function messageWithout(
  message: Message,
  who: ErasedMember,
  theirLatest: number | undefined,
) {
  const rules = { ...COMMON_RULES, ...RULES_BY_KIND[message.kind] };
  return eraseFields<Message>(message, rules, { ...who, theirLatest });
}

/** Drops all text that a model read or wrote, which may repeat the member. Speakers and draws stay. */
export function exchangeWithout(exchange: Exchange, who: ErasedMember): Exchange {
  const left = exchangeWithoutTexts(exchange, () => true);
  const { occasion, judged, direction, steps } = left;
  return {
    ...left,
    occasion:
      occasion.kind === "retake" ? { ...occasion, instruction: "", previous: "" } : occasion,
    note: "",
    judged: judged && {
      ...judged,
      rulings: judged.rulings
        .filter(({ player }) => !isTheirName(who, player))
        .map((ruling) => ({ ...ruling, question: "", guidance: "", levels: undefined })),
    },
    direction: direction && {
      ...direction,
      moods: [],
      droppedMoods: [],
      changes: othersState(exchange.direction?.changes ?? [], who),
    },
    lore: undefined,
    recall: undefined,
    steps: steps.map(({ name, ms, tool, usage, problem }) => ({ name, ms, tool, usage, problem })),
    skips: [],
  };
}

export function sceneWithout(scene: Scene, who: ErasedMember): Scene {
  const { roster, underway } = scene;
  const others = (ids: readonly string[]) => withoutId(ids, who.memberId);
  const notes = notesBy(scene, who.memberId);
  return {
    ...scene,
    cast: withoutDraftsFrom(scene.cast, who.memberId),
    arrivals: othersLines(scene.arrivals, who),
    roster: {
      ...roster,
      invited: others(roster.invited),
      // `removed` keeps the member's id, or erasing would let them back into the scene.
      left: others(roster.left),
      passed: others(roster.passed),
      expected: roster.expected.filter(({ id }) => id !== who.memberId),
    },
    players: scene.players.filter(({ memberId }) => memberId !== who.memberId),
    party: scene.party?.filter(({ memberId }) => memberId !== who.memberId),
    initiative: scene.initiative && initiativeWithout(scene.initiative, who.memberId),
    savedState: scene.savedState.filter(({ id }) => !isTheirName(who, playerOf(id))),
    heldCorrections: wasEverOwner(scene, who.memberId)
      ? []
      : othersState(scene.heldCorrections, who),
    hits: scene.hits?.filter(({ memberId }) => memberId !== who.memberId),
    notified: others(scene.notified),
    pings: scene.pings.map((ping) => ({ ...ping, memberIds: others(ping.memberIds) })),
    underway: underway && { ...underway, payers: underway.payers && others(underway.payers) },
    ownerId: scene.ownerId === who.memberId ? NO_OWNER : scene.ownerId,
    coOwnerIds: others(scene.coOwnerIds),
    formerOwnerIds: others(scene.formerOwnerIds),
    followerIds: others(scene.followerIds),
    ...("note" in notes && { note: "", noteBy: undefined }),
    ...("authorsNote" in notes && {
      settings: { ...scene.settings, note: "" },
      authorsNoteBy: undefined,
    }),
  };
}
