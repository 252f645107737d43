import type { Usage } from "./chat.ts";

export interface JudgeQuestion {
  type: "noul" | "choice" | "score";
  instructions: string;
  /** In authored order: "true" then "false" for yes/no, and "0", "1"… for a score. */
  options: readonly { name: string; meaning: string }[];
}

export interface JudgeAnswer {
  /** One for each option, in the question's order. They add up to 1. */
  odds: number[];
  /** Absent for yes/no. */
  confidence?: number | undefined;
  /** Only for a score: from 0 to the highest level, and fractional. */
  score?: number | undefined;
  /** The odds are what a chat model said they were, not what a classifier measured. */
  estimated?: boolean | undefined;
}

export interface Judgement {
  /** One for each question, in order. Undefined where the answer was missing or unusable. */
  answers: (JudgeAnswer | undefined)[];
  usage: Usage;
}

export interface Pace {
  /** The most questions that one `ask` should hold, since they are answered or lost together. */
  questions: number;
  /** How long an exchange's decisions may take in all. */
  waitMs: number;
}

/** A chat model takes a call for each question, and a local one makes its calls in turn. */
export const PACES = {
  systemone: { questions: 32, waitMs: 6000 },
  chat: { questions: 1, waitMs: 20_000 },
} satisfies Record<string, Pace>;

export interface Judge {
  readonly name: string;
  readonly pace: Pace;
  /** Tells one Judge's answers from another's: a digest of its kind, URL and model. */
  readonly identity: string;
  /**
   * Where calls queue: waits for a turn, to be taken before a deadline starts, and resolves with
   * what ends it. Rejects only with the signal's reason.
   */
  takeTurn?(signal: AbortSignal): Promise<() => void>;
  /**
   * Asks questions about one situation, without retrying. The caller owns the deadline, through
   * the signal. Throws `ModelError`, or the signal's reason once it is aborted.
   */
  ask(
    situation: string,
    questions: readonly JudgeQuestion[],
    signal: AbortSignal,
  ): Promise<Judgement>;
}
