import type { Chunk, Token } from "../chat/chunks.ts";
import { Connection } from "../chat/connection.ts";
import { OnlyReasoned } from "../chat/reasoning.ts";
import { readAnswer } from "../chat/tool-answer.ts";
import { addUsage, type Endpoint, type OnWait, type Usage } from "../chat.ts";
import { EndpointError } from "../http/faults.ts";
import type { ConnectionOptions } from "../http/options.ts";
import { isLocal } from "../http/providers.ts";
import {
  type JudgeAnswer,
  type Judgement,
  type JudgeQuestion,
  PACES,
  type Pace,
} from "../judge.ts";
import { hasAlternatives, measuredOdds, statedOdds } from "./chat-judge-odds.ts";
import { askForLetter, askForOdds, LETTERS, labelsOf, oddsTool } from "./chat-judge-prompt.ts";
import { answerFrom } from "./odds.ts";

/** What the questions of one ask share. */
interface Sitting {
  situation: string;
  signal: AbortSignal;
  usage: Usage;
}

/** Puts a Judge's questions to a chat model, and remembers whether it gives logprobs. */
export class ChatJudge {
  readonly #connection: Connection;
  /** Undefined until the endpoint has shown it, one way or the other. */
  #givesLogprobs: boolean | undefined;
  #takesSchema: boolean | undefined;

  constructor(endpoint: Endpoint, options: ConnectionOptions) {
    this.#connection = new Connection(endpoint, { ...options, retries: 0 });
  }

  get pace(): Pace {
    return isLocal(this.#connection.profile.provider) ? PACES.localChat : PACES.chat;
  }

  /** Waits until the server has loaded and is free, so that a deadline covers the Judge's time alone. */
  async takeTurn(signal: AbortSignal, onWait?: OnWait): Promise<() => void> {
    const { profile } = this.#connection;
    const { provider, slots } = await profile.learn(signal, onWait);
    // A local server that does not give its slots most likely has one.
    const alone = isLocal(provider) && !slots;
    const { leave } = await profile.queue.enter(signal, { onWait, alone });
    onWait?.("slow");
    return () => leave();
  }

  async ask(
    situation: string,
    questions: readonly JudgeQuestion[],
    signal: AbortSignal,
  ): Promise<Judgement> {
    const sitting: Sitting = { situation, signal, usage: {} };
    const answers: Judgement["answers"] = [];
    for (const question of questions) answers.push(await this.#answer(question, sitting));
    return { answers, usage: sitting.usage };
  }

  async #answer(question: JudgeQuestion, sitting: Sitting): Promise<JudgeAnswer | undefined> {
    let refused = false;
    if (this.#givesLogprobs !== false && question.options.length <= LETTERS) {
      try {
        const odds = await this.#measure(question, sitting);
        if (odds) return answerFrom(question.type, odds);
      } catch (error) {
        refused = refuses(error, /logprobs/i);
        // A model that must reason cannot begin with a letter, but has room to write its odds.
        if (!refused && !(error instanceof OnlyReasoned)) throw error;
      }
    }
    const odds = await this.#estimate(question, sitting);
    // Only now is it clear that the logprobs were at fault, and not the prompt.
    if (refused) this.#givesLogprobs ??= false;
    return odds && { ...answerFrom(question.type, odds), estimated: true };
  }

  async #measure(question: JudgeQuestion, sitting: Sitting): Promise<number[] | undefined> {
    const { situation, signal, usage } = sitting;
    const ask = askForLetter(situation, question);
    const tokens = await this.#connection.askWhole(ask, signal, (all) => tokensIn(all, usage));
    // A router's upstreams differ, so one answer without them does not undo one with.
    this.#givesLogprobs ||= hasAlternatives(tokens);
    return measuredOdds(tokens, labelsOf(question));
  }

  async #estimate(question: JudgeQuestion, sitting: Sitting): Promise<number[] | undefined> {
    const attempt = async (withSchema: boolean) => {
      const reading = await this.#connection.askWhole(
        askForOdds(sitting.situation, question, withSchema),
        sitting.signal,
        (chunks) => readAnswer(chunks, oddsTool(question)),
      );
      this.#takesSchema ||= withSchema;
      addUsage(sitting.usage, reading.usage);
      return statedOdds(reading.arguments ?? {}, labelsOf(question));
    };
    if (this.#takesSchema === false) return attempt(false);
    return attempt(true).catch((error: unknown) => {
      if (!refuses(error, /response_format|json.?schema|grammar/i)) throw error;
      return attempt(false);
    });
  }
}

/** Many servers do not say which field they dislike, and some say so under an odd status. */
function refuses(error: unknown, field: RegExp): boolean {
  return error instanceof EndpointError && (error.fault === "rejected" || error.mentions(field));
}

async function tokensIn(chunks: AsyncIterable<Chunk>, total: Usage): Promise<Token[]> {
  const tokens: Token[] = [];
  const usage: Usage = {};
  for await (const chunk of chunks) {
    tokens.push(...chunk.tokens);
    Object.assign(usage, chunk.usage);
  }
  addUsage(total, usage);
  return tokens;
}
