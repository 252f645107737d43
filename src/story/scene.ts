import { z } from "zod";
import { hitSchema } from "./limits.ts";
import { arrivalsSchema, ROOT } from "./message.ts";
import { rosterSchema } from "./roster.ts";
import { changeSchema } from "./state/state.ts";

export const CAST_LIMIT = 25;
export const NOTE_LIMIT = 2000;
export const TITLE_LIMIT = 100;
export const PREMISE_LIMIT = 4000;
export const LINES_LIMIT = 1000;
/** In minutes. */
export const LONGEST_TIME_LIMIT = 7 * 24 * 60;

export const sceneSettingsSchema = z.object({
  replies: z.enum(["director", "rotate", "manual"]).default("director"),
  maxReplies: z.number().default(3),
  rounds: z.enum(["quick", "everyone", "go"]).default("quick"),
  /** Minutes from a round's first message after which nobody is waited for. */
  timeLimit: z.number().default(10),
  /** Seconds of quiet that close a round. */
  wait: z.number().default(3),
  stream: z.enum(["live", "final"]).default("live"),
  context: z.enum(["private", "shared"]).default("private"),
  controls: z.enum(["owner", "players"]).default("players"),
  /** A regeneration keeps its decisions' outcomes. */
  fairDice: z.boolean().default(false),
  workflow: z.enum(["none", "translate"]).default("none"),
  language: z.string().default(""),
  /** What the story never includes. */
  lines: z.string().default(""),
});

const roleSchema = z.object({
  characterId: z.string(),
  muted: z.boolean(),
  /** Stands in for the card's description in this scene, unless empty. */
  sheet: z.string(),
});

/** Writing this one record commits a change to the story. */
export const sceneSchema = z.object({
  id: z.string(),
  serverId: z.string(),
  channelId: z.string(),
  ownerId: z.string(),
  title: z.string(),
  premise: z.string(),
  startedAt: z.number(),
  /** Pins its macros' dice. A checkpoint keeps it, so that its cards read the same. */
  seed: z.string(),
  /** Counts the times that it has been put in play. Posts of an earlier run are left alone. */
  run: z.number(),
  status: z.enum(["playing", "paused", "ended", "saved"]),
  settings: sceneSettingsSchema,
  /** The ready-made set-up that it was started from, whose cast and fragments it has. */
  setup: z.string().optional(),
  cast: z.array(roleSchema),
  /** By key: the fragments that the owner has switched on or off for this scene. */
  fragments: z.record(z.string(), z.boolean()),
  /** The ids of the server's lorebooks that are attached to it. */
  lorebooks: z.array(z.string()).default([]),
  /** The owner's private note for the next exchange, or empty. */
  note: z.string(),
  /** Whether the owner wants the Inspector after each exchange. */
  following: z.boolean(),
  /** The last message of the active branch. */
  head: z.number(),
  /** The heads that undo and replay have left, latest last. */
  leftBehind: z.array(z.number()),
  /** The fragments with state on any branch, under their last label. */
  savedState: z.array(z.object({ id: z.string(), label: z.string() })),
  /** The owner's last few changes to state that came at a busy moment, waiting for Retry. */
  heldCorrections: z.array(
    changeSchema
      .pick({ fragment: true, op: true, entry: true, text: true })
      .extend({ ticket: z.string() }),
  ),
  /** The highest ids in use. Records are numbered, so these also list all that a scene holds. */
  lastMessage: z.number(),
  lastExchange: z.number(),
  /** The open round: stored, but not yet in the tree. */
  arrivals: arrivalsSchema,
  /** Someone has used `/go` on the open round. */
  called: z.boolean().default(false),
  roster: rosterSchema.prefault({}),
  /** After an X-card: what to stay away from, for how many more exchanges, and if none has yet. */
  steering: z
    .object({
      avoid: z.string(),
      exchanges: z.number(),
      fresh: z.boolean(),
      /** Where it left the story. Another X-card there is about the same reply. */
      at: z.number().optional(),
    })
    .nullable()
    .default(null),
  /** After failed summaries: how many in a row, and the exchanges to let pass before another try. */
  summaryRest: z.object({ failures: z.number(), exchanges: z.number() }).optional(),
  /** The limits that have held a round back, until they lift. */
  hits: z.array(hitSchema).optional(),
  /** An exchange that has not finished: it is running, was interrupted, or waits for Retry. */
  underway: z
    .object({
      exchange: z.number(),
      failure: z.string().optional(),
      payers: z.array(z.string()).optional(),
    })
    .nullable(),
});

export type SceneSettings = z.infer<typeof sceneSettingsSchema>;
export type CastRole = z.infer<typeof roleSchema>;
export type Scene = z.infer<typeof sceneSchema>;

/** The owner of a scene whose owner has erased their data. */
export const NOBODY = "";

export const mentionOwner = ({ ownerId }: Scene): string =>
  ownerId === NOBODY ? "nobody" : `<@${ownerId}>`;

export const isOpen = ({ status }: Scene): boolean => status === "playing" || status === "paused";

type Particulars =
  "id" | "serverId" | "channelId" | "ownerId" | "title" | "premise" | "startedAt" | "cast";

export function newScene(particulars: Pick<Scene, Particulars>): Scene {
  return {
    ...particulars,
    seed: particulars.id,
    run: 1,
    status: "playing",
    settings: sceneSettingsSchema.parse({}),
    fragments: {},
    lorebooks: [],
    note: "",
    following: false,
    head: ROOT,
    leftBehind: [],
    savedState: [],
    heldCorrections: [],
    lastMessage: ROOT,
    lastExchange: 0,
    arrivals: [],
    called: false,
    roster: rosterSchema.parse({}),
    steering: null,
    underway: null,
  };
}
