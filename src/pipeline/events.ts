import type { Direction, Step } from "../story/exchange.ts";
import type { Speaker } from "../story/message.ts";

export type ExchangeEvent =
  | { type: "step"; step: Step }
  /** History no longer fits: from now on this branch's prompts start at `horizon`. */
  | { type: "trimmed"; horizon: number }
  | { type: "directed"; direction: Direction }
  | { type: "writing"; speaker: Speaker }
  /** The whole reply so far. */
  | { type: "draft"; speaker: Speaker; text: string }
  | { type: "reply"; speaker: Speaker; text: string; turn: number }
  /** The Writer gave no reply. `reason` is fit to show to the table. */
  | { type: "failed"; reason: string };

/** A part of the pipeline: it reports as it goes and hands its result to the next part. */
export type Pass<Result> = AsyncGenerator<ExchangeEvent, Result>;
