import { type ChatMessage, type ChatRequest, ModelError, type Tool } from "../../models/chat.ts";
import { type Pass, type Sent, skipped } from "../events.ts";
import type { Snapshot } from "../snapshot.ts";
import { estimateTokens, fit, lastLines, replyTokens, tokensIn } from "./budget.ts";
import { asTurns, type Passage, passagesOf, spoken } from "./history.ts";
import { systemText } from "./system.ts";
import { paragraphs } from "./text.ts";
import { toolsFor } from "./tools.ts";

/** An answer with less room than this is not worth asking for. */
const LEAST_ANSWER = 100;

export const IMAGE_TOKENS = 800;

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
  /** What the system text and the tools take. */
  readonly #openingTokens: number;
  readonly #context: number;
  readonly #cacheKey: string;
  #passages: readonly Passage[];
  /** The latest call, if it got as far as being sent. */
  sent: Sent | undefined;

  constructor(snapshot: Snapshot, context: number) {
    this.#system = systemText(snapshot);
    this.#tools = toolsFor(snapshot);
    this.#openingTokens = estimateTokens(this.#system + JSON.stringify(this.#tools));
    this.#context = context;
    this.#cacheKey = snapshot.scene.id;
    this.#passages = passagesOf(snapshot.history);
  }

  addReply(name: string, text: string): void {
    // Its id is not known here, but will be above the last one, which is all a horizon needs.
    const id = (this.#passages.at(-1)?.id ?? 0) + 1;
    this.#passages = [...this.#passages, spoken(id, name, text)];
  }

  /** Sends `task` behind the prefix. Should the model find it too long, trims and tries once more. */
  async *send<T>(
    task: string,
    attempt: (request: ChatRequest) => Pass<T> | Promise<T>,
    { reserve = 0, after, images = [] }: Framing = {},
  ): Pass<T> {
    this.sent = undefined;
    const room = this.room(task + (after?.text ?? "")) - images.length * IMAGE_TOKENS;
    yield* this.#fitLast(room);
    yield* this.#trim(room - reserve);
    for (let retried = false; ; retried = true) {
      try {
        this.sent = {
          request: this.request(task, { reserve, after, images }),
          from: this.#passages[0]?.id ?? 0,
        };
        const answer = attempt(this.sent.request);
        return answer instanceof Promise ? await answer : yield* answer;
      } catch (error) {
        if (retried || !(error instanceof ModelError) || error.fault !== "overflow") throw error;
        if (!(yield* this.#trim(tokensIn(this.#passages) * 0.8))) throw error;
      }
    }
  }

  /** Follows an earlier request and its answer with a new task, so that all of it stays cached. */
  extend({ request, from, draft }: Sent & { draft: string }, task: string): ChatRequest {
    const tail: ChatMessage[] = [
      // The Agent may be another model, and the Editor works on words alone.
      ...request.tail.map(({ role, content }) => ({ role, content })),
      { role: "assistant", content: draft },
      { role: "user", content: task },
    ];
    const left = [...request.prefix.slice(1), ...tail].reduce(
      (room, { content }) => room - estimateTokens(content),
      this.#context - this.#openingTokens,
    );
    // JSON needs more tokens than the same words as prose.
    const maxTokens = Math.min(left, Math.floor(request.maxTokens * 1.5));
    this.sent =
      maxTokens < LEAST_ANSWER ? undefined : { request: { ...request, tail, maxTokens }, from };
    if (!this.sent) {
      throw new ModelError("overflow", "The model's context has no room left for this edit.");
    }
    return this.sent.request;
  }

  /** The tokens left for history in a call with this task. */
  room(task: string): number {
    return this.#context - replyTokens(this.#context) - this.#openingTokens - estimateTokens(task);
  }

  /** A round that is larger than all the room is answered from its end. */
  async *#fitLast(room: number): Pass<void> {
    const last = this.#passages.slice(-1);
    if (tokensIn(last) <= room) return;
    const shortened = last[0]?.role === "user" && lastLines(last[0], room);
    if (!shortened) {
      throw new ModelError(
        "overflow",
        "The character sheets and the latest message do not fit the model's context; shorten them, or ask the host to raise MODEL_CONTEXT.",
      );
    }
    this.#passages = this.#passages.with(-1, shortened);
    yield skipped(
      "The round",
      "overflow",
      "It is longer than the context allows, so its start was left out.",
    );
  }

  async *#trim(room: number): Pass<boolean> {
    const kept = fit(this.#passages, room);
    if (kept.length === this.#passages.length || !kept[0]) return false;
    this.#passages = kept;
    yield { type: "trimmed", horizon: kept[0].id };
    return true;
  }

  request(task: string, { reserve = 0, after, images = [] }: Framing = {}): ChatRequest {
    const pending = after ? [spoken(0, after.name, after.text)] : [];
    const { turns, open } = asTurns([...this.#passages, ...pending]);
    const unsaved = after ? turns.splice(-2) : [];
    return {
      prefix: [{ role: "system", content: this.#system }, ...turns],
      tail: [
        ...unsaved,
        { role: "user", content: paragraphs(open, task), ...(images.length > 0 && { images }) },
      ],
      tools: this.#tools,
      maxTokens: replyTokens(this.#context),
      cacheKey: this.#cacheKey,
      extended: reserve > 0,
    };
  }
}
