import type { ChatRequest } from "../model.ts";

export interface ChatCall {
  request: ChatRequest;
  withTools: boolean;
  /** Fields that are always sent, such as `tool_choice` and `response_format`. */
  fields?: Record<string, unknown>;
  /** Fields that are left out once the endpoint has refused them by name. */
  optionalFields?: Record<string, unknown>;
  unstreamed?: boolean;
  /** Only the answer's first tokens are used, so it gets no room to reason in. */
  brief?: boolean;
  /** The caller already holds a slot in the server's queue. */
  holdsSlot?: boolean;
  /** Added to the last message. */
  instruction?: string;
}

/** The request as the model reads it: with the instruction, and only the tools sent. */
export const asSent = ({ request, withTools, instruction }: ChatCall): ChatRequest => ({
  ...request,
  tools: withTools ? request.tools : [],
  tail: instruction ? [...request.tail, { role: "user", content: instruction }] : request.tail,
});
