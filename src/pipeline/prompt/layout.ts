import type { Capacity } from "../../models/model.ts";

/** What a cap is worked out from, in tokens. */
interface Budget {
  context: number;
  /** The context in estimated tokens, which is how texts are measured. */
  estimated: number;
  /** What the answer, the system text and the speaker's own sections leave for the story. */
  left: number;
}

interface Row {
  /** A section placed in `free` has no text: it is room that the prompt leaves unused. */
  place: "system" | "history" | "last" | "free";
  /** The most tokens that the section may take, however much room there is. */
  cap?(budget: Budget): number;
  /**
   * When the section gives way in a prompt that is too long, lowest first. One in `history` loses
   * its oldest messages, and any other is left out. A section without a number always stays.
   */
  shrinks?: number;
}

/** Every section of a prompt. Within each place they appear in this order. */
const SECTIONS = {
  rules: { place: "system" },
  styleAdvice: { place: "system" },
  premise: { place: "system" },
  cast: { place: "system" },
  summary: { place: "system" },

  history: { place: "history", shrinks: 1 },
  /** The round being answered, and the replies to it so far. */
  round: { place: "history", shrinks: 3, cap: ({ left }) => left },

  // The Director and the Writer both get the next four, so the Writer often finds them cached.
  decisions: { place: "last" },
  players: { place: "last" },
  lore: { place: "last", cap: ({ estimated, left }) => Math.min(estimated / 4, left / 2) },
  state: { place: "last" },
  sheet: { place: "last" },
  cardStyle: { place: "last" },
  characterNote: { place: "last" },
  whispers: { place: "last", cap: ({ context }) => context / 10 },
  moods: { place: "last" },
  directorFields: { place: "last" },
  ownerNote: { place: "last" },
  cue: { place: "last" },
  retake: { place: "last" },
  length: { place: "last" },
  editRequest: { place: "last" },
  /** The content rules follow all that cards and fragments say, so as to outrank it. */
  contentRules: { place: "last" },
  alreadyDecided: { place: "last" },
  task: { place: "last" },

  /**
   * Room for the Editor's calls, which extend the Writer's request. It has a cap because, in a small
   * context, an edit that does not fit is better than a reply with no history.
   */
  edits: { place: "free", shrinks: 2, cap: ({ context }) => context / 5 },
  margin: { place: "free" },
} satisfies Record<string, Row>;

export type SectionName = keyof typeof SECTIONS;

/** The sections that a call adds to the prefix. */
export type CallSectionName = {
  [Name in SectionName]: (typeof SECTIONS)[Name]["place"] extends "last" | "free" ? Name : never;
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

export const replyTokens = (context: number): number => Math.min(1200, Math.floor(context / 4));

export const summaryWords = (context: number): number => Math.min(600, Math.floor(context / 25));

/** Who can be asked, and the most tokens that their answer may take. */
export const ANSWER_TOKENS = {
  writer: replyTokens,
  agent: replyTokens,
  recap: replyTokens,
  // An edit is JSON, which takes more tokens than the same words as prose.
  editor: (context) => Math.floor(replyTokens(context) * 1.5),
  // A word takes up to 3.6 tokens in Polish, Ukrainian or Korean.
  summary: (context) => Math.max(replyTokens(context), Math.ceil(summaryWords(context) * 3.6)),
} satisfies Record<string, (context: number) => number>;

/** Tokens to leave free for text that is not written yet, or whose size is only estimated. */
export const SPARE_TOKENS = {
  /** The Writer's task and the coming round, when history's room is worked out ahead of both. */
  nextExchange: (context: number) => 500 + replyTokens(context) / 2,
  editorTask: 300,
  recap: 99,
};

/** Shares of the room for history. */
export const HISTORY_SHARES = {
  /** What a trim leaves. It frees much at once, since each trim costs the prompt cache. */
  afterTrim: 0.6,
  /** How full history may get before a summary is written. */
  beforeSummary: 0.8,
  /** What a summary leaves word for word. */
  afterSummary: 0.3,
};

/** A summary of less would cost a call and the cache too often, where sheets leave little room. */
export const leastToSummarise = (context: number): number => context / 8;

/** An edit that has fewer tokens than this left for its answer is not asked for. */
export const LEAST_EDIT_TOKENS = 100;

/** The lowest cap on a tool call: a model may exceed the schema, or say a few words first. */
export const LEAST_CALL_TOKENS = 400;
