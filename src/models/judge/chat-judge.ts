import type { Chunk, TokenOdds } from "../chat/chunks.ts";
import type { Profile } from "../chat/profile.ts";
import { OnlyReasonedError } from "../chat/reasoning.ts";
import type { ChatCall } from "../chat/request-body.ts";
import { askWhole } from "../chat/send.ts";
import { readAnswer } from "../chat/tool-answer.ts";
import { EndpointError } from "../http/faults.ts";
import { addUsage, type ChatRequest, type OnWait, type Usage } from "../model.ts";
import { isLocal } from "../providers.ts";
import { askForLetter, askForOdds, LETTERS, labelsOf, oddsTool } from "./chat-judge-prompt.ts";
import { answerFrom, hasAlternatives, measuredOdds, statedOdds } from "./odds.ts";
import type { JudgeAnswer, Judgement, JudgeQuestion } from "./types.ts";

/** Waits until the server is loaded and free, so that a deadline counts only the Judge. */
export async function waitForServer(profile: Profile, signal: AbortSignal, onWait?: OnWait) {
  const { provider, slots } = await profile.learn(signal, onWait);
  // A local server that does not give its slots most likely has one.
  const alone = isLocal(provider) && !slots;
  const { leave } = await profile.queue.enter(signal, { onWait, alone });
  onWait?.("slow");
  return () => leave();
}

/**
 * Puts a Judge's questions to a chat model. By `givesLogprobs`, an endpoint is:
 * - untried or known to give them: odds are measured, and estimated where that fails;
 * - known to give none: odds are only estimated.
 */
export async function askChatModel(
  profile: Profile,
  situation: string,
  questions: readonly JudgeQuestion[],
  signal: AbortSignal,
  hooks: Pick<ChatRequest, "beforeSend" | "onBilled">,
): Promise<Judgement> {
  const { judging } = profile;
  const usage: Usage = {};
  const guarded = (ask: ChatCall) => ({ ...ask, request: { ...ask.request, ...hooks } });

  async function answer(question: JudgeQuestion): Promise<JudgeAnswer | undefined> {
    let refused = false;
    if (judging.givesLogprobs !== false && question.options.length <= LETTERS) {
      try {
        const odds = await measure(question);
        if (odds) return answerFrom(question.type, odds);
      } catch (error) {
        refused = refuses(error, /logprobs/i);
        // A model that must reason cannot begin with a letter, but has room to write its odds.
        if (!refused && !(error instanceof OnlyReasonedError)) throw error;
      }
    }
    const odds = await estimate(question, judging.takesSchema !== false);
    // The estimate worked, so the logprobs were refused, and not the prompt.
    if (refused) judging.givesLogprobs ??= false;
    return odds && { ...answerFrom(question.type, odds), estimated: true };
  }

  async function measure(question: JudgeQuestion): Promise<number[] | undefined> {
    const ask = guarded(askForLetter(situation, question));
    const tokens = await askWhole(profile, ask, signal, (chunks) => tokensIn(chunks, usage));
    // A router may give logprobs on some calls only, so one answer with them settles it.
    judging.givesLogprobs ||= hasAlternatives(tokens);
    return measuredOdds(tokens, labelsOf(question));
  }

  async function estimate(question: JudgeQuestion, schema: boolean): Promise<number[] | undefined> {
    try {
      const ask = guarded(askForOdds(situation, question, schema));
      const tool = oddsTool(question);
      const reading = await askWhole(profile, ask, signal, (chunks) => readAnswer(chunks, tool));
      judging.takesSchema ||= schema;
      addUsage(usage, reading.usage);
      return statedOdds(reading.arguments ?? {}, labelsOf(question));
    } catch (error) {
      if (!schema || !refuses(error, /response_format|json.?schema|grammar/i)) throw error;
      return estimate(question, false);
    }
  }

  const answers: Judgement["answers"] = [];
  for (const question of questions) answers.push(await answer(question));
  return { answers, usage };
}

/** Whether an error may be about `field`. Many are vague, and some have an odd status. */
function refuses(error: unknown, field: RegExp): boolean {
  return error instanceof EndpointError && (error.fault === "rejected" || error.mentions(field));
}

async function tokensIn(chunks: AsyncIterable<Chunk>, total: Usage): Promise<TokenOdds[]> {
  const tokens: TokenOdds[] = [];
  const usage: Usage = {};
  for await (const chunk of chunks) {
    tokens.push(...chunk.tokens);
    Object.assign(usage, chunk.usage);
  }
  addUsage(total, usage);
  return tokens;
}
