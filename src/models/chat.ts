/** Where an OpenAI-compatible model lives. */
export interface Endpoint {
  url: string;
  name: string;
  apiKey?: string | undefined;
}

export interface ChatMessage {
  role: "system" | "user" | "assistant";
  content: string;
  /** As data URLs. Only a user message may have them. */
  images?: readonly string[] | undefined;
}

export interface Tool {
  name: string;
  description: string;
  /** A JSON Schema for an object. */
  parameters: Record<string, unknown>;
}

export interface ChatRequest {
  /** The system text and history that every call in a scene shares, byte for byte. */
  prefix: readonly ChatMessage[];
  /** What belongs to this call alone. It ends on a user message. */
  tail: readonly ChatMessage[];
  /** Sent whole with every call, since providers render it into the cached prefix. */
  tools: readonly Tool[];
  maxTokens: number;
  /** The same for every call in a scene, so that a provider can route them to one cache. */
  cacheKey: string;
  /** Other calls will repeat the tail's first message, so that is worth caching too. */
  extended?: boolean;
  /** Such as `temperature`, by the names that endpoints know them by. */
  samplers?: Readonly<Record<string, number>>;
}

/** A count that the provider did not report is absent, not zero. */
export interface Usage {
  prompt?: number | undefined;
  cached?: number | undefined;
  completion?: number | undefined;
}

export function addUsage(total: Usage, more: Usage): void {
  for (const key of ["prompt", "cached", "completion"] as const) {
    const count = more[key];
    if (count !== undefined) total[key] = (total[key] ?? 0) + count;
  }
}

export type WriteEvent =
  | { type: "text"; text: string }
  /** All text so far was not story after all, such as reasoning whose opening tag was missing. */
  | { type: "discard" }
  /** Always last. `cutShort` means that the model ran into `maxTokens`. */
  | { type: "done"; usage: Usage; cutShort: boolean };

export interface ToolAnswer {
  /** Undefined when the model answered, but with nothing that reads as a call of the tool. */
  arguments: Record<string, unknown> | undefined;
  /** What it wrote besides. */
  prose: string;
  usage: Usage;
}

/** Both methods throw `ModelError`, or the signal's reason once it is aborted. */
export interface ChatModel {
  readonly name: string;
  /** True until one reply has shown whether text that seems to be story may yet be discarded. */
  readonly mayBeReasoning: boolean;
  /** Streams prose, without reasoning. Leaving the loop early cancels the request. */
  write(request: ChatRequest, signal: AbortSignal): AsyncIterable<WriteEvent>;
  /** Has the model call the named one of the request's tools. */
  call(request: ChatRequest, tool: string, signal: AbortSignal): Promise<ToolAnswer>;
}

export type ModelFault =
  | "unreachable"
  | "timeout"
  | "unauthorized"
  | "no_credit"
  | "unknown_model"
  | "rate_limited"
  | "overflow"
  | "rejected"
  | "filtered"
  | "server_error"
  | "bad_response";

/**
 * `message` is one sentence of ours, fit for logs and Discord: it holds no key, URL or story text.
 * Providers quote all three in their errors, so their words stay out of it.
 */
export class ModelError extends Error {
  override readonly name = "ModelError";
  readonly fault: ModelFault;
  readonly status: number | undefined;

  constructor(fault: ModelFault, message: string, status?: number) {
    super(message);
    this.fault = fault;
    this.status = status;
  }

  /** The message, to follow "because". */
  get clause(): string {
    return this.message.replace(/^./, (first) => first.toLowerCase()).replace(/\.$/, "");
  }
}
