import { counted, figure } from "../../lib/text.ts";
import {
  type Capacity,
  type ChatMessage,
  type ChatRequest,
  ModelError,
  type Tool,
} from "../../models/chat.ts";
import { estimateTokens, IMAGE_TOKENS } from "../../models/tokens.ts";
import { type Pass, type Sent, skipped } from "../events.ts";
import type { Snapshot } from "../snapshot.ts";
import { fit, fitReserving, lastLines, promptRoom, replyTokens, tokensIn } from "./budget.ts";
import { asTurns, type Passage, passagesOf, replyPassage } from "./history.ts";
import { systemText } from "./system.ts";
import { paragraphs } from "./text.ts";
import { toolsFor } from "./tools.ts";

/** An answer with less room than this is not worth asking for. */
const LEAST_ANSWER = 100;

/** How often a call is fitted anew to what its overflow has shown of the model's capacity. */
const REFITS = 3;

type Attempt<T> = (request: ChatRequest) => Pass<T> | Promise<T>;

export interface Framing {
  /** Tokens to leave free for calls that will extend this one. */
  reserve?: number | undefined;
  /** To go with the task, as data URLs. */
  images?: readonly string[] | undefined;
  /** A reply that is finished but not yet saved, for the task to follow. */
  after?: { name: string; text: string } | undefined;
}

/** The prefix that an exchange's calls share. It grows by each reply, and is trimmed when full. */
export class Script {
  readonly #system: string;
  readonly #tools: Tool[];
  readonly #tokens: { system: number; tools: number };
  /** Read anew for each call, since an answer or a refusal can correct it. */
  readonly #capacity: Capacity;
  readonly #cacheKey: string;
  #passages: readonly Passage[];
  /** The latest call, if it got as far as being sent. */
  sent: Sent | undefined;

