import type { CastMember } from "../../story/cast.ts";
import type { StepProblem } from "../../story/exchange.ts";
import { withoutHidden } from "../../story/hidden-text.ts";
import { currentRequest, isReply } from "../../story/message.ts";
import { CopyDetector } from "../../story/prose/repeats.ts";
import { asksForRepeat } from "../cleaning/wording.ts";
import type { PassContext } from "../context.ts";
import { currentMacros } from "../prompt/expand.ts";
import { sheetOf } from "../prompt/sheets.ts";

/** Why a reply is not fit to post. `problem` is for people, and `advice` for the model's next try. */
export interface Flaw {
  problem: StepProblem;
  advice: string;
}

const flaw = (code: string, text: string, advice: string): Flaw => ({
  problem: { code, text },
  advice,
});

export const EMPTY_REPLY = flaw(
  "empty_reply",
  "The model wrote nothing for this character.",
  "Your last try was empty. Write at least one sentence.",
);

const ONLY_OTHERS = flaw(
  "only_others",
  "The model wrote only lines for players or other characters.",
  "Your last try spoke for someone else. Write only what this character says and does.",
);

const REPEATED = flaw(
  "repeated_reply",
  "The model repeated an earlier reply almost word for word.",
  "Your last try repeated an earlier reply. Write what happens next, in new words.",
);

const COPIED_INSTRUCTIONS = flaw(
  "copied_instructions",
  "The model copied out its instructions instead of replying.",
  "Your last try copied these instructions. Write the story itself.",
);

const NO_WORDS = flaw(
  "no_words",
  "The model wrote only punctuation or markup.",
  "Your last try had no words in it. Write at least one sentence.",
);

const ONLY_CALL = flaw(
  "only_call",
  "The model called a tool instead of writing.",
  "Your last try called a tool. Write the story itself, as plain text.",
);

const FLAWS = [EMPTY_REPLY, ONLY_OTHERS, REPEATED, COPIED_INSTRUCTIONS, NO_WORDS, ONLY_CALL];

export const ALL_ADVICE = FLAWS.map(({ advice }) => advice);

export const isCopy = (flaw: Flaw): boolean => flaw === REPEATED || flaw === COPIED_INSTRUCTIONS;

/** How many of the latest replies a new one is compared with, besides the greeting. */
const REPLIES_COMPARED = 30;

const MARKUP = /<\/?[a-z_]{1,20}(?: [^<>=]{1,20}=[^<>]{0,200}| ?\/)?>|```\w*|&\w{2,8};/g;

const hasWords = (text: string) =>
  /[\p{L}\p{N}\p{Extended_Pictographic}]/u.test(withoutHidden(text).replace(MARKUP, ""));

/** Finds what is wrong with the tries at one reply. */
export class FlawFinder {
  readonly #replies: CopyDetector;
  /** The speaker's sheet and the premise, which a weak model reads out in place of a reply. */
  readonly #sheet: CopyDetector;

  constructor({ snapshot, newReplies }: PassContext, member: CastMember) {
    const replies = [...snapshot.history.filter(isReply), ...newReplies.map((text) => ({ text }))];
    const compared = replies.filter((_, at) => at === 0 || at >= replies.length - REPLIES_COMPARED);
    const wanted = currentRequest(snapshot.history).some(({ text }) => asksForRepeat(text));
    this.#replies = new CopyDetector(wanted ? [] : compared);
    this.#sheet = new CopyDetector([
      { text: `${sheetOf(member, currentMacros(snapshot))}\n${snapshot.scene.premise}` },
    ]);
  }

  /** Whether the start of a reply looks like one that will be given up. */
  looksFlawed(start: string): boolean {
    return (
      !hasWords(start) || this.#replies.maybeCopiedBy(start) || this.#sheet.maybeCopiedBy(start)
    );
  }

  /** Whether the start of a reply is flawed however it goes on. */
  isSurelyFlawed(start: string): boolean {
    return this.#replies.surelyCopiedBy(start) || this.#sheet.surelyCopiedBy(start);
  }

  /** The flaw in a finished reply. `text` is what cleaning left, and `removed` is what it took out. */
  flawIn(text: string, removed: readonly StepProblem[]): Flaw | undefined {
    if (!hasWords(text)) {
      if (removed.some(({ code }) => code === "spoke_for_other")) return ONLY_OTHERS;
      if (removed.some(({ code }) => code === "copied_instructions")) return COPIED_INSTRUCTIONS;
      if (removed.some(({ code }) => code === "other_turn")) return ONLY_OTHERS;
      if (removed.some(({ code }) => code === "stray_call")) return ONLY_CALL;
      return text ? NO_WORDS : EMPTY_REPLY;
    }
    if (this.#replies.copiedBy(text)) return REPEATED;
    return this.#sheet.copiedBy(text) ? COPIED_INSTRUCTIONS : undefined;
  }
}
