import type { Capacity } from "../../models/model.ts";
import type { ReplyLength } from "../../story/scene.ts";

/** What a cap is worked out from, in tokens. */
interface Budget {
  context: number;
  /** The context in estimated tokens, which is how texts are measured. */
  estimated: number;
  /** What the answer, the system text and the speaker's own sections leave for the story. */
  left: number;
}

interface Row {
  /**
   * The last message holds the `notes`, then the round, then the `task`. A section placed in `free`
   * has no text: it is room that the prompt leaves unused.
   */
  place: "system" | "history" | "notes" | "task" | "free";
  /** Its text is all Troupe's own, and names Troupe's tags. Every other section is defused. */
  namesTags?: true;
  /** The most tokens that the section may take, however much room there is. */
  cap?(budget: Budget): number;
  /**
   * When the section gives way in a prompt that is too long, lowest first. History loses its
   * oldest messages, the round is shortened, and any other is left out. One without a number stays.
   */
  shrinks?: number;
}

/** Every section of a prompt. Within each place they appear in this order. */
const SECTIONS = {
  /** First, so that a server keeps this prompt beside the scene's shared one. See `writer/call.ts`. */
  ownSheet: { place: "system" },
  rules: { place: "system", namesTags: true },
  agentTasks: { place: "system" },
  styleAdvice: { place: "system" },
  premise: { place: "system" },
  cast: { place: "system" },
  /** These two follow all that cards say, so as to outrank it. */
  tableRules: { place: "system" },
  contentRules: { place: "system" },
  /** Arcs keep it well under its cap, unless they fail. See `roomForSummaries`. */
  summary: { place: "system", cap: ({ estimated }) => estimated / 4 },

  history: { place: "history", shrinks: 1 },
  /** The round being answered, and the replies to it so far. */
  round: { place: "history", shrinks: 3 },

  // The Director and the Writer both get the next five, so the Writer often finds them cached. Lore
  // is the last of them, since the round can change it after the others have been warmed.
  authorsNote: { place: "notes" },
  players: { place: "notes", cap: ({ estimated }) => estimated / 4 },
  outOfRoom: { place: "notes" },
  state: { place: "notes", cap: ({ left }) => left * 0.55 },
  lore: { place: "notes", cap: ({ estimated, left }) => Math.min(estimated / 4, left / 2) },
  sheet: { place: "notes" },
  cardStyle: { place: "notes" },
  characterNote: { place: "notes" },
  postHistory: { place: "notes" },
  /** `/memory add` holds it to `ALWAYS_PIN_TOKENS`, so nothing of it is ever left out. */
  pins: { place: "notes" },
  whispers: { place: "notes", cap: ({ context }) => context / 10 },
  earlierTry: { place: "notes" },
  rankInNotes: { place: "notes" },
  /** The typed pins that the round touches. They have the first claim on the room for `recall`. */
  touchedPins: { place: "notes" },
  /** Last, since the round decides it. It takes only the room that history leaves, and defuses itself. */
  recall: {
    place: "notes",
    namesTags: true,
    cap: ({ context, estimated }) => Math.min(context, estimated) * Math.min(0.1, 1600 / context),
  },

  initiative: { place: "task" },
  decisions: { place: "task" },
  moods: { place: "task" },
  directorFields: { place: "task" },
  cue: { place: "task" },
  language: { place: "task" },
  styleReminder: { place: "task" },
  ownerNote: { place: "task" },
  retake: { place: "task" },
  editRequest: { place: "task" },
  limits: { place: "task" },
  alreadyDecided: { place: "task" },
  task: { place: "task" },

  /**
   * Room for the Editor's calls, which extend the Writer's request. It has a cap because, in a small
   * context, an edit that does not fit is better than a reply with no history.
   */
  edits: { place: "free", shrinks: 2, cap: ({ context }) => context / 5 },
  /** More room for a rewrite fragment, whose answer is a whole reply and not a few patches. */
  rewrites: { place: "free", shrinks: 2, cap: ({ context }) => context / 8 },
  margin: { place: "free" },
} satisfies Record<string, Row>;

export type SectionName = keyof typeof SECTIONS;