  constructor(snapshot: Snapshot, capacity: Capacity) {
    this.#system = systemText(snapshot);
    this.#tools = toolsFor(snapshot);
    this.#tokens = {
      system: estimateTokens(this.#system),
      tools: estimateTokens(JSON.stringify(this.#tools)),
    };
    this.#capacity = capacity;
    this.#cacheKey = snapshot.scene.id;
    this.#passages = passagesOf(snapshot.history);
  }

  addReply(name: string, text: string): void {
    // Its id is not known here, but will be above the last one, which is all a horizon needs.
    const id = (this.#passages.at(-1)?.id ?? 0) + 1;
    this.#passages = [...this.#passages, replyPassage(id, name, text)];
  }

  /** Sends `task` behind the prefix. Should the model find it too long, trims and tries again. */
  async *send<T>(task: string, attempt: Attempt<T>, framing: Framing = {}): Pass<T> {
    const { reserve = 0, after, images = [] } = framing;
    const roomNow = () => this.room(task + (after?.text ?? "")) - images.length * IMAGE_TOKENS;
    const tryNow = () => this.#try(this.request(task, framing), attempt);
    this.sent = undefined;
    for (let refits = 0; ; refits++) {
      const room = roomNow();
      yield* this.#fitLast(room, refits === 0);
      yield* this.#trimTo(fitReserving(this.#passages, room, reserve));
      try {
        return yield* tryNow();
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        if (error.fault !== "overflow" && !error.mayBeOverflow) throw error;
        if (roomNow() >= room || refits === REFITS) return yield* this.#tryShorter(error, tryNow);
      }
    }
  }

  async *#try<T>(request: ChatRequest, attempt: Attempt<T>): Pass<T> {
    this.sent = { request, from: this.#passages[0]?.id ?? 0 };
    const answer = attempt(request);
    return answer instanceof Promise ? await answer : yield* answer;
  }

  /** One try with less history, after a refusal that did not say how much would fit. */
  async *#tryShorter<T>(refusal: ModelError, tryNow: () => Pass<T>): Pass<T> {
    const whole = this.#passages;
    const shorter = fit(whole, tokensIn(whole) * 0.8);
    if (shorter.length === whole.length) throw refusal;
    if (refusal.fault === "overflow") {
      yield* this.#trimTo(shorter);
      return yield* tryNow();
    }
    // The refusal may have been about something else, so the trim stands only if it helps.
    this.#passages = shorter;
    let answer: T;
    try {
      answer = yield* tryNow();
    } finally {
      this.#passages = whole;
    }
    yield* this.#trimTo(shorter);
    return answer;
  }

  /** Follows an earlier request and its answer with a new task, so that all of it stays cached. */
  extend({ request, from, draft }: Sent & { draft: string }, task: string): ChatRequest {
    const tail: ChatMessage[] = [
      // The Agent may be another model, and the Editor works on words alone.
      ...request.tail.map(({ role, content }) => ({ role, content })),
      { role: "assistant", content: draft },
      { role: "user", content: task },
    ];
    const used = [...request.prefix.slice(1), ...tail].reduce(
      (sum, { content }) => sum + estimateTokens(content),
      this.#openingTokens,
    );
    const left = Math.floor(this.#capacity.context - used * this.#capacity.scale);
    // JSON needs more tokens than the same words as prose.
    const maxTokens = Math.min(left, Math.floor(request.maxTokens * 1.5));
    this.sent =
      maxTokens < LEAST_ANSWER ? undefined : { request: { ...request, tail, maxTokens }, from };
    if (!this.sent) {
      throw new ModelError("overflow", "The model's context has no room left for this edit.");
    }
    return this.sent.request;
  }

  /** The estimated tokens left for history in a call with this task, and an answer of that size. */
  room(task: string, answer?: number): number {
    return promptRoom(this.#capacity, answer) - this.#openingTokens - estimateTokens(task);
  }

  get #openingTokens(): number {
    return this.#tokens.system + (this.#capacity.readsTools ? this.#tokens.tools : 0);
  }

  get #context(): string {
    return `the model's context of ${figure(this.#capacity.context)} tokens`;
  }

  /** A round that is larger than all the room is answered from its end. */
  async *#fitLast(room: number, firstTry: boolean): Pass<void> {
    const last = this.#passages.slice(-1);
    if (tokensIn(last) <= room) return;
    const shortened = last[0]?.role === "user" && lastLines(last[0], room);
    if (!shortened) {
      // The scale may be left over from denser text, and only the server's count can correct it.
      const unscaled = promptRoom({ ...this.#capacity, scale: 1 }) - promptRoom(this.#capacity);
      if (firstTry && tokensIn(last) <= room + unscaled) return;
      throw new ModelError(
        "overflow",
        `The character sheets and the latest message do not fit ${this.#context}; shorten them, or ask the host to raise MODEL_CONTEXT and the size that the model's server runs with.`,
      );
    }
    this.#passages = this.#passages.with(-1, shortened);
    yield skipped(
      "The round",
      "overflow",
      "It is longer than the context allows, so its start was left out.",
    );
  }

  async *#trimTo(kept: readonly Passage[]): Pass<void> {
    const dropped = this.#passages.length - kept.length;
    if (dropped === 0 || !kept[0]) return;
    this.#passages = kept;
    yield { type: "trimmed", horizon: kept[0].id };
    yield skipped(
      "History",
      "trimmed",
      `${counted(dropped, "message")} had to leave the prompt, oldest first, to fit ${this.#context}. The next summary takes in what left.`,
    );
  }

  request(task: string, { reserve = 0, after, images = [] }: Framing = {}): ChatRequest {
    const pending = after ? [replyPassage(0, after.name, after.text)] : [];
    const { turns, open } = asTurns([...this.#passages, ...pending]);
    const unsaved = after ? turns.splice(-2) : [];
    return {
      prefix: [{ role: "system", content: this.#system }, ...turns],
      tail: [
        ...unsaved,
        { role: "user", content: paragraphs(open, task), ...(images.length > 0 && { images }) },
      ],
      tools: this.#tools,
      maxTokens: replyTokens(this.#capacity.context),
      cacheKey: this.#cacheKey,
      extended: reserve > 0,
    };
  }
}
