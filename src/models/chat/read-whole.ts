import { withoutLoop } from "../../story/prose/loops.ts";
import {
  type ChatModel,
  type ChatRequest,
  ModelError,
  type ReplyEnding,
  type Usage,
} from "../model.ts";

/** Collects a model's streamed prose into one text, and stops the model if it loops. */
export async function readWhole(model: ChatModel, request: ChatRequest, signal: AbortSignal) {
  let text = "";
  let ending: ReplyEnding & { usage?: Usage } = { cutShort: false };
  for await (const event of model.write(request, signal)) {
    if (event.type === "done") ending = event;
    else text = event.type === "text" ? text + event.text : "";
    const beforeLoop = withoutLoop(text);
    if (beforeLoop !== undefined) return { ...ending, text: beforeLoop, looped: true };
  }
  if (ending.calledTool)
    throw new ModelError("bad_response", "The model called a tool instead of writing.");
  return { ...ending, text: text.trim(), looped: false };
}
