import type { ChatRequest } from "../models/chat.ts";
import type { Direction, Edit, Exchange, Problem, Skip, Step } from "../story/exchange.ts";
import type { LoreRecord } from "../story/lore/record.ts";
import type { Reply, Speaker } from "../story/message.ts";
import type { Hearing } from "../story/rulings.ts";
import type { Change } from "../story/state/state.ts";

/** A request as it was sent, and the message that its history starts at. */
export interface Sent {
  request: ChatRequest;
  from: number;
}

export type ExchangeEvent =
  /** `fault` is a failure for the host to know of, which the record has as a skip instead. */
  | { type: "step"; step: Step; sent?: Sent | undefined; fault?: Problem | undefined }
  /** What the last step did to the reply. */
  | { type: "edited"; edits: Edit[] }
  | { type: "skipped"; skip: Skip }
  /** History no longer fits: from now on this branch's prompts start at `horizon`. */
  | { type: "trimmed"; horizon: number }
  | { type: "recalled"; lore: LoreRecord }
  | { type: "heard"; hearing: Hearing }
  /** Comes again when the order of the speakers changes. */
  | { type: "directed"; direction: Direction }
  | { type: "writing"; speaker: Speaker }
  /** The whole reply so far. Empty text takes back a draft that has been given up. */
  | { type: "draft"; speaker: Speaker; text: string }
  | {
      type: "reply";
      reply: Pick<Reply, "speaker" | "text" | "shown" | "feedback" | "turn" | "ledger" | "changes">;
    }
  /** No more replies are coming. */
  | { type: "spoken" }
  /** What the after-reply update changed, and whose cooldown that starts. */
  | { type: "updated"; changes: Change[]; acted: string[] }
  /** A fault of Troupe's own cost the exchange one pass. */
  | { type: "broke"; error: unknown }
  /** The Writer gave no reply. `reason` is fit to show to the table. */
  | { type: "failed"; reason: string };

/** A part of the pipeline: it reports as it goes and hands its result to the next part. */
export type Pass<Result> = AsyncGenerator<ExchangeEvent, Result>;

export const skipped = (subject: string, code: string, text: string): ExchangeEvent => ({
  type: "skipped",
  skip: { subject, code, text },
});

export const missingRequired = (label: string, by: "Director" | "Agent"): ExchangeEvent =>
  skipped(label, "missing_required", `It is required, but the ${by} gave nothing usable.`);

/** Only the Writer may fail a reply. Should any other pass throw, `fallback` is its result. */
export async function* optionalPass<T>(name: string, pass: Pass<T>, fallback: T): Pass<T> {
  try {
    return yield* pass;
  } catch (error) {
    yield { type: "broke", error };
    yield skipped(name, "internal_error", "Something went wrong in Troupe. See the host's log.");
    return fallback;
  }
}

/** An exchange's record, with what the event adds to it. */
export function recorded(exchange: Exchange, event: ExchangeEvent): Exchange {
  switch (event.type) {
    case "step":
      return { ...exchange, steps: [...exchange.steps, event.step] };
    case "edited": {
      const last = exchange.steps.slice(-1).map((step) => ({ ...step, edits: event.edits }));
      return { ...exchange, steps: [...exchange.steps.slice(0, -1), ...last] };
    }
    case "skipped": {
      const { subject, text } = event.skip;
      const known = exchange.skips.some((skip) => skip.subject === subject && skip.text === text);
      return known ? exchange : { ...exchange, skips: [...exchange.skips, event.skip] };
    }
    case "recalled":
      return { ...exchange, lore: event.lore };
    case "heard":
      return { ...exchange, hearing: event.hearing };
    case "directed":
      return { ...exchange, direction: event.direction };
    default:
      return exchange;
  }
}
