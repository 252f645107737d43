import type { ChatModel, ChatRequest, OnWait, Usage } from "../model.ts";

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
  confidence?: number;
  /** Only for a score: from 0 to the highest level, and fractional. */
  score?: number;
  /** The odds were not measured: a chat model wrote them, or they were worked out from a bare answer. */
  estimated?: boolean;
}

export interface Judgement {
  /** One for each question, in order. Undefined where the answer was missing or unusable. */
  answers: (JudgeAnswer | undefined)[];
  usage: Usage;
}

interface Pace {
  /** The most questions that one `ask` should hold, since they are answered or lost together. */
  questions: number;
  /** How many `ask`s may run side by side. */
  atOnce: number;
  /** How long an exchange's decisions may take in all. */
  waitMs: number;
}

/**
 * Requests share one deadline, so any that waited for another would lose that time. A chat model needs a
 * call for each question, and on a home machine takes them one by one, so it has longer.
 */
export const JUDGE_LIMITS = {
  systemone: { questions: 32, atOnce: Infinity, waitMs: 6000 },
  chat: { questions: 1, atOnce: 32, waitMs: 20_000 },
  localChat: { questions: 1, atOnce: 1, waitMs: 120_000 },
} satisfies Record<string, Pace>;

export interface Judge {
  readonly name: string;
  /** May change during `waitForSlot`, which finds out whether the server is local. */
  readonly pace: Pace;
  /** Tells one Judge's answers from another's: a digest of its kind, URL and model. */
  readonly identity: string;
  /** What is known of the endpoint's habits, as clauses for `troupe doctor`. */
  describeProfile?(): string[];
  reportsCost?: ChatModel["reportsCost"];
  /**
   * Waits for a slot at the server, and resolves with the function that frees it. Call it before a
   * deadline starts, so that queueing does not count. Rejects as `ask` does.
   */
  waitForSlot?(signal: AbortSignal, onWait?: OnWait): Promise<() => void>;
  /**
   * Asks questions about one situation, without retrying. The caller owns the deadline, through
   * the signal. Throws `ModelError`, or the signal's reason once it is aborted.
   */
  ask(
    situation: string,
    questions: readonly JudgeQuestion[],
    signal: AbortSignal,
    beforeSend?: ChatRequest["beforeSend"],
    onBilled?: ChatRequest["onBilled"],
  ): Promise<Judgement>;
}