/** The sections that a call adds to the prefix. */
export type CallSectionName = {
  [Name in SectionName]: (typeof SECTIONS)[Name]["place"] extends "system" | "history"
    ? never
    : Name;
}[SectionName];

export const layoutOf = (name: SectionName): Row => SECTIONS[name];

export const SECTION_ORDER = Object.keys(SECTIONS) as SectionName[];

export const SHRINK_ORDER = SECTION_ORDER.filter((name) => layoutOf(name).shrinks).sort(
  (a, b) => Number(layoutOf(a).shrinks) - Number(layoutOf(b).shrinks),
);

export function capOf(name: SectionName, { context, scale }: Capacity, left = Infinity): number {
  const cap = layoutOf(name).cap?.({ context, estimated: Math.floor(context / scale), left });
  return Math.max(0, Math.floor(cap ?? Infinity));
}

/** The most that the `always` pins of one call may take. It is fixed, since a scene can change its model. */
export const ALWAYS_PIN_TOKENS = 400;

/** Each leaves room for a language that takes three times the tokens of English. */
const REPLY_TOKENS: Record<ReplyLength, number> = {
  line: 160,
  short: 400,
  medium: 1200,
  long: 2400,
};

/** The cap on a reply. */
export const replyTokens = (context: number, length: ReplyLength = "medium"): number =>
  Math.min(REPLY_TOKENS[length], Math.floor(context / (length === "long" ? 3 : 4)));

/** The room that a scene keeps for a reply. It is never less than usual, since a rewrite may ask for more. */
export const replyRoom = (context: number, length?: ReplyLength): number =>
  Math.max(replyTokens(context), replyTokens(context, length));

/** The length that is asked of an arc, or of a chapter that covers `tokens`: about a tenth as much. */
export const summaryWords = (context: number, tokens = Infinity): number =>
  Math.floor(Math.min(400, Math.max(80, context / 60), Math.max(60, tokens / 16)));

/** Who can be asked, and the most tokens that their answer may take. */
export const ANSWER_TOKENS = {
  writer: replyRoom,
  agent: (context) => replyTokens(context),
  recap: (context) => replyTokens(context),
  // The same text can take three times the tokens in another language.
  translation: (context) => Math.min(replyTokens(context) * 3, Math.floor(context / 2)),
  // An edit is JSON, which takes more tokens than the same words as prose.
  editor: (context, length) => Math.floor(replyRoom(context, length) * 1.5),
  // A word takes up to 3.6 tokens in Polish, Ukrainian or Korean, and models write more than asked.
  summary: (context) => summaryWords(context) * 5,
} satisfies Record<string, (context: number, length?: ReplyLength) => number>;

/** Tokens to leave free for text that is not written yet, or whose size is only estimated. */
export const SPARE_TOKENS = {
  /** The Writer's task and the coming round, when history's room is worked out ahead of both. */
  nextExchange: (context: number) => 500 + replyTokens(context) / 2,
  editorTask: 300,
  recap: 99,
};

/** The tokens of history, out of its `room`, at three points. A small room is used more fully. */
export const HISTORY_TOKENS = {
  /** What a trim leaves. It frees much at once, since each trim costs the prompt cache. */
  afterTrim: (room: number) => room * 0.6,
  /** When a chapter is due, and what it leaves word for word. */
  beforeChapter: (room: number) => Math.min(room, room * 0.8 + 1000),
  afterChapter: (room: number) => Math.min(room * 0.3, room * 0.2 + 500),
};

/** A chapter of less would cost a call and the cache too often, where sheets leave little room. */
export const leastToSummarise = (context: number): number => context / 6;

/** An edit that has fewer tokens than this left for its answer is not asked for. */
export const LEAST_EDIT_TOKENS = 100;

/** What a provider counts for opening and closing a tool call. */
const TOOL_CALL_WRAPPING = 30;

/** The lowest cap on any other tool call: a model may exceed the schema, or say a few words first. */
export const LEAST_CALL_TOKENS = 400;

/** The cap on a call that asks only who speaks. A speaker takes under 40, or 60 in indented JSON. */
export const planTokens = (speakers: number): number => 60 * speakers + TOOL_CALL_WRAPPING;
